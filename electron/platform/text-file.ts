import { lstat, readdir, readFile, stat } from 'node:fs/promises'
import { dirname } from 'node:path'
import { decodeText, lostCharacters } from '#shared/decode-text'
import { problemAt, type Problem } from '#shared/definitions'
import { errorCode, messageOf } from '#shared/errors'
import { coded, type Coded } from '#shared/language/coded'
import { countBefore } from '#shared/sorted'

export const MEGABYTE = 1024 * 1024

/** The file's text with `\n` line ends, or why there is none. A refusal has been reported. */
export type TextFile = { text: string } | { text?: undefined; reason: 'absent' | 'refused' }

export async function readText(path: string, problems: Problem[], maxBytes = MEGABYTE): Promise<TextFile> {
  const refuse = (message: Coded): TextFile => {
    problems.push(problemAt(path, 'error', message))
    return { reason: 'refused' }
  }
  try {
    // Opening a pipe would wait for ever, so look first.
    const stats = await stat(path)
    // A folder of settings that could not be listed comes here too, and its own error says more.
    if (stats.isDirectory()) await readdir(path)
    if (!stats.isFile()) return refuse(coded('file.not-regular'))
    if (stats.size > maxBytes) return refuse(coded('file.too-large', { megabytes: maxBytes / MEGABYTE }))
    const bytes = await readFile(path)
    const written = decodeText(bytes)
    if (written.includes('\0')) return refuse(coded('file.binary'))
    const text = written.replace(/\r\n?/g, '\n')
    if (lostCharacters(text, bytes)) {
      const line = lineAt(text, text.indexOf('\uFFFD'))
      problems.push(problemAt(path, 'warning', coded('file.not-utf8'), line))
    }
    return { text }
  } catch (error) {
    return isAbsent(error) && !(await hasBrokenLink(path)) ? { reason: 'absent' } : refuse(cannotRead(error))
  }
}

export function isAbsent(error: unknown): boolean {
  return errorCode(error) === 'ENOENT' || errorCode(error) === 'ENOTDIR'
}

/** Whether the path is, or leads through, a link to nothing. What was there is lost, which is not the same as absent. */
export async function hasBrokenLink(path: string): Promise<boolean> {
  const entry = await lstat(path).catch(() => undefined)
  if (!entry) return dirname(path) !== path && hasBrokenLink(dirname(path))
  return entry.isSymbolicLink() && !(await stat(path).catch(() => undefined))
}

export function cannotRead(error: unknown): Coded {
  const [cause = ''] = messageOf(error).split(',')
  return coded('file.unreadable', { cause })
}

export function lineAt(text: string, offset: number): number {
  return text.slice(0, offset).split('\n').length
}

/** `lineAt` for a text that may have thousands of faults, where counting afresh for each would stall. */
export function lineFinder(text: string): (offset: number) => number {
  let ends: number[] | undefined
  return (offset) => {
    ends ??= Array.from(text.matchAll(/\n/g), ({ index }) => index)
    return countBefore(ends, (end) => end >= offset) + 1
  }
}

/** All of a stream. It throws what `tooLarge` makes as soon as the stream passes the limit. */
export async function readAtMost(
  stream: AsyncIterable<Uint8Array>,
  maxBytes: number,
  tooLarge: () => Error,
): Promise<Buffer> {
  const chunks: Uint8Array[] = []
  let size = 0
  for await (const chunk of stream) {
    if ((size += chunk.length) > maxBytes) throw tooLarge()
    chunks.push(chunk)
  }
  return Buffer.concat(chunks)
}
