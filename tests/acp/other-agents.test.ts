import { existsSync } from 'node:fs'
import { readdir, readFile } from 'node:fs/promises'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { call, say } from '../../electron/demo/script'
import { heard } from '../harness/probes'
import { startTreeline } from '../harness/vitest'
import { nextItem, outline, send } from './helpers'

describe('a real agent', { timeout: 120_000 }, () => {
  test('OpenCode asks though it would not by itself, keeps the user’s own rules, goes on after a refusal, and resumes', async () => {
    const file = (name: string) => join(treeline.project, name)
    const bash = (command: string) => call('bash', { command, description: 'Touch' })
    const treeline = await startTreeline({
      agents: ['opencode'],
      files: { 'notes.txt': 'one\ntwo\n' },
      env: {
        OPENCODE_CONFIG_CONTENT: JSON.stringify({
          permission: { bash: { 'touch no*': 'deny', 'touch yes*': 'allow' } },
        }),
      },
      scenes: {
        ALDER: [
          bash('touch asked'),
          bash('touch yes'),
          bash('touch no'),
          () => call('edit', { filePath: file('notes.txt'), oldString: 'one', newString: 'uno' }),
          call('task', { description: 'Help', prompt: 'HELPER', subagent_type: 'general' }),
          bash('touch refused'),
          say('Finished.'),
          say('Resumed.'),
        ],
        HELPER: [bash('touch unasked'), say('I was denied.')],
      },
    })
    const { id } = await treeline.start('ALDER', { runtime: 'opencode' })

    const command = await nextItem(treeline)
    expect(command).toMatchObject({ tool: 'Bash', input: { command: 'touch asked' } })
    expect(existsSync(file('asked'))).toBe(false)
    await treeline.client.call('inbox.allow', { id: command.id })
    const edit = await nextItem(treeline)
    expect(edit).toMatchObject({ tool: 'Edit', diff: expect.stringContaining('-one\n+uno\n two') })
    await treeline.client.call('inbox.allow', { id: edit.id })
    await treeline.client.call('inbox.deny', { id: (await nextItem(treeline)).id })

    const first = await treeline.settled(id)
    expect(first).toMatchObject({
      state: 'denied',
      result: 'Finished.',
      model: 'anthropic/claude-sonnet-4-5',
    })
    expect(['asked', 'yes', 'no', 'unasked', 'refused'].filter((name) => existsSync(file(name)))).toEqual([
      'asked',
      'yes',
    ])
    expect(await readFile(file('notes.txt'), 'utf8')).toBe('uno\ntwo\n')
    expect(await treeline.inbox()).toMatchObject([
      { kind: 'denial', cause: 'rule', input: { command: 'touch no' } },
    ])
    expect(outline(await treeline.transcript(id)).filter((line) => line.startsWith('call'))).toEqual(
      ['Bash', 'Bash', 'Bash', 'Edit', 'Agent', 'Bash'].map((name) => `call ${name}`),
    )

    const second = await send(treeline, id, 'Again')
    expect(second.result).toBe('Resumed.')
    expect(second.usage.costUsd! - first.usage.costUsd!).toBeCloseTo(first.usage.costUsd! / 7, 2)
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
    await client.call('inbox.allow', { id: prompt.id })
    await client.call('inbox.deny', { id: (await nextItem(treeline)).id })
    await client.call('inbox.deny', { id: (await nextItem(treeline)).id, note: 'Ask a helper.' })
    const childs = await nextItem(treeline)
    await client.call('inbox.allow', { id: childs.id })

    expect(await treeline.settled(id)).toMatchObject({ result: 'Finished.', usage: { costUsd: null } })
    expect(heard(treeline, 'ALDER', 2)).toContain('touch refused')
    expect(heard(treeline, 'ALDER', 3)).toContain('Ask a helper.')
    expect(outline(await treeline.transcript(id))).toContain('ok: touched\n')
    expect(outline(await treeline.transcript(childs.agentId))).toEqual([
      'task: HELPER',
      'call Bash',
      'ok: ',
      'say: Helped.',
    ])

    await treeline.restart()
    expect((await send(treeline, id, 'Again')).result).toBe('Resumed.')
    const unattended = await treeline.run('BIRCH', { runtime: 'codex', permissionMode: 'dontAsk' })
    expect(unattended).toMatchObject({ state: 'denied', result: 'Went on.' })
    expect((await readdir(project)).sort()).toEqual(['.git', 'asked', 'child'])
  })

  test('Gemini CLI accepts edits in a folder that it does not trust, asks, and is loaded in another mode', async () => {
    const treeline = await startTreeline({
      agents: ['gemini'],
      scenes: {
        ALDER: [
          call('write_file', { file_path: 'written', content: 'oak\n' }),
          call('run_shell_command', { command: 'touch asked' }),
          say('Finished.'),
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
    await send(treeline, id, 'Again')
    expect(outline(await treeline.transcript(id)).filter((line) => !line.startsWith('notice'))).toEqual([
      ...['user: ALDER', 'call Edit', 'ok: ', 'call Bash', 'ok: ', 'say: Finished.'],
      ...['user: Again', 'say: Resumed.'],
    ])
  })
})
