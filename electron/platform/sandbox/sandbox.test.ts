import { spawn } from 'node:child_process'
import { once } from 'node:events'
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  realpathSync,
  rmSync,
  writeFileSync,
} from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { expect, onTestFinished, test, vi } from 'vitest'
import { Sandbox } from './sandbox'
import { Undoing } from './undoing'

const keepBusy = (ms: number) => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ms)

function scratch() {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'treeline-test-')))
  onTestFinished(() => rmSync(folder, { recursive: true }))
  return { folder, watch: { keepIn: join(folder, 'kept'), risksIn: async () => [] } }
}

test.runIf(process.platform === 'linux')(
  'a write is heard of, though this process is busy while many mounts are made',
  async () => {
    const { folder, watch } = scratch()
    const paths = Array.from({ length: 100 }, (_, index) => join(folder, String(index)))
    for (const path of paths) mkdirSync(path)
    const mounts = paths.map((path) => ({ path, access: 'write', isFolder: true }))
    const sandbox = await Sandbox.open({ PATH: process.env.PATH })
    onTestFinished(() => sandbox.close())
    const command = 'echo > closed'
    const layout = { mounts, tempFolder: folder, absentFolders: [], watched: [] }
    const { prefix, finish } = await sandbox.confine(
      { ...watch, command, layout, hosts: { allowed: [], denied: [] }, home: folder },
      folder,
    )
    const child = spawn(prefix[0], [...prefix.slice(1), 'sh', '-c', command], {
      env: { PATH: process.env.PATH },
      stdio: 'ignore',
    })
    keepBusy(700)
    await once(child, 'close')
    expect(await finish({ output: '', failed: true })).toEqual([
      { kind: 'write', path: join(folder, 'closed') },
    ])
  },
)

test.each(['long after', 'long before'])(
  'a guarded file is taken away if it is made %s its report',
  async (when) => {
    vi.useFakeTimers()
    onTestFinished(() => void vi.useRealTimers())
    const { folder, watch } = scratch()
    const file = join(folder, '.mcp.json')
    const undoing = new Undoing({ ...watch, paths: [file], files: [] })
    if (when === 'long before') writeFileSync(file, '')
    vi.advanceTimersByTime(60_000)
    undoing.sawWrite(file)
    vi.advanceTimersByTime(100)
    if (when === 'long after') writeFileSync(file, '')
    await undoing.finish()
    expect([existsSync(file), [...undoing.undone.keys()]]).toEqual([false, [file]])
  },
)

test('a file whose mount was lost is put back, however late this process reads the report', async () => {
  const { folder, watch } = scratch()
  const file = join(folder, 'config')
  writeFileSync(file, 'own')
  const undoing = new Undoing({ ...watch, paths: [], files: [file] })
  keepBusy(20)
  writeFileSync(file, 'planted')
  keepBusy(600)
  undoing.sawWrite(file)
  await undoing.finish()
  expect(readFileSync(file, 'utf8')).toBe('own')
})
