import { writeFileSync } from 'node:fs'
import writeFileAtomic from 'write-file-atomic'

/** Replaces a file so that no reader ever finds half of it. Without `mode` it keeps the one that it has. */
export function writeAtomically(path: string, content: string, mode?: number): void {
  writeFileAtomic.sync(path, '', {
    mode,
    // The library's own write ignores a short count, so on a full disk it would put a cut-off file in place.
    tmpfileCreated: (draft) => writeFileSync(draft, content),
  })
}
