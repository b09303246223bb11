import { expect } from 'vitest'
import { shortId } from '#shared/ids'
import { json, touch } from '#testing/cli'
import { fileIn, nextItem, spawn } from '#testing/probes'
import { bash, bypass } from '#testing/worktrees'
import { calls, say } from '../../electron/demo/script'
import { deskWithMachine, networkTest, untilMachineIs } from './helpers'

networkTest("another machine's work is reviewed, reverted, rewound and picked by its id", async () => {
  const { desk, remote, startThere } = await deskWithMachine({
    files: { 'tree.txt': 'oak\n' },
    scenes: { PLANT: [bash('echo elm | tee tree.txt new.txt'), say('An elm stands.')] },
  })
  const { id } = await desk.settled((await startThere('PLANT', bypass)).id)
  const [diff, tree, hits] = await Promise.all([
    desk.cli(['diff', id]),
    desk.cli(['tree', id]),
    desk.cli(['search', 'stands']),
  ])
  expect(diff.stdout).toContain('-oak\n+elm')
  expect(tree.stderr).toBe('On build:\n')
  expect(hits.stdout).toContain('lead on build')

  await desk.cli(['revert', id, 'tree.txt'])
  expect([fileIn(remote, 'tree.txt'), fileIn(remote, 'new.txt')]).toEqual(['oak\n', 'elm\n'])
  const [first] = await desk.client.call('checkpoints.list', { id })
  await desk.client.call('checkpoints.rewind', { id, checkpoint: first!.id })
  expect(fileIn(remote, 'new.txt')).toBeUndefined()

  await desk.client.call('sessions.update', { id, archived: true })
  expect(await desk.cli(['logs', '--follow', id])).toMatchObject({ exitCode: 0, stderr: 'On build:\n' })

  const place = ['--cwd', '~/../project', '--on', 'build', '--permission-mode', 'bypassPermissions']
  const tries = await json(desk, 'run', ...place, '--tries', '2', 'PLANT')
  await desk.client.call('tries.pick', { id: tries[1].id })
  expect(fileIn(remote, 'tree.txt')).toBe('elm\n')
})

networkTest(
  'the inbox names the machine, its hints lead there, and it is listed while that is away',
  async () => {
    const { desk, remote, startThere } = await deskWithMachine({
      scenes: {
        DELEGATE: [calls(spawn('CHILD', { run_in_background: true })), say('Started.'), say('Heard.')],
        CHILD: [touch, say('Tried.')],
      },
    })
    const { id } = await startThere('DELEGATE')
    const denial = await nextItem(desk, 'denial')
    await desk.settled(id)

    const refused = await desk.cli(['allow', '--always', denial.id])
    const hint = /Run treeline (.*) first/.exec(refused.stderr)![1]!
    await desk.cli(hint.split(' '))
    expect([await remote.client.call('trust.list', {}), await desk.client.call('trust.list', {})]).toEqual([
      [remote.project],
      [],
    ])

    await remote.stop()
    await untilMachineIs(desk, 'stopped')
    const { exitCode, stdout } = await desk.cli(['inbox'])
    expect(exitCode).toBe(0)
    expect(stdout).toContain(`agent ${shortId(denial.agentId)} on build`)
    expect(stdout).toContain(`treeline retry ${shortId(denial.agentId)}`)
  },
)
