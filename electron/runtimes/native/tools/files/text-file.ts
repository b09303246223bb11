import { isUtf8 } from 'node:buffer'
import { subtle } from 'node:crypto'
import { constants } from 'node:fs'
import { readFile, realpath, stat } from 'node:fs/promises'
import { decodeText } from '#shared/decode-text'
import { errorCode } from '#shared/errors'
import { MEGABYTE } from '../../../../platform/text-file'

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

/** A file's text for reading. It throws for binary data. */
export function textOfFile(path: string, bytes: Buffer): string {
  const text = decodeText(bytes)
  if (!text.slice(0, 8000).includes('\0')) return text
  throw new Error(
    `${path} holds NUL bytes, so it is binary data, or text in UTF-32 or in UTF-16 with no byte-order ` +
      'mark. Use Bash with a program that knows its format.',
  )
}

/** `legacy` is anything that is not Unicode. It is held as one character per byte, so that no byte changes. */
type Encoding = 'utf-8' | 'utf-16le' | 'utf-16be' | 'legacy'

export interface TextFile {
  /** Without the byte-order mark. */
  text: string
  encoding: Encoding
  hasBom: boolean
}

const BOM = '\ufeff'

/** A file's text for editing: `encode` gives back the very same bytes, even those that are not valid Unicode. */
export function decodeExactly(bytes: Buffer): TextFile {
  const encoding = encodingOf(bytes)
  const text =
    encoding === 'utf-16be'
      ? Buffer.from(bytes).swap16().toString('utf-16le')
      : bytes.toString(encoding === 'legacy' ? 'latin1' : encoding)
  const hasBom = text.startsWith(BOM)
  return { text: hasBom ? text.slice(1) : text, encoding, hasBom }
}

export function encode({ text, encoding, hasBom }: TextFile): Buffer {
  const marked = hasBom && !text.startsWith(BOM) ? BOM + text : text
  return encoding === 'utf-16be'
    ? Buffer.from(marked, 'utf-16le').swap16()
    : Buffer.from(marked, encoding === 'legacy' ? 'latin1' : encoding)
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

function encodingOf(bytes: Buffer): Encoding {
  const mark = bytes.length % 2 === 0 ? bytes.toString('hex', 0, 2) : ''
  if (mark === 'fffe') return 'utf-16le'
  if (mark === 'feff') return 'utf-16be'
  return isUtf8(bytes) ? 'utf-8' : 'legacy'
}
