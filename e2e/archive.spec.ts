import { readdir, readFile } from 'node:fs/promises'
import { join } from 'node:path'
import { expect } from '@playwright/test'
import { reply, user } from '#testing/claude-files'
import { say } from '../electron/demo/script'
import {
  choose,
  claudeSession,
  deniedSession,
  hits,
  importFiles,
  listed,
  searchField,
  showArchive,
} from './archive-fixture'
import { expectAccessible, FOREVER, test } from './fixture'
import { button, composer, pick, row, selectedRow, send, transcript } from './window'

const scenes = {
  Greet: [say('Hello.'), { text: 'Hello again.', hold: FOREVER }],
  Other: [say('Something else.')],
}

test('each filter narrows the list and the search', async ({ page, open }) => {
  const treeline = await open({ scenes })
  await treeline.run('Greet me')
  const haiku = reply('Tidied.')
  Object.assign(haiku.message as object, { model: 'claude-haiku-4-5' })
  await importFiles(treeline, {
    ...deniedSession(1, { at: Date.UTC(2025, 5, 15, 12) }),
    ...claudeSession(2, [user('Tidy the release notes'), haiku], {
      cwd: '/code/blog',
      at: Date.UTC(2025, 2, 1),
    }),
  })
  await showArchive(page)
  await expect(listed(page)).toHaveCount(3)
  await expectAccessible(page)

  const filters = page.getByRole('group', { name: 'Filters' })
  const expectOnly = async (title: string) => {
    await expect(listed(page)).toHaveText([new RegExp(title)])
    await button(filters, 'Clear filters').click()
    await expect(listed(page)).toHaveCount(3)
  }
  for (const [name, label, title] of [
    ['Project', '/code/blog', 'Tidy'],
    ['Date', 'Today', 'Greet'],
    ['State', 'Denied', 'Ship'],
    ['Agent type', 'general-purpose', 'Ship'],
    ['Model', 'Haiku 4.5', 'Tidy'],
    ['Source', 'Run in Treeline', 'Greet'],
  ] as const) {
    await pick(filters.getByLabel(name), label)
    await expectOnly(title)
  }
  await pick(filters.getByLabel('Date'), 'Between dates')
  await filters.getByLabel('First day').fill('2025-06-01')
  await filters.getByLabel('Last day').fill('2025-06-30')
  await expectOnly('Ship')

  await searchField(page).fill('release notes')
  await expect(hits(page)).toHaveCount(1)
  await button(filters, 'Had denials').click()
  await expect(page.getByText('Nothing found')).toBeVisible()
  await searchField(page).press('Escape')
  await expectOnly('Ship')
})

test('a long list holds only the rows in sight, and keeps its place behind an open session', async ({
  page,
  open,
}) => {
  const treeline = await open()
  const files = Array.from({ length: 200 }, (_, n) =>
    claudeSession(n, [user(`Chore ${n}.`), reply(`Did ${n}.`)], { at: Date.UTC(2025, 0, 1 + n) }),
  )
  await importFiles(treeline, Object.assign({}, ...files))
  await page.keyboard.press('Alt+3')
  await expect(page.getByText('200 sessions')).toBeVisible()
  await page.keyboard.press('ArrowDown')
  await page.keyboard.press('ArrowDown')
  await expect(listed(page, 'Chore 198.').getByRole('button').first()).toBeFocused()

  await listed(page).first().hover()
  await page.mouse.wheel(0, 100_000)
  await listed(page, 'Chore 0.').click()
  await expect(transcript(page)).toContainText('Did 0.')
  await button(page, 'All sessions').click()
  await expect(listed(page, 'Chore 0.')).toBeInViewport()
  await expect(listed(page, 'Chore 0.').getByRole('button').first()).toBeFocused()
  expect(await listed(page).count()).toBeLessThan(50)
})

test('a session is renamed, pinned, archived, restored and resumed, and is not archived while it runs', async ({
  page,
  open,
}) => {
  const treeline = await open({ scenes })
  const { id } = await treeline.run('Greet me')
  await treeline.run('Other work')
  await row(page, 'Greet me').click()
  await choose(page, 'Rename…')
  await page.getByLabel('Title').fill(' ')
  await page.keyboard.press('Enter')
  await expect(page.getByLabel('Title')).toHaveAccessibleDescription('The title is empty.')
  await page.getByLabel('Title').fill('Welcome')
  await page.keyboard.press('Enter')
  await expect(selectedRow(page)).toContainText('Welcome')

  await choose(page, 'Archive the session')
  await expect(page.getByRole('treeitem')).toHaveText([/Other work/])
  await expect(transcript(page)).toContainText('Something else.')

  await showArchive(page)
  await choose(listed(page, 'Welcome'), 'Pin')
  await expect(listed(page).first().getByRole('img', { name: 'Pinned' })).toBeVisible()
  await choose(listed(page, 'Welcome'), 'Restore to the live view')
  await expect(listed(page, 'Welcome')).toContainText('live')

  await listed(page, 'Welcome').click()
  await choose(page, 'Archive the session')
  await page.reload()
  await expect(transcript(page)).toContainText('Hello.')
  await button(page, 'Session actions').click()
  await expectAccessible(page)
  await page.keyboard.press('ArrowDown')
  await page.keyboard.press('Enter')
  await expect(page.getByRole('treeitem')).toHaveCount(2)
  await expect(composer(page)).toBeFocused()
  await send(page, 'Once more')
  await expect(transcript(page)).toContainText('Hello again.')

  // The keys that close a menu or the find bar leave it running.
  await button(page, 'Session actions').click()
  await page.keyboard.press('Escape')
  await expect(page.getByRole('menu')).toBeHidden()
  await page.keyboard.press('Control+f')
  await button(page, 'Close find').press('Escape')
  await choose(page, 'Archive the session')
  await expect(page.getByRole('dialog')).toContainText('Stop it first.')
  expect(await treeline.client.call('sessions.get', { id })).toMatchObject({ running: true })
})

test('deleting is confirmed, and takes the session out of every view', async ({ page, open }) => {
  const treeline = await open({ scenes })
  await treeline.run('Greet me')
  const other = await treeline.run('Other work')
  await showArchive(page)
  await choose(listed(page, 'Greet me'), 'Delete…')
  await expectAccessible(page)
  await page.keyboard.press('Enter')
  await expect(page.getByRole('dialog')).toBeHidden()
  expect(await treeline.client.call('sessions.list', {})).toHaveLength(2)

  await searchField(page).fill('hello')
  await hits(page).click()
  await choose(page, 'Delete…')
  await button(page.getByRole('dialog'), 'Delete').click()
  await expect(page.getByText('Nothing found')).toBeVisible()

  await searchField(page).clear()
  await listed(page, 'Other work').click()
  await expect(transcript(page)).toContainText('Something else.')
  await treeline.client.call('sessions.delete', { id: other.id })
  await expect(page.getByText('Every session is kept here')).toBeVisible()
  await button(page, 'Agents').click()
  await expect(page.getByText('Start your first session')).toBeVisible()
})

test('a session is exported to a picked folder in either format', async ({ page, open }) => {
  const treeline = await open({ scenes, homeFiles: { 'notes/keep': '' } })
  await treeline.run('Greet me')
  await choose(page, 'Export…')
  const dialog = page.getByRole('dialog')
  await button(dialog, 'Browse').click()
  await button(dialog, 'notes').click()
  await expect(dialog.getByText('~/notes')).toBeVisible()
  await button(dialog, 'Use this folder').click()

  const folder = join(treeline.home, 'notes')
  for (const [format, label] of [
    ['md', 'Markdown, to read or share'],
    ['jsonl', 'JSONL, in Claude Code’s layout'],
  ] as const) {
    await pick(dialog.getByLabel('Format'), label)
    await button(dialog, 'Export').click()
    await expect(dialog.getByRole('status')).toContainText(`.${format}`)
    const file = (await readdir(folder, { recursive: true })).find((name) => name.endsWith(`.${format}`))
    expect(await readFile(join(folder, file!), 'utf8')).toContain('Hello.')
  }
  await expectAccessible(page)
})

test("a deleted session's drafts and files leave the browser, even one that was closed", async ({
  page,
  open,
}) => {
  const treeline = await open()
  const sessions = []
  for (const title of ['First', 'Second', 'Third']) {
    sessions.push(await treeline.run(title))
    await row(page, title).click()
    await expect(transcript(page)).toContainText(title)
    await composer(page).fill(`For ${title}`)
    const file = { name: 'notes.txt', mimeType: 'text/plain', buffer: Buffer.from(title) }
    await page.locator('input[type=file]').setInputFiles(file)
    await expect(page.getByRole('list', { name: 'Attachments' })).toContainText('notes.txt')
  }
  const stored = async () => {
    const { origins } = await page.context().storageState({ indexedDB: true })
    const text = JSON.stringify(origins)
    return [text.match(/For (First|Second|Third)/g)?.sort(), text.match(/"key":"[\da-f-]{36}"/g)?.length]
  }
  await expect.poll(stored).toEqual([['For First', 'For Second', 'For Third'], 3])
  await treeline.client.call('sessions.delete', { id: sessions[0]!.id })
  await expect.poll(stored).toEqual([['For Second', 'For Third'], 2])

  await page.goto('about:blank')
  await treeline.client.call('sessions.delete', { id: sessions[1]!.id })
  await page.goto(treeline.url)
  await expect.poll(stored).toEqual([['For Third'], 1])
})
