import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import {
  agentFile,
  agentNamed,
  fileIn,
  forever,
  held,
  pidIn,
  resultsOf,
  spawn,
  statesOf,
  systemOf,
} from '#testing/probes'
import type { TestTreeline } from '#testing/treeline'
import { startTreeline } from '#testing/vitest'
import { bash, bypass } from '#testing/worktrees'
import { attempts, call, calls, say } from '../../electron/demo/script'
import { isAlive } from '../../electron/platform/processes/process-table'
import { checkpointsOf, rewind, send } from './helpers'

const IN_BACKGROUND = { run_in_background: true }

/** Which of the test's capitalised words the model was last sent. */
function wordsSent({ model }: TestTreeline): string {
  return JSON.stringify(model.requests.at(-1)!.messages)
    .match(/\b(FIRST|SECOND|THIRD|FOURTH|FIFTH)\b/g)!
    .join()
}

test('the model forgets abandoned turns and the files that it read in them, across a compaction and an undo', async () => {
  const edit = call('Edit', { file_path: 'a.txt', old_string: 'a', new_string: 'b' })
  const treeline = await startTreeline({
    files: { 'a.txt': 'a' },
    scenes: {
      FIRST: [{ thinking: 'Hm.', text: 'One.' }, attempts(call('Read', { file_path: 'a.txt' }), edit)],
    },
  })
  const { id } = await treeline.run('FIRST', bypass)
  await send(treeline, id, 'SECOND')
  const { usage } = await send(treeline, id, '/compact')
  const checkpoints = await checkpointsOf(treeline, id)
  expect(checkpoints.map(({ label }) => label)).toEqual(['FIRST', 'SECOND'])

  const { undo } = await rewind(treeline, id, checkpoints[1]!.id)
  expect(await treeline.client.call('sessions.get', { id })).toMatchObject({ usage, result: 'One.' })
  await send(treeline, id, 'THIRD')
  expect(wordsSent(treeline)).toBe('FIRST,THIRD')
  // The scripted server has checked its signature.
  expect(JSON.stringify(treeline.model.requests.at(-1)!.messages)).toContain('Hm.')
  expect((await resultsOf(treeline, id)).at(-1)).toEqual([
    'error',
    expect.stringContaining('have not read it'),
  ])
  expect(await treeline.client.call('transcript.find', { id, query: 'SECOND' })).not.toEqual([])

  const { files } = await treeline.client.call('sessions.export', { id, folder: join(treeline.root, 'out') })
  const lines = readFileSync(files[0]!, 'utf8')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line))
  const parentOf = (text: string) => lines.find(({ message }) => message?.content === text).parentUuid
  expect(parentOf('THIRD')).toBe(parentOf('SECOND'))

  await rewind(treeline, id, undo)
  await send(treeline, id, 'FOURTH')
  expect(wordsSent(treeline)).toBe('FOURTH')
  expect(JSON.stringify(treeline.model.requests.at(-1)!.messages)).toContain('replaced by this summary')
  await rewind(treeline, id, checkpoints[0]!.id)
  await send(treeline, id, 'FIFTH')
  expect(wordsSent(treeline)).toBe('FIFTH')
})

test('a rewind stops the turn and the agents that started after its point, and no others', async () => {
  const [early, late, lead] = [held(say('Early.')), held(say('Late.')), held(say('Never.'))]
  const started = held(say('Started.'))
  const treeline = await startTreeline({
    scenes: {
      FIRST: [
        call(...spawn('EARLY', IN_BACKGROUND)),
        started.step,
        attempts(
          calls(spawn('LATE', IN_BACKGROUND), ['Bash', { command: forever('pid'), ...IN_BACKGROUND }]),
          say('Heard.'),
        ),
        lead.step,
      ],
      EARLY: [early.step],
      LATE: [bash('echo late > late.txt'), late.step],
    },
  })
  const { id } = await treeline.start('FIRST', bypass)
  await started.reached
  await treeline.client.call('agents.send', { id, text: 'SECOND' })
  started.open()
  await Promise.all([early.reached, late.reached, lead.reached])
  const pid = await pidIn(treeline, 'pid')

  const checkpoint = (await checkpointsOf(treeline, id))[1]!.id
  const { stops, digest } = await treeline.client.call('checkpoints.preview', { id, checkpoint })
  expect(stops).toEqual([(await treeline.tree(id))[0]!.id, (await agentNamed(treeline, id, 'late')).id])
  await rewind(treeline, id, checkpoint, { shown: digest })
  expect(await statesOf(treeline, id)).toEqual(['waiting', 'working', 'stopped'])
  expect(fileIn(treeline, 'late.txt')).toBeUndefined()
  expect(isAlive(pid)).toBe(false)
  early.open()
  expect((await treeline.settled(id)).result).toBe('Heard.')
  expect(wordsSent(treeline)).toBe('FIRST')
})

test('a rewind past a handoff gives the conversation back to the agent that had it', async () => {
  const treeline = await startTreeline({
    homeFiles: { ...agentFile('front', 'handoffs: [billing]'), ...agentFile('billing') },
    scenes: { FIRST: [say('One.'), attempts(call('transfer_to_billing', {}), say('Mine.'))] },
  })
  const speaker = async (text: string) => {
    await send(treeline, id, text)
    return [
      (await treeline.tree(id))[0]!.type,
      /^You are (\w+)/.exec(systemOf(treeline.model.requests.at(-1)!))![1],
    ]
  }
  const { id } = await treeline.run('FIRST', { agent: 'front' })
  expect(await speaker('SECOND')).toEqual(['billing', 'billing'])
  const { undo } = await rewind(treeline, id, (await checkpointsOf(treeline, id))[1]!.id)
  expect(await speaker('THIRD')).toEqual(['front', 'front'])
  await rewind(treeline, id, undo)
  expect(await speaker('FOURTH')).toEqual(['billing', 'billing'])
})
