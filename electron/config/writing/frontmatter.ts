import { isDeepStrictEqual } from 'node:util'
import { Document, isMap, isNode, isScalar, isSeq, parseDocument, Scalar, YAMLSeq, type Node } from 'yaml'
import { invalid } from '#shared/errors'
import { fold } from '../reading/field'
import { isStrictEntry, parseMarkdown, topLevelEntries } from '../reading/frontmatter'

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

export type Value = string | number | boolean | string[]

/**
 * The lines of `key: value`. `written` is the entry that they replace, if that is valid YAML: its comments,
 * its quotes and its kind of list are kept.
 */
function entryLines(key: string, value: Value, written: string | undefined): string[] {
  const parsed = parseDocument(written ?? '', { logLevel: 'error' })
  const document: Document = isMap(parsed.contents) && parsed.errors.length === 0 ? parsed : new Document({})
  const [pair] = isMap(document.contents) ? document.contents.items : []
  const old = pair?.value
  const node = Array.isArray(value) ? listNode(value, old) : scalarNode(value, old)
  if (isScalar(old) || isSeq(old))
    Object.assign(node, { comment: old.comment, commentBefore: old.commentBefore })
  if (pair) pair.value = node
  else document.set(key, node)
  const indentSeq = !/^-/m.test(written ?? '')
  return document.toString({ lineWidth: 0, flowCollectionPadding: false, indentSeq }).trimEnd().split('\n')
}

function scalarNode(value: string | number | boolean, old: unknown): Scalar {
  const node = new Scalar(value)
  if (typeof value !== 'string') return node
  if (value.includes('\n')) node.type = Scalar.BLOCK_LITERAL
  // Elsewhere a description's `\n` may be read as a line break.
  else if (value.includes('\\n')) node.type = Scalar.QUOTE_SINGLE
  else if (isScalar(old) && old.type?.startsWith('QUOTE')) node.type = old.type
  return node
}

function listNode(names: string[], old: unknown): Node {
  if (!isSeq(old) && names.length > 0) return scalarNode(names.join(', '), old)
  const items = isSeq(old) ? old.items : []
  const list = new YAMLSeq()
  list.flow = isSeq(old) && old.flow
  const kept = names.map((name) => items.find((item) => isScalar(item) && item.value === name))
  const gone = new Set(items.filter((item) => !kept.includes(item)))
  let previous = -1
  list.items = names.map((name, index) => {
    // A new name takes over the comments of the entry for the same tool, or else of the one in its place.
    const sameTool = [...gone].find((item) => toolOf(item) === toolOf(name))
    const inPlace = items[previous + 1]
    const isSpokenFor = names.some((other, at) => !kept[at] && toolOf(other) === toolOf(inPlace))
    const before = kept[index] ?? sameTool ?? (gone.has(inPlace) && !isSpokenFor ? inPlace : undefined)
    if (before) previous = items.indexOf(before)
    gone.delete(before)
    return kept[index] ?? Object.assign(scalarNode(name, before ?? items[0]), commentsOf(before))
  })
  return list
}

function toolOf(entry: unknown): string {
  return String(isMap(entry) ? entry.items[0]?.key : entry).replace(/\(.*/s, '')
}

function commentsOf(node: unknown): Pick<Scalar, 'comment' | 'commentBefore' | 'spaceBefore'> {
  if (!isNode(node)) return {}
  // YAML reads `- Bash(git commit: *) # why` as a map, and gives the comment to its value.
  const comment = node.comment ?? (isMap(node) ? commentsOf(node.items[0]?.value).comment : undefined)
  return { comment, commentBefore: node.commentBefore, spaceBefore: node.spaceBefore }
}
