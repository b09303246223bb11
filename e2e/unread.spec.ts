import { expect } from '@playwright/test'
import { held, spawn } from '#testing/probes'
import { call, calls, say } from '../electron/demo/script'
import { expectAccessible, test } from './fixture'
import { button, row, stateIcon, transcript } from './window'

test('someone who comes back is told what happened, and sees which sessions they have yet to read', async ({
  page,
  open,
}) => {
  const treeline = await open({
    scenes: {
      Migrate: [say('The rows are copied.\n\nShould I drop the old table?')],
      Break: [{ error: { status: 400, message: 'No such thing.' } }],
      Push: [call('Bash', { command: 'touch pushed' })],
      Feature: [call('Write', { file_path: 'feature.txt', content: 'New.\n' })],
    },
  })
  const summary = page.getByRole('region', { name: 'Since you last looked' })
  const unread = page.getByRole('treeitem').filter({ has: page.getByRole('img', { name: 'Unread' }) })
  const watched = await treeline.run('Watched to its end')
  await expect(transcript(page)).toContainText('Done.')
  await expect.poll(async () => (await treeline.settled(watched.id)).unread).toBe(false)
  await expect(summary).toBeHidden()

  await page.goto('about:blank')
  const feature = await treeline.run('Feature work', { worktree: true, permissionMode: 'acceptEdits' })
  await treeline.client.call('worktrees.finish', { id: feature.id, action: 'merge' })
  for (const prompt of ['Explain the cache', 'Migrate the users', 'Break down', 'Push it'])
    await treeline.run(prompt)
  await page.goto(treeline.url)

  await expect(summary).toContainText(/Since .* spent.*1 failed2 asked for you2 finished/)
  await expect(unread).toHaveText([/Break/, /Migrate.*Should I drop the old table\?/, /Explain/, /Feature/])
  await expect(stateIcon(row(page, 'Migrate'), 'Asks you')).toBeVisible()
  await expect(stateIcon(row(page, 'Feature'), 'Merged')).toBeVisible()
  await expect(stateIcon(row(page, 'Explain'), 'Completed')).toBeVisible()
  await expectAccessible(page)

  await button(summary, '2 asked for you').click()
  await button(summary, 'Migrate the users').click()
  await expect(unread).toHaveCount(3)
  await button(page, 'Session actions').click()
  await page.getByRole('menuitem', { name: 'Mark as unread' }).click()
  await expect(unread).toHaveCount(4)

  await page.reload()
  await button(summary, 'Mark all read').click()
  await expect(summary).toBeHidden()
  await expect(unread).toHaveCount(0)
})

test('walking away from a window that stays in front is an absence too', async ({ page, open }) => {
  const night = held(say('Finished overnight.'))
  const treeline = await open({ scenes: { Night: [night.step] } })
  const summary = page.getByRole('region', { name: 'Since you last looked' })
  const { id } = await treeline.start('Night shift')
  await row(page, 'Night shift').click()
  await night.reached

  await page.clock.setFixedTime(Date.now() + 60 * 60_000)
  night.open()
  await expect(stateIcon(row(page, 'Night shift'), 'Completed')).toBeVisible()
  await expect(stateIcon(row(page, 'Night shift'), 'Unread')).toBeVisible()
  await expect(summary).toBeHidden()

  await page.mouse.move(700, 400)
  await expect(summary).toContainText('1 finished')
  await expect.poll(async () => (await treeline.settled(id)).unread).toBe(false)
})

test('agents side by side keep their tasks in the tree and the timeline, where a rate limit shows', async ({
  page,
  open,
}) => {
  const billing = held(say('never'))
  const limited = async () => billing.reached.then(() => ({ error: { status: 429, retryAfter: 50 } }))
  const task = (prompt: string) => spawn(prompt, { description: `Review the ${prompt.toLowerCase()} module` })
  const treeline = await open({
    scenes: { Audit: [calls(task('BILLING'), task('LOGIN'))], BILLING: [billing.step], LOGIN: [limited] },
  })
  const { id } = await treeline.start('Audit the shop')
  const bar = page.getByRole('slider', { name: /^Moments of Review the login module/ })
  await expect(bar.locator('[data-activity="api"]')).toBeAttached()
  await bar.press('End')
  await expect(bar).toHaveAttribute('aria-valuetext', /^Waiting for the API/)

  await treeline.client.call('agents.stop', { id })
  for (const module of ['billing', 'login']) {
    await expect(row(page, `Review the ${module} module`)).toContainText('Stopped by the user')
  }
})
