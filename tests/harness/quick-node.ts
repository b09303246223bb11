// The suite starts Node thousands of times, and these variables halve what a start costs.
import { existsSync } from 'node:fs'
import { mkdir, rename, symlink } from 'node:fs/promises'
import { devNull } from 'node:os'
import { join } from 'node:path'
import { execa } from 'execa'
import { writeFiles, type Sandbox } from '../../electron/demo/sandbox'

/** `npm test` empties it, since it gains a set of files with every build. */
const CACHE = join(import.meta.dirname, '../../.cache/compiled-in-tests')

export async function quickNode({ root, home }: Sandbox): Promise<Record<string, string>> {
  return { ...(await sharedCompileCache(root)), ...(await startUpSnapshot(home)) }
}

/**
 * Each supervisor runs its own copy of the build, which Node would compile afresh. A portable cache names a file by
 * its path from the cache, and from a link in the sandbox that path is the same in every test.
 */
async function sharedCompileCache(root: string) {
  const link = join(root, 'compiled')
  await mkdir(CACHE, { recursive: true })
  await symlink(CACHE, link, 'junction')
  return { NODE_COMPILE_CACHE: link, NODE_COMPILE_CACHE_PORTABLE: '1' }
}

/** Node's own builds start from a snapshot of an empty program, which conda-forge's lack. */
export async function startUpSnapshot(home: string): Promise<Record<string, string>> {
  if (Reflect.get(process.config.variables, 'node_use_node_snapshot')) return {}
  const snapshot = join(CACHE, `node-${process.version}.blob`)
  if (!existsSync(snapshot)) {
    await mkdir(CACHE, { recursive: true })
    const own = `${snapshot}.${crypto.randomUUID()}`
    await execa(process.execPath, ['--snapshot-blob', own, '--build-snapshot', devNull], {
      extendEnv: false,
      env: {},
    })
    await rename(own, snapshot)
  }
  // A login shell may find another Node, which would refuse it.
  await writeFiles(home, { '.profile': 'unset NODE_OPTIONS\n' })
  return { NODE_OPTIONS: `--snapshot-blob=${JSON.stringify(snapshot)}` }
}
