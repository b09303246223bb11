import { isMap, isNode, isScalar, parseDocument, type Document } from 'yaml'
import { problemAt, type Problem } from '#shared/definitions'
import { unlessThrown } from '#shared/errors'
import { coded, type Coded } from '#shared/language/coded'
import { isRecord } from '#shared/validation'
import { lineAt } from '../../platform/text-file'
import { Field, fold, type KeyPath } from './field'

export interface MarkdownFile {
  /** Unset if the file has no frontmatter. */
  fields: Field
  body: string
  /** The number of lines above the body. */
  bodyOffset: number
}

const MAX_FRONTMATTER_CHARS = 65_536
const NESTED_KEYS = ['hooks', 'mcpservers']
/** YAML takes the end of "Fixes issue #12", and all of "#ff8800", for a comment. */
const HASH_IN_TEXT = /^(?:description|when_to_use|color):(?! *["'|>]).* #\S/im

/**
 * Splits a Markdown file into frontmatter and body. Undefined, and reported, if the frontmatter is beyond
 * use. `keys` are the ones that this kind of file takes, which tells a key from a line of prose.
 */
export function parseMarkdown(
  text: string,
  path: string,
  keys: readonly string[],
  problems: Problem[],
): MarkdownFile | undefined {
  const fail = (line: number, message: Coded): void =>
    void problems.push(problemAt(path, 'error', message, line))
  const opening = /^\s*---[^\S\n]*\n/.exec(text)?.[0]
  if (opening === undefined)
    return { fields: new Field(undefined, { path, problems }), body: text, bodyOffset: 0 }

  const firstLine = lineAt(text, opening.length)
  const rest = text.slice(opening.length)
  const closing = /^---+[^\S\n]*$/m.exec(rest)
  if (!closing || closing.index > MAX_FRONTMATTER_CHARS) {
    fail(firstLine - 1, coded(closing ? 'frontmatter.too-long' : 'frontmatter.unclosed'))
    return undefined
  }

  const written = rest.slice(0, closing.index)
  const yaml = parseAsMeant(written) ?? parseYaml(repair(written, keys, { path, problems, firstLine }))
  if (!yaml) {
    fail(firstLine, coded('frontmatter.unreadable'))
    return undefined
  }
  unescapeDescription(yaml)
  const lineOf = (keyPath: KeyPath): number =>
    firstLine - 1 + lineAt(yaml.text, offsetOf(yaml.document, keyPath))
  const bodyStart = opening.length + closing.index + closing[0].length
  return {
    fields: new Field(yaml.value, { path, problems, lineOf }),
    body: text.slice(bodyStart),
    bodyOffset: lineAt(text, bodyStart) - 1,
  }
}

/** Which lines of the frontmatter belong to which key, as `parseMarkdown` sees it. */
export function topLevelEntries(written: string, keys: readonly string[]): Entry[] {
  const contents = parseAsMeant(written)?.document.contents
  if (!isMap(contents)) return splitEntries(written, keys)
  const lines = written.split('\n')
  const starts = contents.items.flatMap(({ key }) =>
    isScalar(key) ? [{ key: String(key.value), lineIndex: lineAt(written, key.range?.[0] ?? 0) - 1 }] : [],
  )
  return starts.map((start, index) => ({
    ...start,
    lines: lines.slice(start.lineIndex, starts[index + 1]?.lineIndex),
  }))
}

/** Whether YAML reads an entry as its author meant it. */
export function isStrictEntry(text: string): boolean {
  return Object.keys(parseAsMeant(text)?.value ?? {}).length === 1
}

interface Yaml {
  text: string
  document: Document
  value: Record<string, unknown>
}

/** Scalars stay text, so that `name: 007` keeps its zeros. Each field's reader converts its own. */
function parseLoosely(text: string): Document {
  return parseDocument(text, {
    schema: 'failsafe',
    customTags: ['null'],
    prettyErrors: false,
    logLevel: 'error',
  })
}

function parseYaml(text: string): Yaml | undefined {
  // It throws for text that starts with an asterisk, which reads as an alias to nothing.
  return unlessThrown(() => {
    const document = parseLoosely(text)
    if (document.errors.length > 0 || document.warnings.length > 0) return undefined
    // The round trip refuses an alias that contains itself.
    const value: unknown = JSON.parse(JSON.stringify(document.toJS() ?? {}))
    return isRecord(value) ? { text, document, value } : undefined
  })
}

/** Undefined also for valid YAML that turns prose into something else, as with `argument-hint: [file]`. */
function parseAsMeant(text: string): Yaml | undefined {
  const yaml = HASH_IN_TEXT.test(text) ? undefined : parseYaml(text)
  const isMisread = ([key, value]: [string, unknown]): boolean =>
    DIALOGUE_LABEL.test(key) || (isProseKey(key) && typeof value === 'object' && value !== null)
  return yaml && !Object.entries(yaml.value).some(isMisread) ? yaml : undefined
}

/** Claude Code writes a description's line breaks as `\n`. Before a small letter that is a path, as in `C:\notes`. */
function unescapeDescription({ document, value }: Yaml): void {
  const key = Object.keys(value).find((each) => fold(each) === 'description')
  const node = key === undefined ? undefined : document.get(key, true)
  const isVerbatim = !isScalar(node) || (node.type !== 'PLAIN' && node.type !== 'QUOTE_DOUBLE')
  if (key === undefined || isVerbatim || typeof node.value !== 'string') return
  value[key] = node.value.replace(/\\n(?=user:|assistant:|[^\p{Ll}_]|$)/gu, '\n')
}

interface Place {
  path: string
  problems: Problem[]
  firstLine: number
}

/** Rewrites each entry that is not valid YAML as quoted text, and leaves every entry on its line. */
function repair(written: string, keys: readonly string[], { path, problems, firstLine }: Place): string {
  const entries = splitEntries(written, keys)
  const lastByKey = new Map(entries.map((entry) => [entry.key, entry]))
  const rewrite = (entry: Entry): string => {
    const drop = (severity: Problem['severity'], message: Coded, linesDown = 0): string => {
      problems.push(problemAt(path, severity, message, firstLine + entry.lineIndex + linesDown))
      return ''
    }
    const text = entry.lines
      .map((line) => line.replace(/^\s+/, (indent) => indent.replace(/\t/g, '  ').replace(/\s/g, ' ')))
      .join('\n')
    if (entry.key === undefined) {
      const isComment = entry.lines.every((line) => /^\s*(?:#|$)/.test(line))
      return isComment ? '' : drop('warning', coded('frontmatter.stray-line'))
    }
    if (lastByKey.get(entry.key) !== entry) {
      return drop('warning', coded('frontmatter.repeated', { key: entry.key }))
    }
    if (Object.keys(parseAsMeant(text)?.value ?? {}).join() === entry.key) return text
    if (!NESTED_KEYS.includes(fold(entry.key))) return `${entry.key}: ${JSON.stringify(looseText(entry))}`
    const [error] = parseLoosely(text).errors
    const message = coded('frontmatter.invalid-yaml', { key: entry.key })
    return drop('error', message, lineAt(text, error?.pos[0] ?? 0) - 1)
  }
  return entries
    .map((entry) => {
      const text = rewrite(entry)
      return text + '\n'.repeat(entry.lines.length + 1 - lineAt(text, text.length))
    })
    .join('')
}

/** Where the key is, or else the nearest thing above it that exists. */
function offsetOf(document: Document, keys: KeyPath): number {
  if (keys.length === 0) return 0
  const parentKeys = keys.slice(0, -1)
  const parent = document.getIn(parentKeys, true)
  const node = isMap(parent)
    ? parent.items.find(({ key }) => isScalar(key) && key.value === keys.at(-1))?.key
    : document.getIn(keys, true)
  return (isNode(node) ? node.range?.[0] : undefined) ?? offsetOf(document, parentKeys)
}

/** A top-level key of frontmatter with the lines that belong to it. Stray lines have no key. */
export interface Entry {
  key?: string
  lineIndex: number
  lines: string[]
}

const LABEL = /^([A-Za-z_][\w-]*)[^\S\n]*[:：](?!\/\/)/
const DIALOGUE_LABEL = /^(?:[Uu]ser|[Aa]ssistant|Context)$/

/** Divides frontmatter that is not valid YAML as its author would: prose at the margin starts no key. */
function splitEntries(frontmatter: string, keys: readonly string[]): Entry[] {
  const known = new Set(keys.map(fold))
  const examples = [...frontmatter.matchAll(/<example>(?:(?!<example>)[^])*?<\/example>/g)]

  const entries: Entry[] = []
  let offset = 0
  for (const [lineIndex, line] of frontmatter.split('\n').entries()) {
    const current = entries.at(-1)
    const inProse = isProseKey(current?.key ?? '')
    const label = LABEL.exec(line)?.[1]
    const isSentence =
      examples.some(({ index, 0: example }) => index < offset && offset < index + example.length) ||
      (inProse && label !== undefined && readsAsProse(label, known))
    const key = isSentence ? undefined : label
    if (current && key === undefined && (inProse || continues(current, line))) current.lines.push(line)
    else entries.push({ key, lineIndex, lines: [line] })
    offset += line.length + 1
  }
  return entries
}

/** Keys whose value is free text, whatever YAML would make of it. */
function isProseKey(key: string): boolean {
  return ['description', 'whentouse', 'argumenthint', 'initialprompt'].includes(fold(key))
}

function readsAsProse(label: string, knownKeys: Set<string>): boolean {
  return DIALOGUE_LABEL.test(label) || (/^[A-Z]/.test(label) && !knownKeys.has(fold(label)))
}

/** Other text at the margin is a stray line, which must not end up in a name or a list of tools. */
function continues({ key, lines }: Entry, line: string): boolean {
  return key === undefined || /^(?:[-\s#\]}]|$)/.test(line) || /[,[]\s*$/.test(lines.at(-1) ?? '')
}

/** An entry's value as plain text, less the YAML marks that its author put around it. */
function looseText({ lines }: Entry): string {
  const text = lines
    .filter((line) => !line.startsWith('# '))
    .map((line) => line.trim())
    .join('\n')
    .replace(LABEL, '')
    .replace(/^ *[|>][-+]?\n/, '')
    .trim()
  return /^(["'])([^]*)\1$/.exec(text)?.[2] ?? text
}
