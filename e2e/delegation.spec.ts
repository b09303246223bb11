import { expect } from '@playwright/test'
import { agentFile } from '#testing/probes'
import { attempts, call, say, type Script } from '../electron/demo/script'
import { expectAccessible, test } from './fixture'
import { button, row, selectedRow, send, transcript } from './window'

test('a compaction is marked, with its summary folded and all before it kept', async ({ page, open }) => {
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

test('a fork says that it started, has a name in the tree and links to its parent', async ({
  page,
  open,
}) => {
  const treeline = await open()
  await treeline.run('Compare queues')
  await send(page, '/fork Check the licences of each')
  await button(page.getByRole('status').filter({ hasText: 'Fork started' }), 'check-the-licences').click()
  await expect(selectedRow(page)).toContainText('check-the-licences')
  await expect(selectedRow(page).getByText('fork', { exact: true })).toBeVisible()
  await expectAccessible(page)

  await button(transcript(page).getByRole('note'), 'Compare queues').click()
  await expect(selectedRow(page)).toHaveAttribute('aria-level', '1')
})

test('a call keeps the result that it got when its agent is resumed', async ({ page, open }) => {
  const treeline = await open({
    scenes: {
      Lead: [call('Agent', { description: 'Dig', prompt: 'Dig deep.' })],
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
})
