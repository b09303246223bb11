import { expect } from '@playwright/test'
import { agentFile } from '#testing/probes'
import { attempts, call, say, type Script } from '../electron/demo/script'
import { expectAccessible, test } from './fixture'
import { button, row, selectedRow, send, transcript } from './window'

test('/compact folds its summary and keeps all before it, and /fork names an agent that links to its parent', async ({
  page,
  open,
}) => {
  const treeline = await open({
    script: ({ lastUserText }) => say(lastUserText === 'Count trees' ? 'Forty oaks.' : 'We counted a wood.'),
  })
  await treeline.run('Count trees')
  await send(page, '/compact ')
  await expect(transcript(page).getByRole('note')).toContainText('Compacted at your request')
  await expect(transcript(page)).toContainText('Forty oaks.')
  await expect(transcript(page)).not.toContainText('We counted a wood.')
  await transcript(page)
    .getByRole('button', { name: /^Summary/ })
    .click()
  await expect(transcript(page)).toContainText('We counted a wood.')
  await expectAccessible(page)

  await send(page, '/fork Check the licences of each')
  await button(page.getByRole('status').filter({ hasText: 'Fork started' }), 'check-the-licences').click()
  await expect(selectedRow(page)).toContainText('check-the-licences')
  await expect(selectedRow(page).getByText('fork', { exact: true })).toBeVisible()
  await expectAccessible(page)

  await button(transcript(page).getByRole('note'), 'Count trees').click()
  await expect(selectedRow(page)).toHaveAttribute('aria-level', '1')
})

test('a handoff shows who holds the conversation, and a tool agent is linked from its call', async ({
  page,
  open,
}) => {
  const billing = attempts(call('translate', { input: 'Refunded' }), say('Remboursé.')) as Script
  const treeline = await open({
    homeFiles: {
      ...agentFile('front', 'handoffs: [billing]'),
      ...agentFile('billing', 'agentTools: [{ agent: french, toolName: translate }]'),
      ...agentFile('french'),
    },
    script: (turn) => {
      const prompt = turn.request.system?.[0]?.text
      if (prompt === 'You are front.') return call('transfer_to_billing', {})
      return prompt === 'You are billing.' ? billing(turn) : say('Remboursé')
    },
  })
  await treeline.run('My invoice is wrong', { agent: 'front' })
  await expect(transcript(page).getByRole('note')).toHaveText('front handed the conversation to billing')
  await expect(page.getByTitle('billing holds the conversation')).toHaveCount(2)
  await expectAccessible(page)

  await button(transcript(page), 'Open french').click()
  await expect(selectedRow(page).getByText('tool', { exact: true })).toBeVisible()
})

test('a call keeps the result that it got when its agent is resumed, and a report links to its writer', async ({
  page,
  open,
}) => {
  const treeline = await open({
    scenes: {
      Lead: [
        call('Agent', { description: 'Dig', prompt: 'Dig deep.' }),
        call('Agent', {
          subagent_type: 'Explore',
          description: 'Count',
          prompt: 'Count the oaks',
          run_in_background: true,
        }),
      ],
      'Count the oaks': [say('Nine oaks.')],
      'Dig deep': [say('Found clay.'), say('Found gold.')],
    },
  })
  await treeline.run('Lead the work')
  await button(transcript(page), 'Open general-purpose').click()
  await send(page, 'Deeper')
  await expect(transcript(page)).toContainText('Found gold.')
  await row(page, 'Lead the work').click()
  await expect(transcript(page).getByRole('button', { name: /general-purpose Dig/ })).toContainText(
    'Found clay.',
  )

  const report = transcript(page).getByRole('article').filter({ hasText: 'Nine oaks.' })
  await expect(report).toContainText('Report from')
  await expect(button(transcript(page).getByRole('article'), 'Dig')).toBeVisible()
  await button(report, 'Explore').click()
  await expect(selectedRow(page)).toContainText('Explore')
  await expect(transcript(page).getByRole('article')).toContainText(/Task from.*Count the oaks/)
})
