import { expect, type Page } from '@playwright/test'
import { reply, toolResult, toolUse, user } from '#testing/claude-files'
import {
  claudeSession,
  deniedSession,
  hits,
  importFiles,
  listed,
  searchField,
  showArchive,
} from './archive-fixture'
import { expectAccessible, test } from './fixture'
import { button, selectedRow, transcript } from './window'

const chatter = (from: number, count: number) =>
  Array.from({ length: count }, (_, n) => [
    user(`Question ${from + n}.`),
    reply(`Answer ${from + n}.`),
  ]).flat()

const longSession = claudeSession(1, [
  user('Plan the migration'),
  ...chatter(0, 60),
  reply(toolUse('a', 'Bash', { command: 'cat decisions.log' })),
  toolResult('a', `${'noise\n'.repeat(300)}We chose Zookeeper.\n${'noise\n'.repeat(300)}`),
  ...chatter(60, 200),
  reply({ type: 'thinking', thinking: `${'Hm. '.repeat(60)}Was zookeeper wise?`, signature: 's' }),
  ...chatter(260, 200),
  reply('ZOOKEEPER it is.'),
])

/** The found matches that a reader can see: nothing covers them, and no box has scrolled them away. */
function matchesInSight(page: Page): Promise<string[]> {
  return page.evaluate(`[...(CSS.highlights.get('found') ?? [])].flatMap((found) => {
    const range = new Range()
    range.setStart(found.startContainer, found.startOffset)
    range.setEnd(found.endContainer, found.endOffset)
    const { x, y, width, height } = range.getBoundingClientRect()
    const isInSight = document.elementFromPoint(x + width / 2, y + height / 2) === found.endContainer.parentElement
    return isInSight ? [String(range)] : []
  })`)
}

test('a hit leads to its message, however far back and folded it is', async ({ page, open }) => {
  await importFiles(await open(), longSession)
  await showArchive(page)
  await page.keyboard.type('zookeeper')
  await expect(hits(page).locator('mark')).toHaveText(['ZOOKEEPER', 'zookeeper', 'Zookeeper'])

  await hits(page).last().click()
  await expect.poll(() => matchesInSight(page)).toEqual(['Zookeeper'])
  await expect(transcript(page)).not.toContainText('Answer 150.')
  await expectAccessible(page)
  await expect(transcript(page).getByText('Answer 59.')).toBeInViewport()

  await hits(page).nth(1).click()
  await expect.poll(() => matchesInSight(page)).toEqual(['zookeeper'])
  await button(page, 'Latest').click()
  await expect(transcript(page).getByText('ZOOKEEPER it is.')).toBeInViewport()
})

test('hits keep markup as text, drop a notification’s tags, and find a subagent’s Korean word before its particle', async ({
  page,
  open,
}) => {
  const markup = '<b id="injected">bold</b> move'
  const notification =
    '<task-notification><summary>Digger finished</summary><result>Found gold</result></task-notification>'
  await importFiles(await open(), {
    ...deniedSession(1),
    ...claudeSession(2, [user(`Make a ${markup}`), reply(`A ${markup}`)]),
    ...claudeSession(3, [user('Dig'), reply('Started.'), user(notification)]),
  })
  await showArchive(page)
  await expect(listed(page, 'Make a')).toContainText(markup)
  await searchField(page).fill('bold')
  await expect(hits(page).first()).toContainText(`A ${markup}`)
  await hits(page).first().click()
  await expect(transcript(page)).toContainText(`A ${markup}`)
  await expect(page.locator('#injected')).toHaveCount(0)

  await button(page, 'All results').click()
  await searchField(page).fill('digger')
  await expect(hits(page).locator('mark')).toHaveText(['Digger'])
  await hits(page).click()
  await expect.poll(() => matchesInSight(page)).toEqual(['Digger'])
  await expect(transcript(page)).not.toContainText('<')

  await button(page, 'All results').click()
  await searchField(page).fill('"( AND *')
  await expect(page.getByText('Nothing found')).toBeVisible()
  await searchField(page).fill('권한'.normalize('NFD'))
  await expect(hits(page).locator('mark')).toHaveText('권한')
  await searchField(page).press('Enter')
  await expect(selectedRow(page)).toContainText('Mark it')
  await expect.poll(() => matchesInSight(page)).toEqual(['권한'])
})

test('find counts the matches in a whole transcript, and steps through them both ways', async ({
  page,
  open,
}) => {
  await importFiles(await open(), longSession)
  await showArchive(page)
  await listed(page).click()
  await expect(transcript(page)).toContainText('it is.')
  await page.keyboard.press('Control+f')
  await page.keyboard.type('ookeep')
  const count = page.getByRole('search').getByRole('status')
  const expectMatch = async (place: string, text: string) => {
    await expect(count).toHaveText(place)
    await expect.poll(() => matchesInSight(page)).toEqual([text])
  }
  await expectMatch('3 of 3', 'OOKEEP')
  await page.keyboard.press('Enter')
  await expectMatch('1 of 3', 'ookeep')
  await expectAccessible(page)
  await page.keyboard.press('Shift+Enter')
  await expectMatch('3 of 3', 'OOKEEP')
  await button(page, 'Previous match').click()
  await expectMatch('2 of 3', 'ookeep')
  await button(page, 'Next match').dblclick()
  await expectMatch('1 of 3', 'ookeep')

  await page.getByLabel('Find', { exact: true }).fill('ookeeps')
  await expect(count).toHaveText('No matches')
  await expect.poll(() => matchesInSight(page)).toEqual([])
  await page.keyboard.press('Escape')
  await expect(page.getByRole('search')).toBeHidden()
  await expect(transcript(page).getByText('We chose Zookeeper.')).toBeInViewport()
})
