import { lstat, readdir, readFile, stat } from 'node:fs/promises'
import { dirname } from 'node:path'
import { decodeText, lostCharacters } from '#shared/decode-text'
import type { Problem } from '#shared/definitions'
import { errorCode, messageOf } from '#shared/errors'

export const MEGABYTE = 1024 * 1024

/** The file's text with `\n` line ends, or why there is none. A refusal has been reported. */
export type TextFile = { text: string } | { text?: undefined; reason: 'absent' | 'refused' }

export async function readText(path: string, problems: Problem[], maxBytes = MEGABYTE): Promise<TextFile> {
  const refuse = (message: string): TextFile => {
    problems.push({ path, severity: 'error', message })
    return { reason: 'refused' }
  }
  try {
    // Opening a pipe would wait for ever, so look first.
    const stats = await stat(path)
    // A folder of settings that could not be listed comes here too, and its own error says more.
    if (stats.isDirectory()) await readdir(path)
    if (!stats.isFile()) return refuse('This is a folder, pipe or device. Put a text file in its place.')
    if (stats.size > maxBytes) {
      return refuse(`The file is over the limit of ${maxBytes / MEGABYTE} MB and was not read. Shorten it.`)
    }
    const bytes = await readFile(path)
    const written = decodeText(bytes)
    if (written.includes('\0')) {
      return refuse(
        'The file is binary, or UTF-16 with no byte-order mark, and was not read. Save it as UTF-8.',
      )
    }
    const text = written.replace(/\r\n?/g, '\n')
    if (lostCharacters(text, bytes)) {
      const line = lineAt(text, text.indexOf('\uFFFD'))
      const message = 'The file is not UTF-8, so some of its characters are lost. Save it as UTF-8.'
      problems.push({ path, line, severity: 'warning', message })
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

export function cannotRead(error: unknown): string {
  const [cause] = messageOf(error).split(',')
  return `This cannot be read (${cause}). Check its permissions and, if it is a link, where it leads.`
}

export function lineAt(text: string, offset: number): number {
  return text.slice(0, offset).split('\n').length
}

/** `lineAt` for a text that may have thousands of faults, where counting afresh for each would stall. */
export function lineFinder(text: string): (offset: number) => number {
  let ends: number[] | undefined
  return (offset) => {
    ends ??= Array.from(text.matchAll(/\n/g), ({ index }) => index)
    let [low, high] = [0, ends.length]
    while (low < high) {
      const middle = (low + high) >> 1
      if ((ends[middle] ?? offset) < offset) low = middle + 1
      else high = middle
    }
    return low + 1
  }
}
