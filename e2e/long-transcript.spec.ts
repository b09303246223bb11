import { expect, type Page } from '@playwright/test'
import { reply, toolResult, toolUse, user } from '#testing/claude-files'
import { call, calls, say } from '../electron/demo/script'
import { claudeSession, importFiles, listed, showArchive } from './archive-fixture'
import { gate, test } from './fixture'
import { button, pick, row, transcript } from './window'

const turns = Array.from({ length: 500 }, (_, n) => [
  user(`Question ${n}.`),
  reply(toolUse(`call-${n}`, 'Bash', { command: `echo ${n}` })),
  toolResult(`call-${n}`, `Output ${n}.`),
  reply(`Answer ${n}.`),
]).flat()

/** Scrolls to an edge of what is loaded, and gives how far the entry there has moved once more has come. */
function driftAtEdge(page: Page, edge: 'top' | 'bottom'): Promise<number> {
  return transcript(page).evaluate(async (scroller, edge) => {
    const outermost = () => [...scroller.querySelectorAll('[data-seq]')].at(edge === 'top' ? 0 : -1)!
    scroller.scrollTop = edge === 'top' ? 0 : scroller.scrollHeight
    const entry = outermost()
    const { top } = entry.getBoundingClientRect()
    do await new Promise(requestAnimationFrame)
    while (outermost() === entry)
    return Math.abs(entry.getBoundingClientRect().top - top)
  }, edge)
}

test('a long transcript scrolls both ways without a jolt, and holds only what is near', async ({
  page,
  open,
}) => {
  await importFiles(await open(), claudeSession(1, turns))
  await showArchive(page)
  await listed(page).click()
  const text = (words: string) => transcript(page).getByText(words, { exact: true })
  await text('echo 499').click()
  await expect(text('Output 499.')).toBeVisible()

  for (let step = 0; step < 15; step++) expect(await driftAtEdge(page, 'top')).toBeLessThan(1)
  await expect(text('Answer 499.')).not.toBeAttached()
  expect(await transcript(page).locator('[data-seq]').count()).toBeLessThan(200)

  await button(page, 'Go to the start').click()
  await expect(text('Question 0.')).toBeInViewport()
  for (let step = 0; step < 15; step++) expect(await driftAtEdge(page, 'bottom')).toBeLessThan(1)
  await expect(text('Question 0.')).not.toBeAttached()

  await page.keyboard.press('Control+f')
  await page.keyboard.insertText('Output 250.')
  await expect(text('Output 250.')).toBeInViewport()
  await expect(text('Question 250.')).toBeInViewport()
  // The match does not call the reader back when it is dropped.
  for (let step = 0; step < 15; step++) await driftAtEdge(page, 'top')
  await expect(text('Question 250.')).not.toBeAttached()

  await transcript(page).press('End')
  await expect(text('Answer 499.')).toBeInViewport()
  await expect(text('Output 499.')).toBeInViewport()
})

test('a transcript that is followed drops its oldest entries and stays at its end', async ({
  page,
  open,
}) => {
  const { hold, release } = gate()
  const round = calls(
    ...Array.from({ length: 25 }, (): [string, Record<string, unknown>] => ['TaskList', {}]),
  )
  const treeline = await open({
    scenes: { Count: [{ ...round, hold }, ...Array.from({ length: 6 }, () => round), say('All counted.')] },
  })
  const { id } = await treeline.start('Count the rings')
  await expect(transcript(page)).toContainText('Count the rings')
  release()
  await treeline.settled(id)
  await expect(transcript(page).getByText('All counted.')).toBeInViewport()
  await expect(transcript(page)).not.toContainText('Count the rings')
})

test('a streamed reply keeps its elements when it is stored, and its code follows the theme', async ({
  page,
  open,
}) => {
  const { hold, release } = gate()
  const treeline = await open({
    scenes: { Tell: [{ text: 'First.\n\n```js\nconst a = 1\n```\n\nLast.', hold }] },
  })
  await treeline.start('Tell me')
  await expect(transcript(page)).toContainText('Last.')
  await transcript(page).getByText('First.').selectText()
  release()
  await expect(transcript(page).locator('[data-seq] .markdown').last()).toContainText('Last.')
  expect(await page.evaluate(() => getSelection()!.toString().trim())).toBe('First.')

  await page.emulateMedia({ colorScheme: 'light' })
  await button(page, 'Settings').click()
  await pick(page.getByLabel('Theme'), 'Dark')
  await button(page, 'Agents').click()
  await expect(transcript(page).locator('.hljs-keyword')).toHaveCSS('color', 'rgb(207, 166, 247)')
})

test('opening fills the pane, even one that was hidden, and leads to a card on an earlier page', async ({
  page,
  open,
}) => {
  const globs = Array.from({ length: 36 }, (_, n) => call('Glob', { pattern: `ring-${n}` }))
  const treeline = await open({
    scenes: { Search: [call('Bash', { command: 'touch a' }), ...globs, say('All found.')] },
  })
  await treeline.run('Search the rings', { name: 'Rings', permissionMode: 'dontAsk' })
  await page.reload()
  await expect(transcript(page)).toContainText('Search the rings')
  await expect(button(page, 'Dismiss')).toBeInViewport()

  await button(page, 'Dismiss').click()
  await expect(button(page, 'Dismiss')).toBeHidden()
  await page.setViewportSize({ width: 600, height: 900 })
  await page.reload()
  await expect(page.getByText('All found.').last()).toBeAttached()
  await expect(page.locator('[data-seq]').last()).toBeHidden()
  await row(page, 'Rings').click()
  await expect(transcript(page)).toContainText('Search the rings')
  await expect(transcript(page).getByText('All found.')).toBeInViewport()
})
