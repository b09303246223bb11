import { readFile, writeFile } from 'node:fs/promises'
import { join, sep } from 'node:path'
import type { SessionId } from '#shared/ids'
import type { Parts } from './parts'

/** Blanks the secrets in the finished files of tool output that `text` points to. Workers, which write them, know none. */
export function blankSavedOutput({ store, folder, log }: Parts, id: SessionId, text: string): void {
  const output = join(folder.sessionFiles, id, 'output') + sep
  const pointers = text.split(`output is in ${output}`).slice(1)
  for (const name of pointers.flatMap((rest) => /^[\w-]+\.txt/.exec(rest) ?? [])) {
    // As Latin-1, bytes that are not text come through unchanged.
    readFile(output + name, 'latin1')
      .then(async (saved) => {
        const blanked = store.secrets.blank(saved)
        if (blanked !== saved) await writeFile(output + name, blanked, 'latin1')
      })
      .catch((error: unknown) => {
        log.warn({ err: error }, 'could not blank saved output')
      })
  }
}
