import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { shortId } from '#shared/ids'
import { heard } from '#testing/probes'
import { startTreeline } from '#testing/vitest'
import { call, say } from '../../electron/demo/script'
import { never, json, question, touch } from '#testing/cli'

const delegate = (prompt: string, more = {}) =>
  call('Agent', { subagent_type: 'general-purpose', description: prompt, prompt, ...more })

describe('a denied background agent', () => {
  async function startDenied() {
    const treeline = await startTreeline({
      scenes: { Lead: [delegate('Marker', { run_in_background: true })], Marker: [touch] },
    })
    const { exitCode, stdout, stderr } = await treeline.cli(['run', '--json', 'Lead the work'])
    expect(exitCode).toBe(3)
    const [denial] = await json(treeline, 'inbox')
    expect(denial).toMatchObject({ kind: 'denial', tool: 'Bash', input: { command: 'touch mark' } })
    const isMarked = () => existsSync(join(treeline.project, 'mark'))
    return { treeline, session: JSON.parse(stdout), denial, stderr, isMarked }
  }

  test('is retried in the foreground, where its prompt can be allowed', async () => {
    const { treeline, session, denial, stderr, isMarked } = await startDenied()
    expect(session.state).toBe('denied')
    const retry = await json(treeline, ...(/treeline (retry \w+)/.exec(stderr)?.[1]?.split(' ') ?? []))
    expect(retry).toMatchObject({ retryOf: denial.agentId, background: false, depth: 1 })

    expect((await treeline.cli(['wait', session.id])).exitCode).toBe(3)
    const [prompt] = await json(treeline, 'inbox')
    expect(prompt).toMatchObject({ kind: 'permission', agentId: retry.id })
    await treeline.cli(['allow', prompt.id])
    expect((await treeline.cli(['wait', session.id])).exitCode).toBe(0)
    expect(isMarked()).toBe(true)

    const { stdout } = await treeline.cli(['tree', session.id])
    expect(stdout).toMatch(/├─ general-purpose: Marker · background · 1 denial/)
    expect(stdout).toContain(`└─ general-purpose: Marker · retry of ${denial.agentId.slice(0, 8)}`)
  })

  test('is dismissed with deny, and reads the note', async () => {
    const { treeline, session, denial, isMarked } = await startDenied()
    expect(await json(treeline, 'deny', denial.id, '--note', 'Use pnpm')).toMatchObject({
      status: 'dismissed',
    })
    expect(await treeline.settled(session.id)).toMatchObject({ state: 'completed' })
    expect(heard(treeline, 'Marker')).toContain('Use pnpm')
    expect((await treeline.cli(['inbox'])).stdout).toBe('Nothing waits for you.\n')
    expect(isMarked()).toBe(false)
  })
})

test('allow --session spares the same prompt next time', async () => {
  const treeline = await startTreeline({ scenes: { Mark: [touch, touch] } })
  const { id } = await treeline.run('Mark twice')
  await treeline.cli(['allow', '--session', (await treeline.inbox())[0]!.id])
  expect((await treeline.settled(id)).state).toBe('completed')
})

test('deny --note tells the agent why, and an item is settled only once', async () => {
  const treeline = await startTreeline({ scenes: { Mark: [touch, ({ lastUserText }) => say(lastUserText)] } })
  const { id } = await treeline.run('Mark it')
  const [item] = await treeline.inbox()
  await treeline.cli(['deny', item!.id, '--note', 'Use a tag instead'])
  expect((await treeline.settled(id)).result).toContain('Use a tag instead')

  const again = await treeline.cli(['allow', item!.id, '--json'])
  expect(again.exitCode).toBe(1)
  expect(JSON.parse(again.stdout).error.code).toBe('conflict')
})

test('answer replies to a question that inbox shows', async () => {
  const treeline = await startTreeline({
    scenes: { Pick: [question, ({ lastUserText }) => say(lastUserText)] },
  })
  const { id } = await treeline.run('Pick a database')
  const { stdout } = await treeline.cli(['inbox'])
  expect(stdout).toMatch(/Which one\?\n +1\. SQLite +One file\n +2\. PostgreSQL/)

  const item = /treeline answer (\w+)/.exec(stdout)![1]!
  expect((await treeline.cli(['answer', item, 'use', 'files'])).stderr).toMatch(
    /2 answers to 1 question\..*quotes/,
  )
  await treeline.cli(['answer', item, 'Neither, use files'])
  expect((await treeline.settled(id)).result).toContain('Neither, use files')
})

test('send resumes a session, and a wait that follows sees the new work', async () => {
  const treeline = await startTreeline({ scenes: { Count: [say('One.'), say('Two.')] } })
  const { id } = await treeline.run('Count')
  await treeline.cli(['send', id.slice(0, 8), '--', '- go on'])
  expect(await json(treeline, 'wait', id)).toMatchObject([{ result: 'Two.' }])
})

test('interrupt leaves a background subagent, stop ends the whole tree, and wait then exits with 1', async () => {
  const treeline = await startTreeline({
    scenes: { Lead: [delegate('Slow', { run_in_background: true })], Slow: [{ hold: never }] },
  })
  const id = (await treeline.cli(['run', '--bg', 'Lead the work'])).stdout.trim()
  await expect.poll(() => treeline.tree(id)).toMatchObject([{ state: 'waiting' }, {}])
  expect((await treeline.cli(['interrupt', id])).stdout).toMatch(/^Still waiting: .*\n.*treeline stop/)
  await treeline.cli(['stop', id])
  expect((await treeline.cli(['wait', id])).exitCode).toBe(1)
  expect(await json(treeline, 'tree', id)).toMatchObject([
    { kind: 'lead', depth: 0, state: 'stopped' },
    { kind: 'subagent', depth: 1, state: 'stopped' },
  ])
})

test('interrupt ends the turn in progress', async () => {
  const treeline = await startTreeline({ scenes: { Slow: [{ hold: never }] } })
  const { id } = await treeline.start('Slow work')
  await expect.poll(() => treeline.model.requests).toHaveLength(1)
  expect((await treeline.cli(['interrupt', id])).stdout).toMatch(/^Interrupted /)
  expect((await treeline.settled(id)).running).toBe(false)
})

test('stop and interrupt say that a session had already ended', async () => {
  const treeline = await startTreeline()
  const { id } = await treeline.run('Hello')
  for (const command of ['stop', 'interrupt'])
    expect(await treeline.cli([command, id]), command).toMatchObject({
      exitCode: 0,
      stdout: expect.stringMatching(/^Already ended: /),
    })
})

test('an id of the wrong kind leads to the right one', async () => {
  const treeline = await startTreeline({ scenes: { Mark: [touch] } })
  const { id } = await treeline.run('Mark it')
  const [item] = await treeline.inbox()
  expect((await treeline.cli(['retry', item!.id])).stderr).toContain(
    `from the agent ${shortId(item!.agentId)}`,
  )
  expect((await treeline.cli(['allow', id])).stderr).toContain(`waits on ${shortId(item!.id)}`)
})

test('ls names the project of a session in a worktree', async () => {
  const treeline = await startTreeline()
  await treeline.run('Hello', { worktree: true })
  expect((await treeline.cli(['ls'])).stdout).toMatch(/ project +Hello/)
})

describe("inside an agent's shell", () => {
  test('an agent cannot settle prompts or read the token', async () => {
    const treeline = await startTreeline({ scenes: { Mark: [touch] } })
    const { id } = await treeline.run('Mark it')
    const [item] = await treeline.inbox()
    const env = { TREELINE_AGENT_ID: item!.agentId }

    for (const args of [
      ...[[], ['--browser'], ['--demo'], ['run', 'Hi'], ['trust'], ['shutdown'], ['send', id, 'Hi']],
      ...[
        ['allow', item!.id],
        ['deny', item!.id],
        ['answer', item!.id, 'Yes'],
      ],
      ...[
        ['stop', id],
        ['interrupt', id],
        ['retry', id],
      ],
    ]) {
      expect({ args, ...(await treeline.cli(args, { env })) }).toEqual({
        args,
        exitCode: 1,
        stdout: '',
        stderr: expect.stringContaining("agent's shell"),
      })
    }
    expect(await treeline.inbox()).toEqual([item])

    const token = new URL(treeline.url).searchParams.get('token')!
    for (const args of [['status'], ['status', '--json'], ['ls'], ['inbox']]) {
      const { exitCode, stdout } = await treeline.cli(args, { env })
      expect(exitCode).toBe(0)
      expect(stdout).not.toContain(token)
    }
    expect((await treeline.cli(['status'])).stdout).toContain(token)
  })
})
