import { isDeepStrictEqual } from 'node:util'
import { invalid } from '#shared/errors'
import { fold } from '../reading/field'
import { isStrictEntry, parseMarkdown, topLevelEntries } from '../reading/frontmatter'
import { entryLines, type Value } from './frontmatter-entry'

const FRAME = /^(\s*---[^\S\n]*\n)([^]*?)(^---+[^\S\n]*$)([^]*)/m
/** Blank lines and comments at the margin belong to what follows them. */
const GAP = /^(?:#.*|\s*)$/

/**
 * Sets a key, or removes it if `value` is undefined, by replacing that key's lines and no others. So it also
 * works on frontmatter that is not valid YAML. `keys` are as for `parseMarkdown`.
 */
export function withKey(
  text: string,
  key: string,
  value: Value | undefined,
  keys: readonly string[],
): string {
  const [opening, written, closing, body] = partsOf(text)
  const lines = written.split('\n').slice(0, -1)
  const own = topLevelEntries(written, keys).filter((entry) => fold(entry.key ?? '') === fold(key))
  if (own.length === 0 && value !== undefined) lines.push(...entryLines(key, value, undefined))
  for (const [index, entry] of own.toReversed().entries()) {
    const length = entry.lines.findLastIndex((line) => !GAP.test(line)) + 1
    const old = entry.lines
      .slice(0, length)
      .join('\n')
      .replace(/^\t+/gm, (tabs) => '  '.repeat(tabs.length))
    // Of a key that is set twice, the last counts.
    const isKept = index === 0 && value !== undefined
    const fresh = isKept ? entryLines(entry.key ?? key, value, isStrictEntry(old) ? old : undefined) : []
    lines.splice(entry.lineIndex, length, ...fresh)
  }
  const edited = opening + lines.map((line) => `${line}\n`).join('') + closing + body
  if (isDeepStrictEqual(otherValues(edited, key, keys), otherValues(text, key, keys))) return edited
  throw invalid('frontmatter.tied-key', { key })
}

/** Keeps the blank lines that stand around the body. */
export function withBody(text: string, body: string): string {
  const [opening, written, closing, old] = partsOf(text)
  const isBlank = old.trim() === ''
  const above = isBlank ? '\n\n' : (/^\s*\n/.exec(old)?.[0] ?? '\n')
  const below = isBlank ? '\n' : old.slice(old.trimEnd().length)
  return opening + written + closing + (body.trim() === '' ? '\n' : above + body.trimEnd() + below)
}

/** A text without frontmatter gets an empty one. */
function partsOf(text: string): [opening: string, written: string, closing: string, body: string] {
  const match = FRAME.exec(text)
  if (match?.index !== 0) return ['---\n', '', '---', text === '' ? '\n' : `\n\n${text}`]
  const [, opening = '', written = '', closing = '', body = ''] = match
  return [opening, written, closing, body]
}

/** Anchors and one-line maps tie keys together, so an edit is judged by what the file then means. */
function otherValues(text: string, key: string, keys: readonly string[]): unknown {
  const file = parseMarkdown(text, '', keys, [])
  const others = file?.fields.entries().filter((entry) => fold(entry.key) !== fold(key))
  return others?.map((entry) => [entry.key, entry.value])
}
