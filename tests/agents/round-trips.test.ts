import { rmSync } from 'node:fs'
import { join } from 'node:path'
import { MessagePort } from 'node:worker_threads'
import { expect, onTestFinished, test, vi } from 'vitest'
import { fileIn, heard, held, nextItem, requestsOf, resultsOf } from '#testing/probes'
import { startTreeline } from '#testing/vitest'
import { SCRIPTED_KEY } from '../../electron/demo/sandbox'
import { call, calls, say, type Reply } from '../../electron/demo/script'

const bypass = { permissionMode: 'bypassPermissions' } as const
const write = (file_path: string, content = 'oak') => call('Write', { file_path, content })

test('an ordinary turn takes two round trips, and one more for each read beside the first', async () => {
  const posts = vi.spyOn(MessagePort.prototype, 'postMessage')
  // A call that a slow machine keeps waiting is judged again.
  const clock = vi.spyOn(Date, 'now').mockReturnValue(Date.now())
  onTestFinished(() => [posts, clock].forEach((spy) => spy.mockRestore()))
  const turns: string[][] = []
  const counted = (reply: Reply) => () => {
    // Of birpc's messages, those with a method and an id expect an answer.
    turns.push(posts.mock.calls.flatMap(([sent]) => (sent?.m && sent.i ? [sent.m] : [])))
    posts.mockClear()
    return reply
  }
  const read = { file_path: 'notes.txt' }
  const treeline = await startTreeline({
    files: { 'notes.txt': 'oak' },
    scenes: {
      GO: [
        { ...call('Read', read), text: 'Some words that take a while to stream.', pace: 15 },
        call('Edit', { ...read, old_string: 'oak', new_string: 'ash' }),
        call('Bash', { command: 'touch made.txt' }),
        calls(['Read', read], ['Glob', { pattern: '*.txt' }]),
        say('Done.'),
      ].map(counted),
    },
  })
  const { id } = await treeline.run('GO', bypass)

  expect((await resultsOf(treeline, id)).map(([status]) => status)).toEqual(Array(5).fill('ok'))
  const two = ['commitReply', 'commitResult']
  expect(turns.slice(1)).toEqual([two, two, two, ['commitReply', 'finishCall', 'commitResult']])
})

test('a mode that changes while the model answers holds for the call in that reply', async () => {
  const reply = held(write('new.txt'))
  const treeline = await startTreeline({ scenes: { GO: [reply.step] } })
  const { id } = await treeline.start('GO', bypass)
  await reply.reached
  await treeline.client.call('sessions.configure', { id, permissionMode: 'default' })
  reply.open()

  expect(await nextItem(treeline, 'permission')).toMatchObject({ tool: 'Write' })
  expect(fileIn(treeline, 'new.txt')).toBeUndefined()
})

test('a call with a secret in it runs as it was stored', async () => {
  const treeline = await startTreeline({ scenes: { GO: [write('new.txt', SCRIPTED_KEY)] } })
  await treeline.run('GO', bypass)
  expect(fileIn(treeline, 'new.txt')).toBe('[API key withheld]')
  expect(heard(treeline, 'GO')).toContain('new.txt')
})

test('a ticket that comes with a result and is not used frees its slot', async () => {
  const treeline = await startTreeline({
    settings: { maxConcurrentRequests: 1 },
    scenes: { GO: [call('EnterPlanMode', {}), say('Planned.')] },
  })
  expect((await treeline.run('GO', bypass)).result).toBe('Planned.')
  expect(requestsOf(treeline, 'GO')).toHaveLength(2)
})

test('a call whose checkpoint cannot be read fails by itself, and the agent goes on', async () => {
  const reply = held(write('dist/new.txt'))
  const treeline = await startTreeline({
    files: { '.gitignore': 'dist\n', 'dist/old.txt': 'ash' },
    scenes: { GO: [call('Glob', { pattern: '*' }), reply.step, say('Went on.')] },
  })
  const { id } = await treeline.start('GO', bypass)
  await reply.reached
  rmSync(join(treeline.dataFolder, 'checkpoints'), { recursive: true })
  reply.open()
  expect((await treeline.settled(id)).result).toBe('Went on.')
  expect((await resultsOf(treeline, id)).map(([status]) => status)).toEqual(['ok', 'error'])
  expect(fileIn(treeline, 'dist/new.txt')).toBeUndefined()
})
