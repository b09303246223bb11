// Workers save long tool output to files, but only the supervisor knows every secret, so it blanks them there.
import { readdir, readFile, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import type { Logger } from 'pino'
import type { SessionId } from '#shared/ids'
import type { DataFolder } from '../../client/data-folder'
import type { Store } from '../store/store'

interface Dependencies {
  store: Store
  folder: DataFolder
  log: Logger
}

/** Blanks all of a session's files, after a worker ended without saying which it had finished. */
export async function blankAllOutput(deps: Dependencies, id: SessionId): Promise<void> {
  const output = join(deps.folder.sessionFiles, id, 'output')
  for (const name of await readdir(output).catch(() => [])) await blankFile(deps, join(output, name))
}

export async function blankFile({ store, log }: Dependencies, path: string): Promise<void> {
  try {
    // As Latin-1, bytes that are not text come through unchanged.
    const saved = await readFile(path, 'latin1')
    const blanked = store.secrets.blank(saved)
    if (blanked !== saved) await writeFile(path, blanked, 'latin1')
  } catch (error) {
    log.warn({ err: error }, 'could not blank saved output')
  }
}
