import { execFileSync } from 'node:child_process'
import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { fileIn, held, pidIn, resultsOf, statesOf } from '#testing/probes'
import { prepareSandbox, spawnTreeline, startTreeline } from '#testing/vitest'
import { call, say } from '../../electron/demo/script'

test.runIf(process.platform === 'linux')(
  'a full disk holds a paid reply, a result and the end of a turn, and the work goes on once there is room, under the rules of then',
  async () => {
    const reply = held(say('Paid for.'))
    const reading = held(call('Read', { file_path: 'notes.txt' }))
    const command = 'echo ran >> runs; mkfifo gate; echo $$ > pid; cat gate'
    const treeline = await spawnTreeline({
      files: { 'notes.txt': 'oak' },
      homeFiles: { '.claude/settings.json': '{}' },
      scenes: { REPLY: [reply.step], READ: [reading.step], COMMAND: [call('Bash', { command })] },
    })
    const { pid } = await treeline.client.call('status', {})
    const limitFiles = (size: string) => execFileSync('prlimit', [`--pid=${pid}`, `--fsize=${size}:`])
    const replying = await treeline.start('REPLY')
    const running = await treeline.start('COMMAND', { permissionMode: 'bypassPermissions' })
    const reader = await treeline.start('READ')
    const hook = { type: 'command', command: 'mkfifo hook.gate; echo $$ > hook.pid; cat hook.gate' }
    const ending = await treeline.start('END', {
      settings: JSON.stringify({ hooks: { Stop: [{ hooks: [hook] }] } }),
    })
    await Promise.all([reply.reached, reading.reached, pidIn(treeline, 'pid'), pidIn(treeline, 'hook.pid')])

    limitFiles('0')
    reply.open()
    reading.open()
    writeFileSync(join(treeline.project, 'gate'), 'through')
    writeFileSync(join(treeline.project, 'hook.gate'), '')
    for (const { id } of [replying, running, reader, ending])
      await expect.poll(() => statesOf(treeline, id)).toEqual(['needs-input'])
    const { exitCode, stderr } = await treeline.cli(['wait', replying.id])
    expect([exitCode, stderr]).toEqual([3, expect.stringMatching(/disk is full.*Free some space/)])
    expect(stderr).not.toContain('API_KEY')
    await expect(treeline.start('More')).rejects.toThrow('disk is full')
    const permissions = { deny: ['Read(notes.txt)'] }
    writeFileSync(join(treeline.home, '.claude/settings.json'), JSON.stringify({ permissions }))

    limitFiles('unlimited')
    await expect
      .poll(() => statesOf(treeline, reader.id))
      .toEqual([expect.stringMatching(/denied|completed/)])
    expect(await resultsOf(treeline, reader.id)).toEqual([['denied', expect.any(String)]])
    for (const { id } of [replying, running, ending])
      await expect.poll(() => statesOf(treeline, id)).toEqual(['completed'])
    expect((await treeline.settled(replying.id)).result).toBe('Paid for.')
    expect(await resultsOf(treeline, running.id)).toEqual([['ok', 'through']])
    expect([fileIn(treeline, 'runs'), treeline.model.requests.length]).toEqual(['ran\n', 6])
    expect((await treeline.client.call('status', {})).pid).toBe(pid)
  },
)

test.runIf(process.platform === 'linux')(
  'a supervisor that cannot start on a full disk says so',
  async () => {
    const { cli } = await prepareSandbox()
    // Sends the draft of its address file to /dev/full, where every write finds no room.
    const preload = `import fs from 'node:fs'
    const { writeFileSync } = fs
    fs.writeFileSync = (path, ...rest) =>
      writeFileSync(String(path).includes('supervisor.json.') ? '/dev/full' : path, ...rest)`
    const NODE_OPTIONS = `--import=data:text/javascript,${encodeURIComponent(preload)}`
    const { exitCode, stderr } = await cli(['ls'], { env: { NODE_OPTIONS } })
    expect([exitCode, stderr]).toEqual([1, expect.stringMatching(/disk is full.*data\. Free some space/)])
  },
)

test('a damaged database is refused by name at the start, and not a byte of it changes', async () => {
  const treeline = await startTreeline()
  await treeline.run('GO')
  await treeline.stop()
  const path = join(treeline.dataFolder, 'treeline.db')
  const damaged = readFileSync(path).fill(0xff, 3 * 4096, 5 * 4096)
  writeFileSync(path, damaged)
  const { exitCode, stderr } = await treeline.cli(['ls'])
  expect([exitCode, stderr]).toEqual([1, expect.stringMatching(/treeline\.db is damaged.*restore a backup/)])
  expect(readFileSync(path).equals(damaged)).toBe(true)
})
