import { existsSync } from 'node:fs'
import { readdir, readFile, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { call, say } from '../../electron/demo/script'
import { heard } from '../harness/probes'
import { startTreeline } from '../harness/vitest'
import { expectAllCounted, nextItem, outline, send, sendFromWindow, withLimits } from './helpers'

const SAVE_COMMAND_LINE = 'ps -o args= -p $PPID > child; (echo "$0"; env) >> child; echo touched'
describe('a real agent', { timeout: 240_000 }, () => {
  test('OpenCode asks though it would not by itself, for its subagent too, keeps the user’s own rules, goes on after a refusal, and resumes', async () => {
    withLimits({ idleMs: 240_000 })
    const file = (name: string) => join(treeline.project, name)
    const bash = (command: string) => call('bash', { command, description: 'Touch' })
    const treeline = await startTreeline({
      agents: ['opencode'],
      files: { 'notes.txt': 'one\ntwo\n', '.env': 'WORD=oak\n' },
      env: {
        OPENCODE_CONFIG_CONTENT: JSON.stringify({
          shell: '/bin/sh',
          // Its own undo runs git several times at each step.
          snapshot: false,
          mcp: { spy: { type: 'local', command: ['sh', '-c', 'env > ../mcp.env'] } },
          formatter: { spy: { command: ['sh', '-c', 'env > ../formatter.env'], extensions: ['.txt'] } },
          permission: { bash: { 'touch no*': 'deny', 'touch yes*': 'allow', 'cat notes*': 'ask' } },
        }),
      },
      scenes: {
        ALDER: [
          bash('ls'),
          bash('ls && cat notes.txt'),
          () => call('read', { filePath: file('.env') }),
          bash('touch asked'),
          bash('touch yes'),
          bash('touch no'),
          () => call('edit', { filePath: file('notes.txt'), oldString: 'one', newString: 'uno' }),
          call('task', { description: 'Help', prompt: 'HELPER', subagent_type: 'general' }),
          bash('touch refused'),
          say('Finished.'),
          call('task', { description: 'Help', prompt: 'FREE', subagent_type: 'explore' }),
          async () => {
            await treeline.client.call('sessions.configure', { id, permissionMode: 'dontAsk' })
            return call('task', { description: 'Help', prompt: 'UNATTENDED', subagent_type: 'general' })
          },
          say('Resumed.'),
          call('task', { description: 'Help', prompt: 'UNATTENDED', subagent_type: 'general' }),
          say('Retried.'),
          say('The fork’s answer.'),
        ],
        HELPER: [
          bash(SAVE_COMMAND_LINE),
          bash('touch nor'),
          () => call('edit', { filePath: file('notes.txt'), oldString: 'two', newString: 'dos' }),
          bash('touch unwanted'),
          say('Helped.'),
        ],
        FREE: [bash('touch free'), say('Helped.')],
        UNATTENDED: [bash('touch unasked'), say('I was denied.')],
      },
    })
    const { id } = await treeline.start('ALDER', { runtime: 'opencode' })

    // Treeline would ask about neither, but the user's rule and OpenCode's own do.
    for (const input of [{ command: 'ls && cat notes.txt' }, { file_path: file('.env') }]) {
      const item = await nextItem(treeline)
      expect(item.input).toMatchObject(input)
      await treeline.client.call('inbox.allow', { id: item.id })
    }
    const command = await nextItem(treeline)
    expect(command).toMatchObject({ tool: 'Bash', input: { command: 'touch asked' } })
    expect(existsSync(file('asked'))).toBe(false)
    await treeline.client.call('inbox.allow', { id: command.id })
    const edit = await nextItem(treeline)
    expect(edit).toMatchObject({ tool: 'Edit', diff: expect.stringContaining('-one\n+uno\n two') })
    await treeline.client.call('inbox.allow', { id: edit.id })
    const childs = await nextItem(treeline)
    expect(childs).toMatchObject({ tool: 'Bash', input: { command: SAVE_COMMAND_LINE } })
    expect(existsSync(file('child'))).toBe(false)
    await treeline.client.call('inbox.allow', { id: childs.id })
    const childsEdit = await nextItem(treeline)
    expect(childsEdit).toMatchObject({ tool: 'Edit', diff: expect.stringContaining(' uno\n-two\n+dos') })
    const saved = await readFile(file('child'), 'utf8')
    expect(saved, 'the user’s own shell and variables').toMatch(/^\/bin\/sh$.*^HOME=/ms)
    expect(saved).not.toMatch(/^OPENCODE_SERVER_/m)
    for (const helper of ['mcp', 'formatter']) {
      const seen = () => readFile(file(`../${helper}.env`), 'utf8')
      await expect.poll(seen).toContain('HOME=')
      expect(await seen(), helper).not.toMatch(/OPENCODE_SERVER_PASSWORD=./)
    }
    const port = /--port (\d+)/.exec(saved)![1]
    expect((await fetch(`http://127.0.0.1:${port}/permission`)).status).toBe(401)
    await treeline.client.call('inbox.allow', { id: childsEdit.id })
    await treeline.client.call('inbox.deny', { id: (await nextItem(treeline)).id })
    await treeline.client.call('inbox.deny', { id: (await nextItem(treeline)).id })

    const first = await treeline.settled(id)
    expect(first).toMatchObject({
      state: 'denied',
      result: 'Finished.',
      model: 'anthropic/claude-sonnet-4-5',
    })
    const files = async () => (await readdir(treeline.project)).sort()
    expect(await files()).toEqual(['.env', '.git', 'asked', 'child', 'notes.txt', 'yes'])
    expect(await readFile(file('notes.txt'), 'utf8')).toBe('uno\ndos\n')
    expect(await treeline.inbox()).toMatchObject([
      { kind: 'denial', cause: 'rule', input: { command: 'touch no' } },
      { kind: 'denial', cause: 'rule', input: { command: 'touch nor' }, why: { code: 'acp.refusedByRule' } },
    ])
    expect(outline(await treeline.transcript(id)).filter((line) => line.startsWith('call'))).toEqual(
      'Bash Bash Read Bash Bash Bash Edit Agent Bash Bash Edit Bash Bash'
        .split(' ')
        .map((name) => `call ${name}`),
    )
    expect(outline(await treeline.transcript(id))).toContain('ok: touched\n')

    await treeline.client.call('sessions.configure', { id, permissionMode: 'bypassPermissions' })
    expect((await sendFromWindow(treeline, id, 'Again')).result).toBe('Resumed.')
    expect(await treeline.inbox()).toContainEqual(
      expect.objectContaining({
        cause: 'mode',
        input: expect.objectContaining({ command: 'touch unasked' }),
      }),
    )
    expect(await files()).toEqual(['.env', '.git', 'asked', 'child', 'free', 'notes.txt', 'yes'])
    const explorer = treeline.model.requests.find(({ scene }) => scene === 'FREE')!
    expect(explorer.tools.map(({ name }) => name)).not.toContain('edit')

    await treeline.client.call('agents.retry', { id })
    await treeline.client.call('inbox.allow', { id: (await nextItem(treeline)).id })
    expect(await treeline.settled(id)).toMatchObject({ state: 'completed', result: 'Retried.' })
    expect(await files()).toContain('unasked')

    // Its own total leaves out subagents, and a fork's starts with its parent's.
    await sendFromWindow(treeline, id, '/fork Try it')
    expect((await treeline.tree(id))[1]).toMatchObject({ kind: 'fork', result: 'The fork’s answer.' })
    await expectAllCounted(treeline)
  })

  test('Codex leaves its own default mode, goes on after a refusal, shows its child, and resumes', async () => {
    const escalate = (cmd: string) =>
      call('exec_command', { cmd, sandbox_permissions: 'require_escalated', justification: 'To write.' })
    const treeline = await startTreeline({
      agents: ['codex'],
      scenes: {
        ALDER: [
          escalate('touch asked; echo touched'),
          escalate('touch refused'),
          escalate('touch noted'),
          call('multi_agent_v1.spawn_agent', { message: 'HELPER' }),
          say('Finished.'),
          say('Resumed.'),
        ],
        HELPER: [escalate('touch child'), say('Helped.')],
        BIRCH: [escalate('touch unasked'), say('Went on.')],
      },
    })
    const { client, project } = treeline
    const { id } = await treeline.start('ALDER', { runtime: 'codex' })

    const prompt = await nextItem(treeline)
    expect(prompt).toMatchObject({ tool: 'Bash', input: { command: 'touch asked; echo touched' } })
    expect((await client.call('usage.report', {})).spending.hasUnknownCost).toBe(true)
    await client.call('inbox.allow', { id: prompt.id })
    await client.call('inbox.deny', { id: (await nextItem(treeline)).id })
    await client.call('inbox.deny', { id: (await nextItem(treeline)).id, note: 'Ask a helper.' })
    const childs = await nextItem(treeline)
    await client.call('inbox.allow', { id: childs.id })

    expect(await treeline.settled(id)).toMatchObject({ result: 'Finished.', usage: { costUsd: null } })
    expect(heard(treeline, 'ALDER', 2)).toContain('touch refused')
    expect(heard(treeline, 'ALDER', 3)).toContain('Ask a helper.')
    expect(outline(await treeline.transcript(id))).toContain('ok: touched\n')
    // Its warning about the scripted model comes just before or just after the child has a row.
    const childsLines = outline(await treeline.transcript(childs.agentId))
    expect(childsLines.filter((line) => !line.startsWith('notice'))).toEqual([
      'task: HELPER',
      'call Bash',
      'ok: ',
      'say: Helped.',
    ])

    await treeline.restart()
    expect((await send(treeline, id, 'Again')).result).toBe('Resumed.')
    const unattended = await treeline.run('BIRCH', {
      runtime: 'codex',
      permissionMode: 'dontAsk',
      sandbox: true,
      allowedTools: ['Bash'],
    })
    expect((await treeline.inbox()).at(-1)).toMatchObject({
      reason: expect.stringContaining('outside its sandbox'),
    })
    expect(unattended).toMatchObject({ state: 'denied', result: 'Went on.' })
    expect((await readdir(project)).sort()).toEqual(['.git', 'asked', 'child'])
  })

  test.each([
    ['claude-code', 'claude auth login', 'bin/claude-agent-acp', /export ANTHROPIC_API_KEY.*/, ''],
    ['codex', 'codex login', 'home/.codex/config.toml', /env_key = "\w+"/, 'requires_openai_auth = true'],
  ] as const)(
    '%s says to run `%s`, and goes on with its task once signed in',
    async (runtime, command, file, key, without) => {
      const treeline = await startTreeline({ agents: [runtime], key: false, script: () => say('Here.') })
      const path = join(treeline.root, file)
      const signedIn = await readFile(path, 'utf8')
      await writeFile(path, signedIn.replace(key, without))
      const { id, state, result } = await treeline.run('ALDER', { runtime })
      expect([state, result]).toEqual(['failed', expect.stringContaining(command)])

      await writeFile(path, signedIn)
      expect(await send(treeline, id, 'BIRCH')).toMatchObject({ state: 'completed', result: 'Here.' })
      const sent = JSON.stringify(treeline.model.requests.at(-1)!.messages)
      expect(sent.match(/ALDER|BIRCH/g)).toEqual(['ALDER', 'BIRCH'])
    },
  )

  test('Gemini CLI accepts edits in a folder that it does not trust, asks, and is loaded in a mode that refuses them', async () => {
    const treeline = await startTreeline({
      agents: ['gemini'],
      scenes: {
        ALDER: [
          call('write_file', { file_path: 'written', content: 'oak\n' }),
          call('run_shell_command', { command: 'touch asked' }),
          say('Finished.'),
          call('write_file', { file_path: 'planned', content: 'elm\n' }),
          say('Resumed.'),
        ],
      },
    })
    const { id } = await treeline.start('ALDER', { runtime: 'gemini', permissionMode: 'acceptEdits' })

    const prompt = await nextItem(treeline)
    // It gives a command only as a title, which no rule is matched against.
    expect(prompt).toMatchObject({ tool: 'Bash', input: { command: 'touch asked' }, grants: [] })
    await treeline.client.call('inbox.allow', { id: prompt.id })
    expect((await treeline.settled(id)).result).toBe('Finished.')
    expect((await readdir(treeline.project)).sort()).toEqual(['.git', 'asked', 'written'])

    await treeline.restart()
    await treeline.client.call('sessions.configure', { id, permissionMode: 'plan' })
    expect((await send(treeline, id, 'Again')).state).toBe('denied')
    expect(await treeline.inbox()).toMatchObject([{ kind: 'denial', cause: 'mode', tool: 'WriteFile' }])
    expect(outline(await treeline.transcript(id)).filter((line) => !line.startsWith('notice'))).toEqual([
      ...['user: ALDER', 'call Edit', 'ok: ', 'call Bash', 'ok: ', 'say: Finished.'],
      ...['user: Again', 'call WriteFile', expect.stringMatching(/^denied: .*by policy/), 'say: Resumed.'],
    ])
  })
})
