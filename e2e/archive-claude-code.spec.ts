import { appendFile } from 'node:fs/promises'
import { join } from 'node:path'
import { expect } from '@playwright/test'
import { reply, toolResult, toolUse, user } from '#testing/claude-files'
import { writeFiles } from '../electron/demo/sandbox'
import { say } from '../electron/demo/script'
import {
  claudeSession,
  deniedSession,
  importFiles,
  leadFile,
  listed,
  sessionId,
  showArchive,
} from './archive-fixture'
import { expectAccessible, test } from './fixture'
import { button, card, phrase, row, selectedRow, stateIcon, transcript } from './window'

test('someone without a key imports, reads the problems, and browses', async ({ page, open }) => {
  const tidy = claudeSession(2, [user('Tidy up'), reply('Tidied.')])[leadFile(2)]!
  const homeFiles = { ...deniedSession(1), [leadFile(2)]: tidy.replace('\n', '\n{"broken\n') }
  await open({ key: false, homeFiles })
  await button(page, 'Import or watch').click()
  const dialog = page.getByRole('dialog')
  await expect(dialog.getByLabel('Folder')).toHaveValue('~/.claude/projects')
  await dialog.getByLabel('Folder').fill('~/nowhere')
  await button(dialog, 'Import').click()
  await expect(dialog.getByLabel('Folder')).toHaveAccessibleDescription(/does not exist/)

  await dialog.getByLabel('Folder').fill('~/.claude/projects')
  await button(dialog, 'Import').click()
  await expect(dialog).toContainText('Imported 2 sessions.')
  await expect(dialog.getByRole('list', { name: 'Problems' })).toContainText(`shop/${sessionId(2)}.jsonl:2`)
  await expectAccessible(page)
  await button(dialog, 'Import').click()
  await expect(dialog).toContainText('Nothing is new.')

  await button(dialog, 'Browse the archive').click()
  await listed(page, 'Ship the release').click()
  await expect(row(page, 'Ship the release')).toContainText('Claude Code')
  await row(page, /^Mark it/).click()
  await expect(card(page, /Denied/).getByRole('button')).toHaveText([/^Retry in foreground/, 'Dismiss'])
  await expect(page.getByLabel('Message', { exact: true })).toHaveCount(0)
  await expectAccessible(page)
  await button(page, 'Dismiss').click()
  await expect(card(page, /Denied/)).toContainText('Dismissed')

  await page.evaluate('sessionStorage.clear()')
  await page.reload()
  await expect(page.getByText('No live sessions')).toBeVisible()
})

test('an import shows its progress, goes on behind its dialog, and can be cancelled', async ({
  page,
  open,
}) => {
  const talk = Array.from({ length: 200 }, (_, n) => [user(`Ask ${n}`), reply('word '.repeat(50))]).flat()
  const homeFiles = Object.assign({}, ...Array.from({ length: 300 }, (_, n) => claudeSession(n, talk)))
  await open({ homeFiles })
  await button(page, 'Import from Claude Code').click()
  await expect(page.getByLabel('Folder')).toHaveValue('~/.claude/projects')
  await page.keyboard.press('Enter')
  await expect(page.getByRole('progressbar')).toBeVisible()
  await page.keyboard.press('Escape')
  await page.getByRole('button', { name: /^Importing \d+%/ }).click()
  await button(page, 'Cancel the import').click()
  await expect(page.getByRole('dialog')).toContainText('Cancelled after')
})

test('a watched session is live and labelled, and leaves when watching ends', async ({ page, open }) => {
  const treeline = await open({ key: false })
  await button(page, 'Import or watch').click()
  await page.getByRole('switch').click()
  await expect(page.getByRole('switch')).toBeChecked()
  await page.keyboard.press('Escape')

  const start = [user('Fix the upload'), reply(toolUse('a', 'Bash', { command: 'pytest' }))]
  await writeFiles(treeline.home, claudeSession(1, start, { at: Date.now() }))
  await expect(stateIcon(row(page, 'Claude Code'), 'Working')).toBeVisible()
  await expect(page.getByRole('term').filter({ hasText: /^(Model|Permissions)$/ })).toHaveText(['Model'])
  await expect(stateIcon(row(page, 'Claude Code'), 'Read-only')).toBeVisible()
  await expect(page.getByRole('contentinfo')).toContainText('1 agent working')
  await expect(button(page, phrase('Pause all'))).toHaveCount(0)
  await row(page, 'Claude Code').click({ modifiers: ['ControlOrMeta'] })
  const bar = page.getByRole('group', { name: 'Selected sessions' })
  await expect(bar).toContainText('1 selected · 1 in a terminal')
  await expect(bar.getByRole('button')).toHaveText([/^Move to archive/, ''])
  await expectAccessible(page)
  const end = claudeSession(1, [toolResult('a', 'passed'), reply('It is fixed.')], { at: Date.now() })
  await appendFile(join(treeline.home, leadFile(1)), end[leadFile(1)]!)
  await expect(transcript(page)).toContainText('It is fixed.')

  await button(page, 'Watching Claude Code').click()
  await page.getByRole('switch').click()
  await page.keyboard.press('Escape')
  await expect(page.getByText('No live sessions')).toBeVisible()
  await showArchive(page)
  await expect(listed(page)).toContainText('Fix the upload')
})

test('retrying a denied subagent of Claude Code’s selects a new session with its task', async ({
  page,
  open,
}) => {
  const treeline = await open({ scenes: { MARK: [say('Marked.')] } })
  await importFiles(treeline, deniedSession(1, { cwd: treeline.project }))
  await showArchive(page)
  await listed(page).click()
  await button(row(page, /^Mark it/), 'Retry in foreground').click()
  await expect(transcript(page)).toContainText('Marked.')
  await expect(page.getByRole('treeitem')).toHaveText([/Mark it/])
  await expect(selectedRow(page)).not.toContainText('Claude Code')
})

test('an imported conversation continues in Treeline, and another folder is asked for only if its own is gone', async ({
  page,
  open,
}) => {
  const treeline = await open({ script: () => say('Onwards.') })
  const gone = join(treeline.root, 'gone')
  await importFiles(treeline, {
    ...claudeSession(1, [user('Tidy up'), reply('Tidied.')], { cwd: gone }),
    ...claudeSession(2, [user('Sweep'), reply('Swept.')], { cwd: treeline.project }),
  })
  await showArchive(page)
  await listed(page, 'Sweep').click()
  await page.getByLabel('Next message').fill('Now the docs')
  await writeFiles(treeline.dataFolder, { 'settings.json': '{' })
  await button(page, 'Continue in Treeline').click()
  await expect(page.getByRole('alert').filter({ hasText: 'settings.json' }).last()).toBeVisible()
  await expect(button(page, 'Continue in Treeline')).toBeEnabled()
  await expect(page.getByLabel('Folder')).toHaveCount(0)

  await writeFiles(treeline.dataFolder, { 'settings.json': '{}' })
  await button(page, 'All sessions').click()
  await listed(page, 'Tidy up').click()
  await page.getByLabel('Next message').fill('Now the docs')
  await button(page, 'Continue in Treeline').click()
  await expect(page.getByRole('alert').filter({ hasText: gone })).toBeVisible()
  await page.getByLabel('Folder').fill(treeline.project)
  await page.keyboard.press('Enter')
  await expect(transcript(page)).toContainText(/Tidied\..*Now the docs.*Onwards\./)
  await expect(selectedRow(page)).not.toContainText('Claude Code')
  await expect(page.getByLabel('Message', { exact: true })).toBeFocused()
})

test('retrying a denial whose folder is gone asks for another', async ({ page, open }) => {
  const treeline = await open()
  await importFiles(treeline, deniedSession(1, { cwd: '/gone/shop' }))
  await showArchive(page)
  await listed(page, 'Ship the release').click()
  await row(page, 'Mark it').click()
  await card(page, /Denied/)
    .getByRole('button', { name: /^Retry in foreground/ })
    .click()
  const folder = page.getByRole('dialog').getByLabel('Folder', { exact: true })
  await expect(folder).toBeFocused()
  await folder.press('Enter')
  await expect(folder).toHaveAccessibleDescription(/\/gone\/shop does not exist/)
  await expectAccessible(page)
  await folder.fill(treeline.project)
  await folder.press('Enter')
  await expect(page.getByRole('dialog')).toHaveCount(0)
  await expect(transcript(page)).toContainText('Done.')
  expect(await treeline.client.call('sessions.list', {})).toMatchObject([{ cwd: treeline.project }])
})
