import { stat } from 'node:fs/promises'

/** Few enough that other sessions' file work does not queue behind a search. */
const BATCH = 64

export async function newestFirst(paths: readonly string[], signal: AbortSignal): Promise<string[]> {
  const files: { path: string; modified: number }[] = []
  for (let start = 0; start < paths.length; start += BATCH) {
    signal.throwIfAborted()
    const batch = paths.slice(start, start + BATCH).map(async (path) => {
      const stats = await stat(path).catch(() => undefined)
      return { path, modified: stats?.mtimeMs ?? 0 }
    })
    files.push(...(await Promise.all(batch)))
  }
  return files.sort((a, b) => b.modified - a.modified || (a.path < b.path ? -1 : 1)).map(({ path }) => path)
}
