import { readFile } from 'node:fs/promises'
import { join } from 'node:path'
import { expect } from '@playwright/test'
import { call, calls, say } from '../electron/demo/script'
import { expectAccessible, gate, test } from './fixture'
import { button, card, row, transcript } from './window'

test('always allow lists what the rule as edited will run, asks for trust, and resumes every agent', async ({
  page,
  open,
}) => {
  const tester = (description: string): [string, Record<string, unknown>] => [
    'Agent',
    { description, prompt: 'TESTER', run_in_background: true },
  ]
  const treeline = await open({
    files: { 'package.json': '{"scripts": {"test": "echo 12 passed"}}' },
    scenes: {
      Check: [calls(tester('Test billing'), tester('Test refunds'), tester('Test tax'))],
      TESTER: [call('Bash', { command: 'npm test' }), say('Blocked.')],
    },
  })
  const { id } = await treeline.run('Check everything')
  await row(page, 'Denied: npm test').first().click()
  await expect(card(page, 'Denied automatically')).toContainText('2 other agents were denied the same.')
  await button(
    card(page, 'Denied automatically'),
    'Always allow npm test in project, and resume all 3…',
  ).click()

  const proposal = card(page, 'Always allow')
  const rule = proposal.getByLabel('Rule to save')
  await expect(rule).toHaveValue('Bash(npm test)')
  await rule.fill('Bash(npm test')
  await expect(proposal.getByRole('alert')).toContainText('parentheses do not pair up')
  await expect(button(proposal, 'Trust the folder and allow')).toBeDisabled()
  await rule.fill('Bash(npm ci)')
  await expect(proposal.getByRole('alert')).toBeHidden()
  await expect(proposal).toContainText('No call will run now')
  await rule.fill('')
  await rule.pressSequentially('Bash(npm test *)')
  await expect(proposal.getByRole('listitem')).toHaveText([
    /npm test.*Test \w+ · Check everything/,
    /npm test/,
    /npm test/,
  ])
  await expectAccessible(page)
  await rule.press('Enter')
  await expect(proposal).toBeHidden()
  expect(await readFile(join(treeline.project, '.claude/settings.local.json'), 'utf8')).toContain(
    '"Bash(npm test *)"',
  )
  expect(await treeline.settled(id)).toMatchObject({ state: 'completed', openDenials: 0 })
  await expect(transcript(page)).toContainText('Done.')
})

test('all sessions can be paused and resumed from the status bar', async ({ page, open }) => {
  const { hold, release } = gate()
  const treeline = await open({
    scenes: { Look: [{ ...call('Bash', { command: 'ls' }), text: 'Looking.', hold }, say('Seen.')] },
  })
  await treeline.start('Look around')
  await expect(transcript(page)).toContainText('Looking.')
  await button(page, 'Pause all').click()
  await expect(button(page, 'Paused: resume all')).toBeVisible()
  release()
  await expect(row(page, 'Paused with all sessions')).toBeVisible()
  await expect(page.getByRole('contentinfo')).toContainText(/Today \$0\.\d\d of \$100\.00/)
  await expectAccessible(page)
  await button(page, 'Paused: resume all').click()
  await expect(transcript(page)).toContainText('Seen.')
})
