import { renameSync } from 'node:fs'

const PATIENCE_MS = 1000
const PAUSE_MS = 10

/** Puts `draft` in the place of `path`. Windows refuses for as long as anyone is reading the old file. */
export function renameOver(draft: string, path: string): void {
  for (let waited = 0; ; waited += PAUSE_MS) {
    try {
      renameSync(draft, path)
      return
    } catch (error) {
      if (process.platform !== 'win32' || waited >= PATIENCE_MS) throw error
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, PAUSE_MS)
    }
  }
}
