import { expect } from '@playwright/test'
import { bypass, sh, withWork } from '#testing/worktrees'
import { call, say } from '../electron/demo/script'
import { expectAccessible, test } from './fixture'
import { button, openNewSession, pick, row } from './window'

test('several sessions are ordered, checked and landed, and an agent fixes its conflict', async ({
  page,
  open,
}) => {
  const edit = (command: string) => [call('Bash', { command }), say('Done.')]
  const treeline = await open({
    files: { 'rate.txt': '10\n' },
    scenes: {
      Raise: edit('echo 20 > rate.txt'),
      Lower: [...edit('echo 5 > rate.txt'), ...edit('echo 15 > rate.txt')],
      Export: edit('touch broken'),
    },
  })
  await sh(treeline, 'git branch release; mkfifo ../gate')
  for (const prompt of ['Raise the rate', 'Lower the rate'])
    await treeline.run(prompt, { ...bypass, worktree: true })
  await treeline.run('Export invoices', { ...bypass, base: 'release' })
  await row(page, 'Export invoices').click()
  await page.getByRole('tree').press('ControlOrMeta+a')
  await page.keyboard.press('Alt+g')
  const form = page.getByRole('dialog', { name: 'Merge 3 sessions' })
  const entry = (title: string) => page.getByRole('dialog').getByRole('listitem').filter({ hasText: title })
  await button(entry('Raise the rate'), 'Merge earlier').focus()
  for (let step = 0; step < 3; step++) await page.keyboard.press('Enter')
  await expect(form.getByRole('listitem').first()).toContainText('Raise the rate')
  await form
    .getByLabel('Check that must pass first')
    .fill(`! ls broken && { ! grep -q 20 rate.txt || cat '${treeline.root}/gate'; }`)
  await expect(entry('Export invoices')).toContainText('into release')
  await expectAccessible(page)
  await button(form, 'Merge').click()
  await expect(entry('Raise the rate')).toContainText('Running the check')
  await button(entry('Lower the rate'), 'Merge next').click()
  await expect(page.getByRole('dialog').getByRole('listitem').nth(1)).toContainText('Lower the rate')
  await sh(treeline, 'echo go > ../gate')

  await expect(entry('Raise the rate')).toContainText('Merged into main')
  await expect(entry('Lower the rate')).toContainText('conflicts with main in rate.txt')
  await expect(entry('Export invoices')).toContainText('Check failed')
  await button(entry('Export invoices'), 'Show the output').click()
  await expect(entry('Export invoices').locator('pre')).toHaveText('broken')
  await expectAccessible(page)
  await button(entry('Lower the rate'), 'Ask the agent to fix it').click()
  await expect(entry('Lower the rate')).toContainText('Merged into main')
  expect(await sh(treeline, 'cat rate.txt')).toBe('15')

  await page.keyboard.press('Escape')
  await expect(row(page, 'Export invoices')).toContainText('Check failed')
  await button(page, '1 not merged').click()
  await button(page, 'Clear those that have ended').click()
  await expect(page.getByRole('dialog')).toContainText('It is empty.')
})

test('one session starts from a base, and is stopped, squashed and merged with a message', async ({
  page,
  open,
}) => {
  const server = call('Bash', { command: 'tail -f /dev/null', run_in_background: true })
  const treeline = await open({
    files: {
      '.claude/settings.json': '{"worktree": {"checkCommand": "echo Testing; ls ../go || sleep 600"}}',
    },
    scenes: { Serve: [server, say('Serving.')] },
  })
  await sh(treeline, 'git switch -qc release; touch fix; git add .; git commit -qm Fix; git switch -q main')
  const form = await openNewSession(page)
  await form.getByLabel('Folder').fill(treeline.project)
  await form.getByLabel('Prompt').fill('Look')
  // The notice moves the checkbox as it appears.
  await expect(form).toContainText('Until you trust')
  await form.getByLabel('Work in a new git worktree').check()
  await form.getByLabel('Start the worktree from').fill('release')
  await button(form, 'Start session').click()
  await form.waitFor({ state: 'hidden' })
  const { cwd } = await treeline.settled((await treeline.client.call('sessions.list', {}))[0]!.id)
  expect(await sh(treeline, 'git log -1 --format=%s', cwd)).toBe('Fix')

  await withWork(treeline, 'Serve', 'touch one; git add .; git commit -qm One; touch two', bypass)
  await row(page, 'Serve').click()
  await page.getByRole('tab', { name: 'Changes' }).click()
  const [panel, dialog] = [
    page.getByRole('tabpanel', { name: 'Changes' }),
    page.getByRole('dialog', { name: /^Merge into/ }),
  ]
  await expect(panel).toContainText('Still running: tail -f /dev/null')
  await button(panel, 'Merge…').click()
  await expect(dialog).toContainText('waits for trust')
  await button(dialog, 'Review and trust…').click()
  await button(page, 'Trust this folder').click()
  await expect(dialog.getByLabel('Check that must pass first')).toHaveValue(/^echo Testing/)
  await button(dialog, 'Stop and merge').click()
  await expect(dialog.locator('pre')).toContainText('Testing')
  await button(dialog, 'Continue in the background').click()
  await button(panel, 'Cancel the merge').click()
  await expect(panel).toContainText('The merge was cancelled.')

  await sh(treeline, 'touch .claude/worktrees/go')
  await button(panel, 'Merge…').click()
  await dialog.getByLabel('Commit message').fill('Serve it')
  await pick(dialog.getByLabel('Into', { exact: true }), 'release')
  await dialog.getByLabel('Squash into one commit').check()
  await button(dialog, 'Merge').click()
  await expect(panel).toContainText('Merged into release')
  expect(await sh(treeline, 'git log -2 --format=%s release')).toBe('Serve it\nFix')
})
