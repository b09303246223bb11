import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { readdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { isRunning, toolBench } from '#testing/tool-bench'
import { ProcessRecords } from './process-records'

function shell(command: string, mark = {}) {
  const env = { PATH: process.env.PATH, ...mark }
  const child = spawn('sh', ['-c', command], { detached: true, env, stdio: ['ignore', 'pipe', 'ignore'] })
  onTestFinished(() => void child.kill('SIGKILL'))
  return child
}

// Only Linux shows another process's variables.
test.runIf(process.platform === 'linux')(
  "ends an owner's groups however they hide, and neither another's nor a reused id",
  async () => {
    const folder = join(toolBench().root, 'processes')
    const records = new ProcessRecords(folder, 'mine_')
    const start = async (command: string, owner = records) => {
      const { child, mark } = owner.start((env) => shell(command, env))
      return { mark, pid: Number(String(await once(child.stdout, 'data'))) }
    }
    const ours = await Promise.all([
      start(`trap '' TERM; echo $$; exec sleep 600`),
      start(`exec env -i /bin/sh -c 'echo $$; exec /bin/sleep 600'`),
      start('sleep 600 & echo $!'),
      start(`timeout 600 sh -c 'echo $$; exec sleep 600'; true`),
      start('echo $$; exec sleep 600'),
    ])
    // Its owner died before it could note the id.
    writeFileSync(join(folder, ours[4].mark), '')
    const others = await start('echo $$; exec sleep 600', new ProcessRecords(folder, 'other_'))
    const stranger = shell('exec sleep 600').pid!
    writeFileSync(join(folder, 'mine_old_'), `${stranger} ${Date.now() - 60_000} ${Date.now() - 60_000}`)

    await records.endAll()
    expect(ours.map(({ pid }) => isRunning(pid))).toEqual(Array(5).fill(false))
    expect([others.pid, stranger].map(isRunning)).toEqual([true, true])
    expect(readdirSync(folder)).toEqual([others.mark])
  },
)
