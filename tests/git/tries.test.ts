import { existsSync } from 'node:fs'
import { writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { held } from '#testing/probes'
import { startTreeline } from '#testing/vitest'
import { bash, bypass, sh } from '#testing/worktrees'
import { say, type Step } from '../../electron/demo/script'
import { withAgent } from '../acp/helpers'

const family = (model: string) => /opus|sonnet|haiku/.exec(model)![0]
const sign: Step = ({ request }) => bash(`echo ${family(request.model)} > answer.txt`)

test('tries are compared, and the others are discarded only once the chosen one has landed', async () => {
  const slow = held(say('Too late.'))
  const finish: Step = (turn) =>
    family(turn.request.model) === 'haiku' ? (slow.step as any)(turn) : say('Signed.')
  const treeline = await startTreeline({ scenes: { SIGN: [sign, finish] } })
  const { client } = treeline
  const settings = { permissions: { allow: ['Bash'] }, worktree: { checkCommand: 'grep sonnet answer.txt' } }
  const models = ['opus', 'sonnet', 'haiku'].flatMap((model) => ['--model', model])
  const run = ['run', '--json', '--bg', '--settings', JSON.stringify(settings), ...models]
  const ids: string[] = JSON.parse((await treeline.cli([...run, '--tries', '3', 'SIGN'])).stdout).map(
    ({ id }) => id,
  )
  const [opus, sonnet, haiku] = ids as [string, string, string]
  await Promise.all([client.call('sessions.wait', { ids: [opus, sonnet] }), slow.reached])
  expect((await treeline.cli(['ls'])).stdout).toMatch(
    /┌ try 1 .*opus.*SIGN\n.*├ try 2 .*sonnet.*\n.*└ try 3 .*haiku/,
  )

  const { stdout } = await treeline.cli(['compare', haiku, '--check'])
  expect(stdout).toMatch(/opus.* failed +\+1 -0 in 1 file\n.*sonnet.* passed .*\n.*working.* not run/)
  const [first, second] = await client.call('tries.compare', { id: opus })
  expect(first!.session.usage.costUsd).toBeGreaterThan(second!.session.usage.costUsd!)
  expect(first!.workMs).toBeGreaterThan(0)

  await expect(client.call('tries.pick', { id: sonnet })).rejects.toThrow('still runs (3)')
  const refused = await client.call('tries.pick', { id: opus, stopOthers: true })
  expect(refused).toMatchObject({ outcome: 'check-failed', discarded: [] })
  expect(await client.call('tries.compare', { id: opus })).toMatchObject([
    { hasWorktree: true },
    { hasWorktree: true },
    { hasWorktree: true, isBusy: true },
  ])

  expect(await treeline.cli(['pick', sonnet])).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining('stopped first: try 3'),
  })
  const picked = JSON.parse((await treeline.cli(['pick', '--json', '--yes', sonnet])).stdout)
  expect(picked).toMatchObject({
    outcome: 'merged',
    discarded: [{ sessionId: opus }, { sessionId: haiku }],
    left: [],
  })
  const saved = picked.discarded.map(({ ref }) => `git show ${ref}:answer.txt`).join('; ')
  expect(await sh(treeline, `cat answer.txt; ${saved}`)).toBe('sonnet\nopus\nhaiku')
  expect((await client.call('sessions.list', {})).map(({ id }) => id)).toEqual([sonnet])
  await expect(client.call('tries.pick', { id: opus })).rejects.toThrow('Try 2 of this group has landed')
  expect(await client.call('tries.pick', { id: sonnet })).toEqual({ ...picked, why: expect.anything() })
})

test('tries start from one commit, on any runtime, and a batch line names its model and runtime', async () => {
  const { treeline } = await withAgent({}, { key: true })
  await sh(treeline, 'git branch earlier && git commit -q --allow-empty -m Later')
  const task = { cwd: treeline.project, prompt: 'GO' }
  const create = (sessions) =>
    treeline.client.call('sessions.create', { sessions, asTries: true, env: treeline.env })
  const tries = await create([
    { ...task, base: 'earlier' },
    { ...task, runtime: 'scripted' },
  ])
  await treeline.client.call('sessions.wait', { ids: tries.map(({ id }) => id) })
  const heads = await Promise.all(tries.map(({ cwd }) => sh(treeline, 'git rev-parse HEAD', cwd)))
  expect(heads).toEqual(Array(2).fill(await sh(treeline, 'git rev-parse earlier')))
  expect(tries.map((each) => [each.runtime, each.try!.number])).toEqual([
    ['treeline', 1],
    ['scripted', 2],
  ])
  await expect(create([task])).rejects.toThrow('from 2 to 10')
  const uneven = await treeline.cli([
    'run',
    '--tries',
    '3',
    '--runtime',
    'treeline',
    '--runtime',
    'scripted',
    'GO',
  ])
  expect(uneven).toMatchObject({ exitCode: 2, stderr: expect.stringContaining('--runtime is given 2 times') })

  const lines = ['{"prompt": "A", "model": "haiku"}', '{"prompt": "B", "runtime": "scripted"}']
  await writeFile(join(treeline.project, 'jobs.jsonl'), lines.join('\n'))
  expect(JSON.parse((await treeline.cli(['run', '--json', '--batch', 'jobs.jsonl'])).stdout)).toMatchObject([
    { state: 'completed', runtime: 'treeline', model: expect.stringContaining('haiku') },
    { state: 'completed', runtime: 'scripted' },
  ])
})

test('a pick that a restart cuts short is finished', async () => {
  const treeline = await startTreeline({ scenes: { TRY: [bash('echo $PWD > a')] } })
  const { env, project, root } = treeline
  const task = { ...bypass, cwd: project, prompt: 'TRY' }
  const tries = await treeline.client.call('sessions.create', { sessions: [task, task], asTries: true, env })
  const ids = tries.map(({ id }) => id)
  const id = ids[0]!
  await treeline.client.call('sessions.wait', { ids })
  const live = async () => (await treeline.client.call('sessions.list', {})).map((each) => each.id)

  const check = `test -e ${root}/began || { touch ${root}/began; tail -f /dev/null; }`
  const cutShort = treeline.client.call('tries.pick', { id, check }).catch(() => undefined)
  await expect.poll(() => existsSync(join(root, 'began'))).toBe(true)
  await treeline.restart()
  await cutShort
  await expect.poll(live).toEqual([id])
  expect(await sh(treeline, 'cat a')).toBe(tries[0]!.cwd)
})
