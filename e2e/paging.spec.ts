import { expect } from '@playwright/test'
import { runMany } from '#testing/probes'
import { expectAccessible, recordNotifications, test } from './fixture'
import { button, row, selectedRow, transcript } from './window'

test('finished sessions load as they are needed, and none seems lost meanwhile', async ({ page, open }) => {
  const notices = await recordNotifications(page)
  const treeline = await open({})
  await page.goto('about:blank')
  const oldest = await treeline.run('Fell the larch')
  const woken = await treeline.run('Plant the elm')
  const renamed = await treeline.run('Prune the ash')
  await runMany(treeline, 107)
  const heading = page.locator('.tree-heading', { hasText: 'Done' })
  const tree = page.getByRole('tree')
  const more = page.locator('.tree-more')
  const loaded = () =>
    page.locator('.tree-rows').evaluate(({ clientHeight }) => Math.floor((clientHeight - 50) / 30))
  const reload = async () => {
    // An absence has its own sessions loaded.
    await page.getByRole('button', { name: 'Close the summary' }).click()
    await page.reload()
    await expect(heading).toContainText('110')
    expect(await loaded()).toBeLessThan(60)
  }
  await page.goto(treeline.url)
  await expect(page.getByRole('region', { name: 'Since you last looked' })).toContainText('110 finished')
  await reload()

  await tree.press('End')
  await expect.poll(loaded).toBeGreaterThan(99)
  await page.reload()
  await page.getByRole('searchbox', { name: 'Filter' }).fill('larch')
  await row(page, 'Fell the larch').click()
  await expect(more).toBeHidden()

  // The selection is restored beyond the pages, where nothing pushes it away.
  await page.reload()
  await expect(selectedRow(page)).toContainText('Fell the larch')
  await expect(transcript(page)).toContainText('Done.')
  await expect(more).toHaveText(/5\d more…/)
  await expectAccessible(page)

  // Both come into the window now, but only one has finished anew.
  await treeline.client.call('sessions.update', { id: renamed.id, title: 'Leave the ash' })
  await treeline.client.call('agents.send', { id: woken.id, text: 'Again' })
  await treeline.settled(woken.id)
  await expect.poll(notices.shown).toEqual(['Finished: Plant the elm | Done.'])
  await tree.press('Home')
  await expect(selectedRow(page)).toContainText('Plant the elm')
  await expect(heading).toContainText('110')

  await page.reload()
  await expect(heading).toContainText('110')
  await page.keyboard.press('ControlOrMeta+k')
  await page.keyboard.type('larch')
  await expect(page.getByRole('option', { selected: true })).toContainText(oldest.title)
  await page.keyboard.press('Escape')

  await page.reload()
  await expect(heading).toContainText('110')
  await page.keyboard.press('Alt+3')
  const listed = page.locator('.archive-row', { hasText: oldest.title })
  await expect(page.locator('.archive-row').first()).toBeVisible()
  await page.locator('.archive-scroller').evaluate((list) => list.scrollTo(0, list.scrollHeight))
  await button(listed, 'Session actions').click()
  await page.getByRole('menuitem', { name: 'Resume' }).click()
  await expect(selectedRow(page)).toContainText(oldest.title)
  await tree.press('Home')

  await page.reload()
  await heading.hover()
  await heading.getByText('Select all').click()
  await expect(page.getByRole('group', { name: 'Selected sessions' })).toContainText('110 selected')
  await button(page, 'Move to archive').click()
  await expect(page.getByText('No live sessions')).toBeVisible()
})
