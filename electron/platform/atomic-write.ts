// The library's own write ignores a short count, so on a full disk it would put a cut-off file in place.
import { writeFileSync } from 'node:fs'
import { writeFile } from 'node:fs/promises'
import writeFileAtomic from 'write-file-atomic'

/** Replaces a file so that no reader ever finds half of it. Without `mode` it keeps the one that it has. */
export function writeAtomically(path: string, content: string, mode?: number): void {
  writeFileAtomic.sync(path, '', { mode, tmpfileCreated: (draft) => writeFileSync(draft, content) })
}

export function writeAtomicallyAsync(
  path: string,
  content: string,
  options: { mode?: number; fsync?: boolean } = {},
): Promise<void> {
  // oxlint-disable-next-line typescript/no-misused-promises -- The library awaits it, though its types do not say so.
  return writeFileAtomic(path, '', { ...options, tmpfileCreated: (draft) => writeFile(draft, content) })
}
