import { existsSync } from 'node:fs'
import { readFile } from 'node:fs/promises'
import { join } from 'node:path'
import { execa } from 'execa'
import { expect, test } from 'vitest'
import { openTerminal } from '#testing/agents/terminal'
import type { SandboxOptions } from '#testing/treeline'
import { startTreeline } from '#testing/vitest'
import { call, say, type Turn } from '../../electron/demo/script'
import { waitUntil } from '../../electron/platform/waiting'

const LONG = { timeout: 180_000 }

const PAGE = '(shop)/[id]/page.tsx'

/** It outlives a killed Claude Code, so it ends with the sandbox's files. */
const endless = 'touch started; while test -e started; do sleep 0.1; done'
const bash = (command: string) => call('Bash', { command })
const delegate = (prompt: string, background: boolean) =>
  call('Agent', {
    description: prompt,
    prompt,
    subagent_type: 'general-purpose',
    run_in_background: background,
  })

/** The real Claude Code in tmux, connected before it starts. */
async function startClaude(options: SandboxOptions, mode = 'default', folder = '') {
  const treeline = await startTreeline({ ...options, agents: ['claude-code'] })
  await treeline.client.call('terminals.connect', { env: treeline.env })
  const cwd = join(treeline.project, folder)
  const terminal = await openTerminal(treeline, ['claude', '--permission-mode', mode, 'LEAD'], cwd)
  const made = (name: string) => existsSync(join(cwd, name))
  return {
    treeline,
    terminal,
    made,
    /** A dialog that has only just opened takes no keys. */
    async allowInTerminal(name: string) {
      const tried = async () => made(name) || terminal.press('Enter')
      await expect.poll(tried, { interval: 500 }).toBe(true)
    },
    /** Waits until the inbox holds this and nothing else. */
    async only(fields: object) {
      await expect.poll(() => treeline.inbox()).toMatchObject([fields])
      return (await treeline.inbox())[0]!
    },
    told: () => JSON.stringify(treeline.model.requests.map(({ messages }) => messages.slice(-2))),
  }
}

test("the inbox and the terminal can each answer the lead's prompts", LONG, async () => {
  const options = ['Red', 'Blue'].map((label) => ({ label, description: label }))
  const { treeline, terminal, made, only, told, allowInTerminal } = await startClaude(
    {
      files: { 'app/a.txt': '' },
      scenes: {
        LEAD: [
          bash('touch allowed'),
          bash('touch allowed'),
          call('Write', { file_path: PAGE, content: 'First' }),
          call('Write', { file_path: PAGE, content: 'Second' }),
          call('Write', { file_path: 'refused', content: 'No' }),
          bash('git tag one'),
          bash('git tag two'),
          call('AskUserQuestion', { questions: [{ question: 'Which?', header: 'Paint', options }] }),
          bash('touch escaped'),
          bash(endless),
        ],
      },
    },
    'default',
    'app',
  )
  const asking = (command: string) => only({ type: 'permission', input: { command } })

  // Claude Code suggests no rule for these two, and does not ask again once it has Treeline's.
  await treeline.cli(['allow', '--session', (await asking('touch allowed')).id])
  const page = await only({ input: { content: 'First' } })
  await treeline.cli(['allow', '--always', page.id])
  const write = await only({ input: { content: 'No' }, callId: expect.stringMatching(/^toolu/) })
  await treeline.cli(['deny', write.id, '--note', 'Tag it instead'])

  const tag = await asking('git tag one')
  expect([made('allowed'), made('refused')]).toEqual([true, false])
  expect(await readFile(join(treeline.project, 'app', PAGE), 'utf8')).toBe('Second')
  expect(told()).toContain('Tag it instead')
  const saved = JSON.parse((await treeline.cli(['allow', '--always', tag.id, '--json'])).stdout)
  const question = await only({ type: 'question' })
  expect(saved.rules).toEqual(['Bash(git tag *)'])
  expect(JSON.parse(await readFile(saved.file, 'utf8')).permissions.allow).toEqual([
    ...page.grants,
    ...saved.rules,
  ])
  await treeline.cli(['answer', question.id, '2'])

  await asking('touch escaped')
  expect(told()).toContain('\\"Which?\\"=\\"Blue\\"')
  await terminal.press('Escape')
  await expect.poll(() => treeline.inbox()).toEqual([])
  await terminal.type('Go on')
  await expect.poll(() => terminal.screen()).toContain('Go on')
  await terminal.press('Enter')

  // The command has no result while it runs, so only the session's state says that it was allowed.
  await asking(endless)
  await allowInTerminal('started')
  await expect.poll(() => treeline.inbox()).toEqual([])
  await terminal.press('Escape')
  await expect.poll(() => terminal.screen()).not.toContain('esc to interrupt')
  expect(made('escaped')).toBe(false)
})

test('a plan is approved, and nested background subagents are answered or handed back', LONG, async () => {
  const planFile = ({ request }: Turn) => /\/[^\s"]+\/plans\/[\w-]+\.md/.exec(JSON.stringify(request))![0]
  const { treeline, terminal, made, only, told, allowInTerminal } = await startClaude(
    {
      scenes: {
        LEAD: [
          (turn) => call('Write', { file_path: planFile(turn), content: '# Delegate it' }),
          call('ExitPlanMode', {}),
          call('ExitPlanMode', {}),
          delegate('PARENT', true),
          say('Started.'),
        ],
        PARENT: [delegate('CHILD', false)],
        CHILD: [bash('touch first'), bash('touch second'), bash('touch third')],
      },
      homeFiles: { '.claude/settings.json': '{"useAutoModeDuringPlan": false}' },
    },
    'plan',
  )
  const draft = await only({ type: 'plan', input: { plan: '# Delegate it' } })
  await treeline.cli(['answer', draft.id, 'Think again'])
  await expect.poll(told).toContain('Think again')
  await treeline.cli(['allow', (await only({ type: 'plan' })).id])

  const first = await only({ input: { command: 'touch first' }, why: { code: 'terminal.asksUnseen' } })
  await expect
    .poll(async () => (await treeline.tree(first.sessionId)).find(({ id }) => id === first.agentId))
    .toMatchObject({ description: 'CHILD', depth: 2, state: 'needs-input' })
  expect((await treeline.cli(['inbox'])).stdout).toMatch(/within 120 seconds[^]*treeline hand-back/)
  await treeline.cli(['allow', first.id])

  const second = await only({ input: { command: 'touch second' } })
  expect(made('first')).toBe(true)
  expect(await terminal.screen()).not.toContain('Do you want to proceed?')
  await treeline.cli(['hand-back', second.id])
  await expect.poll(() => terminal.screen()).toContain('Do you want to proceed?')
  await only({ type: 'terminal' })
  await allowInTerminal('second')

  await only({ input: { command: 'touch third' } })
  await terminal.close()
  await expect.poll(() => treeline.inbox()).toEqual([])
})

test('a prompt that is answered in the terminal leaves the inbox, with another queued', LONG, async () => {
  const leadAsks = Promise.withResolvers<void>()
  const { treeline, terminal, made, only } = await startClaude({
    scenes: {
      LEAD: [delegate('CHILD', true), bash(endless)],
      CHILD: [() => leadAsks.promise.then(() => bash('touch queued'))],
    },
  })
  await only({ input: { command: endless } })
  leadAsks.resolve()
  await expect.poll(() => treeline.inbox()).toHaveLength(2)
  await treeline.client.call('terminals.handBack', { id: (await treeline.inbox())[1]!.id })
  await expect.poll(() => terminal.screen()).toContain('1 of 2')
  // A hasty second Enter would answer the queued dialog too.
  do await terminal.press('Enter')
  while (!(await waitUntil(() => made('started'), 15_000)))
  await only({ type: 'terminal', input: { call: { input: { command: 'touch queued' } } } })
  expect(made('queued')).toBe(false)
})

test('a headless run is not held up, and one that Treeline runs asks once', LONG, async () => {
  const treeline = await startTreeline({ agents: ['claude-code'], scenes: { LEAD: [bash('touch a')] } })
  await treeline.cli(['connect', 'claude-code'])
  const { env, project: cwd } = treeline
  const options = { env, cwd, extendEnv: false, input: '', timeout: 60_000 }
  expect((await execa('claude', ['-p', '--permission-mode', 'default', 'LEAD'], options)).stdout).toBe(
    'Done.',
  )
  expect(existsSync(join(cwd, 'a'))).toBe(false)

  const { id } = await treeline.run('LEAD', { runtime: 'claude-code' })
  const prompts = (await treeline.inbox()).filter(({ kind }) => kind !== 'denial')
  expect(prompts).toMatchObject([{ sessionId: id }])
  await treeline.client.call('inbox.allow', { id: prompts[0]!.id })
  expect(await treeline.settled(id)).toMatchObject({ state: 'completed' })
  expect(existsSync(join(cwd, 'a'))).toBe(true)
})
