import { subtle } from 'node:crypto'
import { constants } from 'node:fs'
import { readFile, realpath, stat } from 'node:fs/promises'
import { errorCode } from '#shared/errors'
import { MEGABYTE } from '../text-limits'

export interface LoadedFile {
  realPath: string
  bytes: Buffer
  digest: string
}

/** A regular file's content, or undefined if nothing is at the path. */
export async function loadFile(path: string, maxMegabytes: number): Promise<LoadedFile | undefined> {
  const stats = await stat(path).catch((error: unknown) => {
    if (errorCode(error) !== 'ENOENT') throw error
  })
  if (!stats) return undefined
  if (stats.isDirectory()) throw new Error(`${path} is a folder. Use Glob to list the files in it.`)
  if (!stats.isFile()) throw new Error(`${path} is a pipe, socket or device, not a regular file.`)
  if (stats.size > maxMegabytes * MEGABYTE) {
    throw new Error(`${path} is over this tool's limit of ${maxMegabytes} MB. Use Grep or Bash on it.`)
  }
  // Some kernel files look regular, yet wait for data.
  const bytes = await readFile(path, { flag: constants.O_RDONLY | constants.O_NONBLOCK })
  return { realPath: await realpath(path), bytes, digest: await digestOf(bytes) }
}

export async function digestOf(data: Uint8Array): Promise<string> {
  return Buffer.from(await subtle.digest('SHA-256', data)).toString('hex')
}
