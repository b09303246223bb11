import { hash } from 'node:crypto'
import { lstatSync, mkdirSync, readFileSync, statSync } from 'node:fs'
import { dirname } from 'node:path'
import { getBOMEncoding } from '@exodus/bytes/encoding-lite.js'
import { diffArrays } from 'diff'
import { applyEdits, modify, type JSONPath } from 'jsonc-parser'
import { decodeText, lostCharacters } from '#shared/decode-text'
import { conflict } from '#shared/errors'
import { isRecord } from '#shared/validation'
import { realPathOf } from '../../git/project'
import { writeAtomically } from '../../platform/atomic-write'
import { MEGABYTE } from '../../platform/text-file'
import { repeatedKeys } from '../reading/json'

// Edits to users' files, in the supervisor only. They are synchronous, so that no other change can come between
// reading a file and replacing it.

const BYTE_ORDER_MARK = '\ufeff'
const LINE_END = /\r\n?|\n/g
const MAX_DIFF_MS = 200

/** A user's file exactly as it is, or undefined if there is none. What it throws names the cause only, for the caller to word. */
export function readWritten(path: string): string | undefined {
  const stats = statSync(path, { throwIfNoEntry: false })
  if (!stats && lstatSync(path, { throwIfNoEntry: false })) throw conflict('write.broken-link')
  if (!stats) return undefined
  if (!stats.isFile()) throw conflict('write.not-a-file')
  if (stats.size > MEGABYTE) throw conflict('write.too-large')
  const bytes = readFileSync(path)
  const text = decodeText(bytes)
  if (lostCharacters(text, bytes) || text.includes('\0')) throw conflict('write.not-utf8')
  return getBOMEncoding(bytes) ? BYTE_ORDER_MARK + text : text
}

export function versionOf(written: string): string {
  return hash('sha256', written, 'base64url')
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
  if (Buffer.byteLength(content) > MEGABYTE) throw conflict('write.would-be-too-large')
  mkdirSync(dirname(path), { recursive: true })
  writeAtomically(path, content)
}

/** An undefined value removes the key, and an index of -1 appends to a list. */
export interface JsonEdit {
  at: JSONPath
  value: unknown
}

/**
 * Makes the edits that `plan` asks for, and leaves the rest of the file as it was written. `check` can refuse
 * the outcome by throwing. If it throws, nothing was changed.
 */
export async function editJsonFile(
  file: string,
  plan: (content: Record<string, unknown>) => JsonEdit[],
  check?: (content: unknown) => void,
): Promise<void> {
  const path = await realPathOf(file)
  const written = readWritten(path) ?? ''
  const before = written.trim() === '' ? '{}\n' : plainText(written)
  const content: unknown = JSON.parse(before)
  if (!isRecord(content)) throw conflict('write.not-a-record')
  const edits = plan(content)
  // The edit would go to the first of the two, and a reader takes the last.
  const repeated = repeatedKeys(before).find(({ key }) => edits.some(({ at }) => at.includes(key)))
  if (repeated) throw conflict('write.repeated-key', repeated)

  const indent = /^[ \t]+/m.exec(before)?.[0] ?? '  '
  const formattingOptions = { insertSpaces: !indent.includes('\t'), tabSize: indent.length }
  const after = edits.reduce(
    (text, { at, value }) => applyEdits(text, modify(text, at, value, { formattingOptions })),
    before,
  )
  const outcome: unknown = JSON.parse(after)
  check?.(outcome)
  if (after !== before) replaceFile(path, inStyleOf(written, after))
}

/** The edits that a JSON merge patch comes to. */
export function mergeEdits(content: unknown, patch: Record<string, unknown>, at: JSONPath = []): JsonEdit[] {
  return Object.entries(patch).flatMap(([key, value]): JsonEdit[] => {
    const present = isRecord(content) && Object.hasOwn(content, key) ? content[key] : undefined
    if (value === null) return present === undefined ? [] : [{ at: [...at, key], value: undefined }]
    if (!isRecord(value)) return [{ at: [...at, key], value }]
    const room = isRecord(present) ? [] : [{ at: [...at, key], value: {} }]
    return [...room, ...mergeEdits(present, value, [...at, key])]
  })
}
