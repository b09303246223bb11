import { join } from 'node:path'
import { expect, test } from 'vitest'
import { entriesOf, fileIn, nextItem, spawn } from '#testing/probes'
import type { TestSandbox } from '#testing/treeline'
import { startTreeline } from '#testing/vitest'
import { call, calls, say } from '../../electron/demo/script'
import { withAgent } from '../acp/helpers'

const command = 'printf "%s\\n" "$(cat)" >> "$HOME/notified.jsonl"'
const settings = { hooks: { Notification: [{ hooks: [{ type: 'command', command }] }] } }
const homeFiles = { '.claude/settings.json': JSON.stringify(settings) }
const touch = call('Bash', { command: 'touch made' })

function heard(treeline: TestSandbox, sessionId: string) {
  const text = fileIn(treeline, join(treeline.env.HOME!, 'notified.jsonl'))
  const inputs = (text ?? '').split('\n').flatMap((line) => (line ? [JSON.parse(line)] : []))
  return inputs.filter(({ session_id }) => session_id === sessionId)
}

test('the Notification hook fires once for each thing that needs the user', async () => {
  const options = ['Red', 'Blue'].map((label) => ({ label, description: '' }))
  const treeline = await startTreeline({
    homeFiles,
    scenes: {
      PROMPT: [touch],
      QUESTION: [call('AskUserQuestion', { questions: [{ question: 'Which?', header: '', options }] })],
      PLAN: [call('ExitPlanMode', { plan: 'Do it.' })],
      LEAD: [calls(spawn('CHILD', { run_in_background: true })), say('Waiting.')],
      CHILD: [touch],
      TEAM: [call('TaskCreate', { subject: 'Paint' })],
      SPEND: [call('Glob', { pattern: '*' })],
      BILLING: [{ error: { status: 402 } }],
      FAIL: [{ error: { status: 400, message: 'No such thing.' } }],
    },
  })
  const cases = [
    ['PROMPT', {}, 'permission_prompt', 'touch made'],
    ['QUESTION', {}, 'elicitation_dialog', 'has a question'],
    ['PLAN', { permissionMode: 'plan' }, 'permission_prompt', 'has a plan'],
    ['LEAD', {}, 'permission_denied', 'touch made'],
    ['SPEND', { maxBudgetUsd: 0.000001 }, 'limit_reached', 'budget'],
    ['BILLING', {}, 'session_paused', 'billing_error'],
    // Its empty worktree is removed, so the hook has to run elsewhere.
    ['FAIL', { worktree: true }, 'session_failed', 'No such thing.'],
    ['TEAM', { team: [{ name: 'ada' }] }, 'elicitation_dialog', 'team is idle'],
  ] as const
  const quiet = await treeline.run('QUIET')
  const sessions = await Promise.all(cases.map(([prompt, options]) => treeline.run(prompt, options)))
  const expected = cases.map(([title, , notification_type, text]) => [
    { hook_event_name: 'Notification', title, notification_type, message: expect.stringContaining(text) },
  ])
  const all = () => sessions.map(({ id }) => heard(treeline, id))
  await expect.poll(all).toMatchObject(expected)

  // A prompt that the user refuses becomes a denial, of which they need no telling.
  await treeline.client.call('inbox.deny', { id: all()[0]![0].item_id })
  expect((await treeline.settled(sessions[0]!.id)).state).toBe('completed')
  await expect.poll(() => entriesOf(treeline, sessions[6]!.id, 'hook')).toMatchObject([{ outcome: 'ok' }])
  expect(all()).toMatchObject(expected)
  expect(heard(treeline, quiet.id)).toEqual([])
})

test('it fires for what the sandbox blocks', async () => {
  const treeline = await startTreeline({
    homeFiles,
    scenes: { GO: [call('Bash', { command: 'touch ~/outside' })] },
  })
  const { id } = await treeline.run('GO', { sandbox: true })
  await expect
    .poll(() => heard(treeline, id))
    .toMatchObject([{ notification_type: 'permission_denied', message: expect.stringContaining('sandbox') }])
})

test('it fires for a session that has lost its variables', async () => {
  const treeline = await startTreeline({ homeFiles })
  const { id } = await treeline.run('GO', { settings: '{"env": {"DEPLOY_TOKEN": "oak"}}' })
  await treeline.restart()
  await treeline.client.call('agents.send', { id, text: 'More' })
  await nextItem(treeline, 'budget')
  await expect
    .poll(() => heard(treeline, id))
    .toMatchObject([
      { notification_type: 'session_paused', message: expect.stringContaining('DEPLOY_TOKEN') },
    ])
})

test('it fires for an outside agent that runs no hooks itself', async () => {
  const { treeline, run } = await withAgent({ turns: { GO: async () => 'refusal' } }, { homeFiles })
  const { id } = await run('GO')
  await expect.poll(() => heard(treeline, id)).toMatchObject([{ notification_type: 'session_failed' }])
})
