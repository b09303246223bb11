import { existsSync } from 'node:fs'
import { mkdir, rm, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { expect } from 'vitest'
import { findProgram } from '../../bin/find-program.mjs'
import type { TestTreeline } from './treeline'
import { sh } from './worktrees'

/**
 * Lets a test hold git up: after a command that has given words, or at `mid-checkout`, before a file with the
 * attribute `filter=trap` is written.
 */
export async function setGitTraps(treeline: TestTreeline) {
  const folder = join(treeline.root, 'traps')
  const hold = (place: string) =>
    `if [ -e ${folder}/set ] && case "${place}" in *"$(cat ${folder}/set)"*) true;; *) false;; esac; then
      rm ${folder}/set; ps -o pgid= -p $$ > ${folder}/pid; mv ${folder}/pid ${folder}/held; exec sleep 600; fi`
  await mkdir(folder)
  const scripts = {
    git: `'${findProgram('git')}' "$@"; status=$?; ${hold('$*')}; exit $status`,
    smudge: `${hold('mid-checkout')}; cat`,
  }
  for (const [name, script] of Object.entries(scripts))
    await writeFile(join(folder, name), `#!/bin/sh\n${script}\n`, { mode: 0o755 })
  treeline.env.PATH = `${folder}:${treeline.env.PATH}`
  await sh(treeline, `git config filter.trap.smudge ${folder}/smudge`)

  /** Starts `action`, and gives the process group of its git once that is held at `place`. */
  async function holdAt<T>(place: string, action: () => Promise<T>) {
    await rm(join(folder, 'held'), { force: true })
    await writeFile(join(folder, 'set'), place)
    const answer = action().catch((error: Error) => error)
    await expect.poll(() => existsSync(join(folder, 'held')), { timeout: 30_000 }).toBe(true)
    return { group: Number(await sh(treeline, `cat ${folder}/held`)), answer }
  }

  /** As in a power cut, neither the supervisor nor git gets to tidy up. */
  async function crashAt(place: string, action: () => Promise<unknown>, meanwhile = '') {
    const { group } = await holdAt(place, action)
    await treeline.stop({ kill: true })
    process.kill(-group, 'SIGKILL')
    await sh(treeline, meanwhile)
    await treeline.restart()
  }
  return { holdAt, crashAt }
}
