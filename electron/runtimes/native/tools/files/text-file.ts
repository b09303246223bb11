import { hash } from 'node:crypto'
import { constants } from 'node:fs'
import { readFile, realpath, stat } from 'node:fs/promises'
import { decodeText } from '#shared/decode-text'
import { errorCode } from '#shared/errors'
import { MEGABYTE } from '../../../../platform/text-file'
import type { TextFile } from '../../../../platform/exact-text'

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
  const flag = constants.O_RDONLY | constants.O_NONBLOCK
  const [bytes, realPath] = await Promise.all([readFile(path, { flag }), realpath(path)])
  return { realPath, bytes, digest: digestOf(bytes) }
}

export function digestOf(data: Uint8Array): string {
  return hash('sha256', data)
}

/** A file's text for reading. It throws for binary data. */
export function textOfFile(path: string, bytes: Buffer): string {
  const text = decodeText(bytes)
  if (!text.slice(0, 8000).includes('\0')) return text
  throw new Error(
    `${path} holds NUL bytes, so it is binary data, or text in UTF-32 or in UTF-16 with no byte-order ` +
      'mark. Use Bash with a program that knows its format.',
  )
}

/** Throws unless every character of `text` has known bytes in the file's encoding. */
export function assertEncodable(text: string, file: TextFile): void {
  if (file.encoding === 'legacy' && /\P{ASCII}/u.test(text)) {
    throw new Error(
      'The file is not valid UTF-8 and its encoding is unknown, so only ASCII text can be matched or ' +
        'written in it. Keep to ASCII, or convert the file with iconv if the user wants that.',
    )
  }
}
