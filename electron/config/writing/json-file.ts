import { applyEdits, modify, type JSONPath } from 'jsonc-parser'
import { conflict } from '#shared/errors'
import { isRecord } from '../reading/field'
import { repeatedKeys } from '../reading/json'
import { realPathOf } from '../../git/project'
import { inStyleOf, plainText, readWritten, replaceFile } from './written-file'

/** An undefined value removes the key, and an index of -1 appends to a list. */
export interface JsonEdit {
  at: JSONPath
  value: unknown
}

/**
 * Makes the edits that `plan` asks for, and leaves the rest of the file as it was written. `check` can refuse
 * the outcome by throwing. What this throws is a clause, and then nothing was changed.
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
  if (repeated)
    throw conflict('write.repeated-key', { key: repeated.key, line: repeated.line })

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
