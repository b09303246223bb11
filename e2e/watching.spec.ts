import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { expect } from '@playwright/test'
import { openTerminal } from '#testing/agents/terminal'
import { bash } from '#testing/worktrees'
import { call, say } from '../electron/demo/script'
import { expectAccessible, test } from './fixture'
import { button, card, phrase, row, stateIcon } from './window'

test('the real Claude Code is followed from its prompts to its death, and its worktrees are reviewed', async ({
  page,
  open,
}) => {
  test.setTimeout(150_000)
  const child = {
    description: 'Write notes',
    prompt: 'CHILD',
    isolation: 'worktree',
    run_in_background: true,
  }
  const treeline = await open({
    key: false,
    agents: ['claude-code'],
    scenes: {
      LEAD: [bash('touch lead.txt'), call('Agent', child), say('Started.'), say('All done.')],
      CHILD: [bash('touch child.txt'), say('Written.')],
      AGAIN: [bash('touch again.txt')],
    },
  })
  await treeline.client.call('watch.set', { on: true, env: treeline.env })
  const asking = ['--permission-mode', 'default']
  const terminal = await openTerminal(treeline, ['claude', ...asking, '--worktree', 'w1', 'LEAD'])
  const sessions = () => treeline.client.call('sessions.list', {})
  const states = async () => (await sessions()).map(({ state }) => state)
  const waitsFor = (command: string) =>
    expect
      .poll(() => treeline.inbox(), { timeout: 40_000 })
      .toMatchObject([{ input: { call: { input: { command } } } }])

  await waitsFor('touch lead.txt')
  await expect(stateIcon(row(page, 'Claude Code'), 'Needs input')).toBeVisible()
  await row(page, 'Claude Code').click()
  await expect(card(page, /in its terminal/)).toContainText('touch lead.txt')
  await expect(page.getByLabel('Runtime', { exact: true })).toHaveText('Claude Code')
  await expect(page.getByText(phrase('No other agent was found'))).toHaveCount(0)
  await expectAccessible(page)
  await terminal.press('Enter')
  await waitsFor('touch child.txt')
  const [{ id, sourceId }] = await sessions()
  expect((await treeline.inbox())[0]!.agentId).toBe((await treeline.tree(id))[1]!.id)
  await terminal.press('Enter')
  await expect.poll(states, { timeout: 20_000 }).toEqual(['completed'])
  await expect.poll(() => treeline.tree(id)).toMatchObject([{ work: { files: 1 } }, { work: { files: 1 } }])

  await button(page, 'Session actions').click()
  await page.getByRole('menuitem', { name: 'Review changes' }).click()
  const review = page.getByRole('dialog').first()
  await expect(review).toContainText('lead.txt')
  await expect(button(review, 'Discard…')).toHaveCount(0)
  await button(review, 'Merge…').click()
  await button(page, 'Merge').click()
  await expect(page.getByText(/Claude Code is running in this worktree/)).toBeVisible()

  // The same process goes on to a new session, and is killed at its prompt.
  for (const line of ['/clear', 'AGAIN']) {
    await terminal.type(line)
    await expect.poll(() => terminal.screen()).toMatch(new RegExp(`❯\\s${line}`))
    await terminal.press('Enter')
    await expect.poll(() => terminal.screen(), { timeout: 20_000 }).not.toContain('All done.')
  }
  await waitsFor('touch again.txt')
  expect(await states()).toEqual(['needs-input', 'completed'])
  await terminal.close()
  await expect.poll(states).toEqual(['stopped', 'completed'])

  await button(page, 'Merge').click()
  await expect(review).toContainText('No changes')
  expect(existsSync(join(treeline.project, 'lead.txt'))).toBe(true)
  await page.keyboard.press('Escape')

  const command = await page.locator('.resume-command code').innerText()
  expect(command).toContain(sourceId)
  const resumed = await openTerminal(treeline, ['sh', '-c', command])
  await expect.poll(() => resumed.screen(), { timeout: 40_000 }).toContain('All done.')
})
