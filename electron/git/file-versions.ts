import { createHash } from 'node:crypto'
import { lstat, readFile, readlink } from 'node:fs/promises'
import { join } from 'node:path'
import PQueue from 'p-queue'
import { MAX_DIFF_MEGABYTES, type ChangedFile, type ListedFile } from '#shared/review'

/** A version goes by what a file holds, so that committing it or saving it unchanged makes no new one. */
export function withVersions(top: string, files: ChangedFile[]): Promise<ListedFile[]> {
  return new PQueue({ concurrency: 16 }).addAll(
    files.map((file) => async () => {
      // A file that cannot be read has been deleted, perhaps since it was listed.
      const content = await contentOf(join(top, file.path)).catch(() => '')
      const hash = createHash('sha256').update(JSON.stringify(file.lines)).update(content)
      return { ...file, version: hash.digest('base64url').slice(0, 12) }
    }),
  )
}

async function contentOf(path: string): Promise<string | Buffer> {
  const stats = await lstat(path)
  if (stats.isSymbolicLink()) return readlink(path)
  const isShown = stats.isFile() && stats.size <= MAX_DIFF_MEGABYTES * 1024 * 1024
  return isShown ? readFile(path) : `${stats.size} ${stats.mtimeMs}`
}
