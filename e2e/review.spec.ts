import { expect } from '@playwright/test'
import { bash, bypass, sh } from '#testing/worktrees'
import { say } from '../electron/demo/script'
import { test } from './fixture'
import { button, row, transcript } from './window'

test('500 files are reviewed by keyboard, and the comments outlast a reload, their lines and a failed send', async ({
  page,
  open,
}) => {
  const work = `printf 'one\\n2\\n3\\nfour\\n' > a.txt; echo b > b.txt; mkdir z; for n in $(seq 100 597); do seq 9 > z/$n.txt; done`
  const treeline = await open({
    files: { 'a.txt': 'one\ntwo\nfour\n' },
    scenes: { Count: [bash(work), say('Counted.'), say('Noted.')] },
  })
  const { id } = await treeline.run('Count', { ...bypass, worktree: 'job' })
  const folder = (await treeline.tree(id))[0]!.worktree!
  const dialog = page.getByRole('dialog', { name: 'Review: Count' })
  const file = (name: string) => dialog.getByRole('listitem').filter({ has: page.getByTitle(name) })
  const press = async (...keys: string[]) => {
    for (const key of keys) await page.keyboard.press(key)
  }
  const review = () => button(row(page, 'Count'), 'Review').click()

  await review()
  await expect(dialog.getByRole('listbox')).toBeFocused()
  await expect(file('b.txt').locator('.diff-line')).toHaveCount(1)
  await expect(file('z/597.txt').locator('.diff-line')).toHaveCount(0)
  await press('End')
  await expect(file('z/597.txt').locator('.diff-line').last()).toBeInViewport()

  await press('Home', 'Enter')
  await button(file('a.txt'), 'Comment on line 1').focus()
  await press('ArrowDown', 'ArrowDown', 'Shift+ArrowDown', 'Enter')
  await page.keyboard.type('Spell these out')
  await press('Enter', 'Alt+m')
  await expect(file('a.txt').getByLabel('Viewed')).toBeChecked()
  await expect(file('b.txt').getByRole('button').first()).toBeFocused()
  await button(file('b.txt'), 'Comment on line 1').click()
  await page.keyboard.type('Drop this file')
  await press('Escape')
  await button(file('z/100.txt'), 'Comment on line 1').click()
  await page.keyboard.type('Never mind')
  await button(file('z/100.txt'), 'Remove the comment').click()
  await file('z/100.txt').getByLabel('Viewed').check()
  await button(dialog, 'Side by side').click()

  await sh(
    treeline,
    `git add z; git commit -qm Z; rm b.txt z/[2-5]*; printf 'one\\nII\\nfour\\n' > a.txt`,
    folder,
  )
  await page.reload()
  await review()
  await expect(file('z/100.txt').getByLabel('Viewed')).toBeChecked()
  await expect(file('a.txt').getByLabel('Viewed')).not.toBeChecked()
  await expect(file('a.txt')).toContainText('The lines have changed since')
  const topOf = async (text: string) =>
    (await file('a.txt').getByText(text, { exact: true }).boundingBox())!.y
  expect(await topOf('II')).toBe(await topOf('two'))

  await button(dialog, '2 unsent comments').click()
  const unsent = dialog.getByRole('region', { name: 'Unsent comments' })
  await unsent.getByLabel('Comment on line 1', { exact: true }).fill('x'.repeat(1_000_000))
  await button(unsent, 'Send to agent').click()
  await expect(unsent.getByRole('alert')).toBeVisible()
  await unsent.getByLabel('Comment on line 1', { exact: true }).fill('Bring it back')
  await button(unsent, 'Send to agent').click()
  await expect(unsent).toContainText('2 comments were sent.')
  await press('Escape')
  await expect(transcript(page)).toContainText('Noted.')
  expect(await treeline.client.call('messages.recent', { id })).toEqual([
    'About lines 2–3 of a.txt:\n> +2\n> +3\n\nSpell these out\n\nAbout line 1 of b.txt:\n> +b\n\nBring it back',
    'Count',
  ])
})
