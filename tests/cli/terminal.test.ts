import { existsSync } from 'node:fs'
import { readFile } from 'node:fs/promises'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { spawnTreeline, startTreeline } from '#testing/vitest'
import { call, say, type Step } from '../../electron/demo/script'
import { never, question, startOnTerminal, touch } from '#testing/cli'

const repeat: Step = ({ lastUserText }) => say(`Heard: ${lastUserText}`)

test('text shows while it streams, and only once', async () => {
  const { promise: hold, resolve: release } = Promise.withResolvers<void>()
  const treeline = await startTreeline({ scenes: { Talk: [{ text: 'Thinking it over.', hold }] } })
  const terminal = startOnTerminal(treeline, ['run', 'Talk to me'])
  await expect.poll(terminal.output).toContain('Thinking it over.')
  release()
  expect((await terminal.child).exitCode).toBe(0)
  expect(terminal.output().match(/Thinking it over/g)).toHaveLength(1)
})

test('--timeout ends the stream, and leaves the session at work', async () => {
  const treeline = await startTreeline({ scenes: { Talk: [{ text: 'Hm.', hold: never }] } })
  const terminal = startOnTerminal(treeline, ['run', '--timeout', '0.1', 'Talk to me'])
  expect((await terminal.child).exitCode).toBe(124)
  expect(await treeline.client.call('sessions.list', {})).toMatchObject([{ running: true }])
})

test("a subagent's edit is asked with its diff, and y allows it", async () => {
  const treeline = await startTreeline({
    scenes: {
      Lead: [
        call('Agent', { subagent_type: 'general-purpose', description: 'Take notes', prompt: 'Scribe' }),
      ],
      Scribe: [() => call('Write', { file_path: join(treeline.project, 'notes.txt'), content: 'a note\n' })],
    },
  })
  const terminal = startOnTerminal(treeline, ['run', 'Lead the work'])
  await expect.poll(terminal.output).toContain('Allow? ')
  expect(terminal.output()).toMatch(/Permission needed: Write.*Take notes.*notes\.txt.*\+a note/s)

  terminal.type('\n')
  await expect.poll(() => terminal.output().match(/Allow\? /g)).toHaveLength(2)
  terminal.type('Y\n')
  expect((await terminal.child).exitCode).toBe(0)
  expect(await readFile(join(treeline.project, 'notes.txt'), 'utf8')).toBe('a note\n')
})

test('n refuses with a note, after the command was shown in full', async () => {
  const command = `touch mark ${'long-name '.repeat(40)}last-name`
  const treeline = await startTreeline({ scenes: { Mark: [call('Bash', { command }), repeat] } })
  const terminal = startOnTerminal(treeline, ['run', 'Mark it'])
  await expect.poll(terminal.output).toContain('Allow? ')
  expect(terminal.output()).toContain(command)
  terminal.type('n use a tag\n')
  await terminal.child
  expect(terminal.output()).toMatch(/Heard: .*use a tag/s)
  expect(existsSync(join(treeline.project, 'mark'))).toBe(false)
})

test("s allows calls like it for the rest of the session, and a question is answered by an option's number", async () => {
  const treeline = await startTreeline({ scenes: { Mark: [touch, touch, question, repeat] } })
  const terminal = startOnTerminal(treeline, ['run', 'Mark it twice'])
  await expect.poll(terminal.output).toContain('Allow? ')
  terminal.type('s\n')
  await expect.poll(terminal.output).toContain('your own answer: ')
  terminal.type('2\n')
  expect((await terminal.child).exitCode).toBe(0)
  expect(terminal.output()).toMatch(/Heard: .*PostgreSQL/s)
})

test('a prompt that is settled elsewhere is withdrawn', async () => {
  const treeline = await startTreeline({ scenes: { Mark: [touch] } })
  const terminal = startOnTerminal(treeline, ['run', 'Mark it'])
  await expect.poll(terminal.output).toContain('Allow? ')
  await treeline.client.call('inbox.allow', { id: (await treeline.inbox())[0]!.id })
  expect((await terminal.child).exitCode).toBe(0)
  expect(terminal.output()).toContain('Settled elsewhere.')
})

test.each([
  { key: 'Ctrl+C', code: '\x03', exitCode: 130, advice: 'treeline stop ' },
  { key: 'Ctrl+D', code: '\x04', exitCode: 3, advice: 'treeline allow ' },
])('$key leaves the prompt waiting, and says how to go on', async ({ code, exitCode, advice }) => {
  const treeline = await startTreeline({ scenes: { Mark: [touch] } })
  const terminal = startOnTerminal(treeline, ['run', 'Mark it'])
  await expect.poll(terminal.output).toContain('Allow? ')
  terminal.type(code)
  expect((await terminal.child).exitCode).toBe(exitCode)
  expect(terminal.output()).toContain(advice)
  expect(await treeline.inbox()).toMatchObject([{ kind: 'permission', status: 'open' }])
})

test('an answer typed before a prompt is shown does not allow it', async () => {
  const { promise: hold, resolve: release } = Promise.withResolvers<void>()
  const treeline = await startTreeline({
    scenes: { Mark: [touch, { ...call('Bash', { command: 'touch unseen' }), text: 'One more.', hold }] },
  })
  const terminal = startOnTerminal(treeline, ['run', 'Mark it'])
  await expect.poll(terminal.output).toContain('Allow? ')
  terminal.type('y\n')
  await expect.poll(terminal.output).toContain('One more.')
  terminal.type('y\nyes\n')
  await expect.poll(terminal.output).toContain('yes')
  release()
  await expect.poll(terminal.output).toMatch(/touch unseen.*Allow\? /s)
  terminal.type('n\n')
  await terminal.child
  expect(existsSync(join(treeline.project, 'unseen'))).toBe(false)
})

test('a session that is left without a key says how to go on, and waits at the terminal for it', async () => {
  const treeline = await spawnTreeline({ scenes: { Talk: [{ text: 'Thinking it over.', hold: never }] } })
  const keyless = { ...treeline, env: { ...treeline.env, ANTHROPIC_API_KEY: '' } }
  const terminal = startOnTerminal(keyless, ['run', 'Talk to me'])
  await expect.poll(terminal.output).toContain('Thinking it over.')
  await treeline.stop({ kill: true })
  await expect.poll(terminal.output).toMatch(/Needs an API key.*Save a key.*y: resume.*Allow\? /s)
  terminal.type('n\n')
  expect((await terminal.child).exitCode).toBe(1)
})

test('a pause and a rate limit are told, so that run does not seem to hang', async () => {
  const treeline = await startTreeline({ scenes: { Talk: [{ error: { status: 429, retryAfter: 3600 } }] } })
  await treeline.cli(['pause'])
  const terminal = startOnTerminal(treeline, ['run', 'Talk to me'])
  await expect.poll(terminal.output).toContain('Paused with all sessions')
  expect((await treeline.cli(['status'])).stdout).toMatch(/^Paused .*treeline resume$/m)
  await treeline.cli(['resume'])
  await expect.poll(terminal.output).toMatch(/Rate limited, trying again at \d\d:\d\d:\d\d/)
})
