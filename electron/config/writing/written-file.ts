import { createHash } from 'node:crypto'
import { lstatSync, mkdirSync, readFileSync, statSync } from 'node:fs'
import { dirname } from 'node:path'
import { getBOMEncoding } from '@exodus/bytes/encoding.js'
import { diffArrays } from 'diff'
import { decodeText, lostCharacters } from '#shared/decode-text'
import { conflict } from '#shared/errors'
import { MEGABYTE } from '../../platform/text-file'
import { writeAtomically } from '../../platform/atomic-write'

// For the supervisor alone. Synchronous, so that no other change can come between reading a file and replacing it.

const BYTE_ORDER_MARK = '\ufeff'
const LINE_END = /\r\n?|\n/g
const MAX_DIFF_MS = 200

/** A user's file exactly as it is, or undefined if there is none. What it throws is a clause. */
export function readWritten(path: string): string | undefined {
  const stats = statSync(path, { throwIfNoEntry: false })
  if (!stats && lstatSync(path, { throwIfNoEntry: false }))
    throw conflict('write.broken-link')
  if (!stats) return undefined
  if (!stats.isFile()) throw conflict('write.not-a-file')
  if (stats.size > MEGABYTE) throw conflict('write.too-large')
  const bytes = readFileSync(path)
  const text = decodeText(bytes)
  if (lostCharacters(text, bytes) || text.includes('\0'))
    throw conflict('write.not-utf8')
  return getBOMEncoding(bytes) ? BYTE_ORDER_MARK + text : text
}

export function versionOf(written: string): string {
  return createHash('sha256').update(written).digest('base64url')
}

export function plainText(written: string): string {
  return written.replace(/^\ufeff/, '').replace(LINE_END, '\n')
}

/** `text` with the byte-order mark of `written`. Lines that stay keep their ends, and new ones get the first's. */
export function inStyleOf(written: string, text: string): string {
  const ends = written.match(LINE_END) ?? []
  const [usual = '\n'] = ends
  const lines = plainText(text).split('\n')
  const isMixed = ends.some((end) => end !== usual)
  const runs = isMixed
    ? diffArrays(plainText(written).split('\n'), lines, { timeout: MAX_DIFF_MS })
    : undefined
  let read = 0
  const kept = (runs ?? []).flatMap(({ added, removed, value }) => {
    const own = value.map(() => (added ? usual : ends[read++]))
    return removed ? [] : own
  })
  const body = lines.map((line, index) => (index < lines.length - 1 ? line + (kept[index] ?? usual) : line))
  return (written.startsWith(BYTE_ORDER_MARK) ? BYTE_ORDER_MARK : '') + body.join('')
}

/** Sessions read these files at any time, and must never find half of one. `path` has no link in it. */
export function replaceFile(path: string, content: string): void {
  if (Buffer.byteLength(content) > MEGABYTE)
    throw conflict('write.would-be-too-large')
  mkdirSync(dirname(path), { recursive: true })
  writeAtomically(path, content)
}
