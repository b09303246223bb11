import { expect } from '@playwright/test'
import { call } from '../electron/demo/script'
import { expectAccessible, test } from './fixture'
import { button, row, transcript } from './window'

const write = (text: string) => [call('Bash', { command: `echo ${text} > price.txt` })]

test('a conflict shows on both rows, is told once, and goes with its worktree', async ({ page, open }) => {
  const treeline = await open({ scenes: { 'Raise the price': write('12'), 'Cut the price': write('8') } })
  const options = { worktree: true, permissionMode: 'bypassPermissions' } as const
  await treeline.run('Raise the price', options)
  const cut = await treeline.run('Cut the price', options)
  const mark = (other: string) => page.getByRole('img', { name: `Conflicts with ${other} in price.txt` })
  await expect(mark('Cut the price')).toBeVisible()
  await expect(mark('Raise the price')).toBeVisible()

  await row(page, 'Raise the price')
    .filter({ has: mark('Cut the price') })
    .click()
  const pane = page.getByRole('region', { name: 'Selected agent' })
  await expect(pane).toContainText('With Cut the price in price.txt')
  await page.getByRole('tab', { name: 'Changes' }).click()
  const changes = page.getByRole('tabpanel', { name: 'Changes' })
  await expect(changes).toContainText('price.txt')
  await expect(page.getByText('This work will conflict.')).toHaveCount(1)
  await button(changes, 'Open the review in a large window').click()
  const review = page.getByRole('dialog')
  await button(review, 'Tell the agents').dblclick()
  await expect(review).toContainText('Told Cut the price')
  await page.keyboard.press('Escape')
  await expect(button(pane, 'Tell the agents')).toBeDisabled()
  await expect(transcript(page).getByText('conflicts with that of “Cut the price”')).toHaveCount(1)
  await expectAccessible(page)

  await treeline.settled(cut.id)
  await treeline.client.call('worktrees.finish', { id: cut.id, action: 'discard' })
  await expect(mark('Cut the price')).toBeHidden()
  await expect(button(pane, 'Tell the agents')).toBeHidden()
})
