import { mkdirSync, readdirSync, rmdirSync } from 'node:fs'
import { join } from 'node:path'
import { unlessThrown } from '#shared/errors'
import { isAlive } from '../processes/process-table'

// Only what exists can be mounted read-only, so a guarded folder that is absent is made for as long as a command
// runs. It holds nothing but empty folders, which git does not see and which keep no file from being put there.

/** It holds a folder for each command that relies on the placeholder, in any process. */
export const CLAIMS = '.treeline-sandbox'

let claims = 0

/** Whether the folder is absent, or may go when another command ends. */
export function needsPlaceholder(folder: string): boolean {
  const names = unlessThrown(() => readdirSync(folder)) ?? []
  return names.length === 0 || names.includes(CLAIMS)
}

/** Makes the folder, and gives the function that removes it unless it is claimed again or has real files by then. */
export function holdPlaceholder(folder: string): () => void {
  const all = join(folder, CLAIMS)
  const own = `${process.pid}-${++claims}`
  mkdirSync(join(all, own), { recursive: true })
  return () => {
    const over = (unlessThrown(() => readdirSync(all)) ?? []).filter(
      (name) => name === own || !isAlive(parseInt(name)),
    )
    for (const path of [...over.map((name) => join(all, name)), all, folder])
      unlessThrown(() => rmdirSync(path))
  }
}
