import { existsSync } from 'node:fs'
import { mkdir, readFile, realpath, writeFile } from 'node:fs/promises'
import { dirname, join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { call, say } from '../../electron/demo/script'
import { select } from '../harness/agents/scripted'
import type { ScriptedSession } from '../harness/agents/scripted-session'
import { jsonl, reply, user } from '../harness/claude-files'
import { json } from '../harness/cli'
import type { TestTreeline } from '../harness/treeline'
import { startTreeline } from '../harness/vitest'
import { nextItem, outline, withAgent } from './helpers'

async function build(session: ScriptedSession) {
  const make = await session.call('Bash', { command: 'make' })
  if ((await make.ask()) !== 'allow') return make.finish('Refused.', 'failed')
  await make.finish('Made.')
  await session.say('Built.')
}

test('the command line shows and changes only what the agent offers', async () => {
  const { agent, treeline, run } = await withAgent({
    configOptions: [
      select('mode', ['default', 'plan']),
      select('model', ['large', 'small']),
      select('thought_level', ['low', 'high']),
    ],
    turns: { FIRST: async (session) => (await session.child('Helper')).report('Helped.') },
  })
  const { id } = await run('FIRST')
  const refusal = async (...args: string[]) => (await treeline.cli(args)).stderr
  expect((await treeline.cli(['configure', id])).stdout).toContain('Model: large (of large, small)')
  expect(await refusal('configure', id, '--model', 'opus')).toContain('It offers: large and small.')
  expect(await refusal('configure', id, '--permission-mode', 'auto')).toContain('does not offer "auto"')
  expect(await refusal('send', (await treeline.tree(id))[1]!.id, 'Hello')).toContain(
    'cannot do that to a subagent',
  )

  await json(treeline, 'configure', id, '--model', 'SMALL', '--effort', 'high', '--permission-mode', 'plan')
  await json(treeline, 'send', id, 'Again')
  await treeline.settled(id)
  expect([...agent.sessions.values()].map(({ config }) => config)).toEqual([
    { mode: 'plan', model: 'small', thought_level: 'high' },
  ])
})

test.runIf(process.platform === 'linux')(
  'a session in a worktree is reviewed, merged, searched and exported, and goes on in a folder that exists',
  async () => {
    const folders: string[] = []
    const { treeline } = await withAgent({
      turns: {
        async WRITE(session) {
          const folder = await realpath(`/proc/${session.process.pid}/cwd`)
          await writeFile(join(folder, `${folders.push(folder)}.txt`), 'oak\n')
          await (await session.child('Helper')).report('Found a hornbeam.')
          await session.cost(0.5 * folders.length)
        },
      },
    })
    const { client, project, root } = treeline
    // With no environment, as from the window, the agent's process stays after its turn.
    const sessions = [{ cwd: project, prompt: 'WRITE', runtime: 'scripted', worktree: 'job' }]
    const { id } = (await client.call('sessions.create', { sessions }))[0]!
    await treeline.settled(id)
    expect((await client.call('changes.list', { id })).total).toBe(1)
    await client.call('worktrees.finish', { id, action: 'merge' })
    expect(await readFile(join(project, '1.txt'), 'utf8')).toBe('oak\n')

    await client.call('agents.send', { id, text: 'WRITE more' })
    expect(await treeline.settled(id)).toMatchObject({ state: 'completed' })
    expect((await client.call('changes.list', { id })).total).toBe(1)

    await expect.poll(async () => (await treeline.cli(['search', 'hornbeam'])).stdout).toContain('hornbeam')
    const { files } = await client.call('sessions.export', { id, folder: join(root, 'out'), format: 'md' })
    expect(await readFile(files[0]!, 'utf8')).toMatch(/cost \$1\.00[^]*hornbeam/)
  },
)

describe('Retry in foreground', () => {
  test('gives a grandchild’s task to a session that asks, which reports to the lead', async () => {
    const { treeline, run } = await withAgent({
      turns: {
        'not a message from the user': (session) => session.say('Heard.'),
        BUILD: build,
        async LEAD(session) {
          const middle = await session.child('Middle')
          const leaf = await middle.child('Leaf', 'BUILD it')
          await build(leaf)
          await leaf.report('Could not.')
          await middle.report('Nor could I.')
        },
      },
    })
    const { id, leadId, state } = await run('LEAD', { permissionMode: 'dontAsk' })
    expect(state).toBe('denied')
    const [denial] = await treeline.inbox()
    const retry = await json(treeline, 'retry', denial!.agentId)
    expect(retry).toMatchObject({ retryOf: denial!.agentId, parentId: leadId, permissionMode: 'default' })
    expect((await treeline.cli(['retry', denial!.agentId])).stderr).toContain('already')

    await treeline.client.call('inbox.allow', { id: (await nextItem(treeline)).id })
    expect(await treeline.settled(id)).toMatchObject({ state: 'completed', result: 'Heard.' })
    const results = (await treeline.tree(id)).map(({ result }) => result)
    expect(results).toEqual(['Heard.', 'Nor could I.', 'Could not.', 'Built.'])
  })

  test.runIf(process.platform === 'linux')(
    'follows a command that Codex’s sandbox stopped, and no other failure',
    async () => {
      const STOPPED = "began\ntouch: cannot touch 'a': Read-only file system\n"
      const exec = (session: ScriptedSession, command: string) => session.call('exec_command', { command })
      const { treeline, run } = await withAgent({
        configOptions: [select('mode', ['read-only', 'agent-full-access'])],
        turns: {
          async BUILD(session) {
            await (await exec(session, 'touch a')).finish(STOPPED, 'failed')
            await (await exec(session, 'ls b')).finish('No such file or directory', 'failed')
          },
          async 'Try again'(session) {
            const outside = await exec(session, 'touch a')
            await outside.ask()
            await outside.finish(STOPPED, 'failed')
          },
        },
      })
      expect((await run('BUILD', { permissionMode: 'bypassPermissions' })).state).toBe('completed')
      const { id, leadId, state } = await run('BUILD')
      expect(state).toBe('denied')
      expect(await treeline.inbox()).toMatchObject([
        {
          input: { command: 'touch a' },
          reason: expect.stringMatching(/sandbox stopped it.*Read-only file system$/),
        },
      ])
      expect(outline(await treeline.transcript(id))[2]).toContain(STOPPED)

      await treeline.client.call('agents.retry', { id: leadId })
      await treeline.client.call('inbox.allow', { id: (await nextItem(treeline)).id })
      expect((await treeline.settled(id)).state).toBe('completed')
    },
  )

  test('has a denied lead try again in its own conversation', async () => {
    const { agent, treeline, run } = await withAgent({ turns: { BUILD: build, 'Try again': build } })
    const { id } = await run('BUILD', { permissionMode: 'dontAsk' })
    const { stdout } = await treeline.cli(['inbox'])
    expect(stdout).toContain(`retry ${(await treeline.tree(id))[0]!.id.slice(0, 8)}`)
    expect((await treeline.inbox())[0]!.grants).not.toEqual([])
    expect(stdout).not.toContain('--always')
    await json(treeline, 'retry', id)
    await treeline.client.call('inbox.allow', { id: (await nextItem(treeline)).id })
    expect(await treeline.settled(id)).toMatchObject({ state: 'completed', result: 'Built.', agents: 1 })
    expect(agent.sessions.size).toBe(1)
  })
})

describe('an imported session', { timeout: 120_000 }, () => {
  const SOURCE_ID = '11111111-1111-4111-8111-111111111111'

  async function imported(treeline: TestTreeline) {
    const folder = join(treeline.env.HOME!, '.claude/projects', treeline.project.replace(/[^a-z\d]/gi, '-'))
    const path = join(folder, `${SOURCE_ID}.jsonl`)
    const common = { sessionId: SOURCE_ID, cwd: treeline.project }
    await mkdir(dirname(path), { recursive: true })
    await writeFile(path, jsonl([user('EARLIER'), reply('Tidied.')], common))
    await json(treeline, 'import')
    return path
  }

  test('continues with a key where Claude Code is missing, and says what to install without one', async () => {
    const keyed = await startTreeline({ script: () => say('Onwards.') })
    await imported(keyed)
    expect(await json(keyed, 'continue', SOURCE_ID, 'Next')).toMatchObject({ runtime: 'treeline' })
    const named = await keyed.cli(['continue', SOURCE_ID, 'Next', '--runtime', 'claude-code'])
    expect(named.stderr).toContain('npm install -g')

    const { agent, treeline } = await withAgent()
    await imported(treeline)
    expect((await treeline.cli(['continue', SOURCE_ID, 'Next'])).stderr).toMatch(/API key[^]*npm install -g/)
    await treeline.settled((await json(treeline, 'continue', SOURCE_ID, 'Next', '--runtime', 'scripted')).id)
    expect(agent.prompts()).toEqual([expect.stringMatching(/EARLIER[^]*Tidied[^]*Next/)])
  })

  test('continues in a copy in the real Claude Code, which is paused, and neither listed nor counted twice', async () => {
    let isFirst = true
    const treeline = await startTreeline({
      agents: ['claude-code'],
      key: false,
      script: ({ lastUserText, request }) => {
        if (!request.tools?.length) return say('A title')
        if (!isFirst) return say(lastUserText.includes('go on with the rest') ? 'Went on.' : 'Lost.')
        isFirst = false
        return call('Bash', { command: 'touch began; while [ ! -e never ]; do sleep 0.1; done' })
      },
    })
    const { client, model } = treeline
    const path = await imported(treeline)
    const before = await readFile(path, 'utf8')
    await json(treeline, 'watch', 'on')

    const { id, runtime } = await json(treeline, 'continue', SOURCE_ID, 'Next')
    expect(runtime).toBe('claude-code')
    await client.call('inbox.allow', { id: (await nextItem(treeline)).id })
    await expect.poll(() => existsSync(join(treeline.project, 'began')), { timeout: 60_000 }).toBe(true)
    await json(treeline, 'pause')
    await json(treeline, 'resume')
    const session = await treeline.settled(id)
    expect(session).toMatchObject({ state: 'completed', result: 'Went on.' })
    expect(model.requests.at(-1)!.messages).toContainEqual(
      expect.objectContaining({ role: 'assistant', content: [expect.objectContaining({ text: 'Tidied.' })] }),
    )
    expect(outline(await treeline.transcript(id))).toContain('say: Tidied.')
    expect(await readFile(path, 'utf8')).toBe(before)

    const { total } = await json(treeline, 'usage', '--days', '3000')
    expect(total.costUsd - total.imported.costUsd).toBeCloseTo(session.usage.costUsd!, 6)
    await json(treeline, 'import')
    expect(await client.call('sessions.list', { all: true })).toHaveLength(2)
    await client.call('sessions.delete', { id })
    await json(treeline, 'import')
    expect(await client.call('sessions.list', { all: true })).toHaveLength(1)
    expect((await json(treeline, 'usage', '--days', '3000')).total).toEqual(total)
  })
})
