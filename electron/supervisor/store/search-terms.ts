import { stripVTControlCharacters } from 'node:util'
import { fold, withoutWrappers } from '#shared/search-text'
import { textOf, type EntryBody, type ReplyBlock } from '#shared/transcript'

// SQLite's `ascii` tokenizer splits at ASCII punctuation and spaces, and folds ASCII case. The rest is done
// here, alike for text and queries. Changing it calls for a migration that rebuilds the index.

/** Scripts that join words or particles without a space, and emoji. */
const UNSPACED =
  '\\p{scx=Han}\\p{scx=Hangul}\\p{scx=Hiragana}\\p{scx=Katakana}\\p{sc=Thai}\\p{sc=Lao}\\p{sc=Khmer}\\p{sc=Myanmar}\\p{Extended_Pictographic}'
const UNSPACED_RUN = new RegExp(`[${UNSPACED}]+`, 'gu')
const ENDS_UNSPACED = new RegExp(`[${UNSPACED}]$`, 'u')
const SEPARATORS = /(?:[^\p{L}\p{N}\p{M}\p{Extended_Pictographic}]|\p{Variation_Selector})+/gu
const NON_ASCII_RUN = /\P{ASCII}+/gu

/** A shorter start of a word would stand for too many words. */
const MIN_PREFIX = 3

/** Overlapping pairs of characters, then the last one alone: 권한을 gives 권한, 한을 and 을. */
function pairs(run: string): string {
  const characters = Array.from(run)
  return ` ${characters.map((character, index) => character + (characters[index + 1] ?? '')).join(' ')} `
}

function split(text: string): string {
  return text.replace(NON_ASCII_RUN, (run) => fold(run).replace(SEPARATORS, ' ').replace(UNSPACED_RUN, pairs))
}

/** What the index is given for an entry. */
export function searchTerms(entry: EntryBody): string {
  return split(entryText(entry))
}

export interface Query {
  /** For FTS5, with every word whole. */
  expression: string
  /** The last word, if it may also be the start of a longer one. A `*` after the expression asks for that. */
  openEnd: string | undefined
  /** Finds the query's parts in folded text. */
  pattern: RegExp
  /** Its longest run of ASCII letters and digits, which any ASCII text that matches must hold. */
  longestWord: string
  /** For a text that is not in the index. */
  matches: (text: string) => boolean
}

/** Undefined if there is nothing to look for. Only letters and digits reach SQLite, so no query is an error. */
export function parseQuery(typed: string): Query | undefined {
  const parts = (typed.match(/["“][^"”]*["”]|\S+/g) ?? [])
    .map((part) => fold(part).replace(SEPARATORS, ' ').trim())
    .filter(Boolean)
  const last = parts.at(-1)?.split(' ').at(-1)
  if (last === undefined) return undefined
  const mayGoOn = last.length >= MIN_PREFIX && !ENDS_UNSPACED.test(last) && !/["”]\s*$/.test(typed)
  const patterns = parts.toSorted((a, b) => b.length - a.length).map(patternOf)
  const each = parts.map((part, index) => {
    const isWhole = /[a-z0-9]$/.test(part) && !(mayGoOn && index === parts.length - 1)
    return new RegExp(patternOf(part) + (isWhole ? '(?![a-z0-9])' : ''), 'u')
  })
  const words = parts.join(' ').match(/[a-z0-9]+/g) ?? []
  return {
    longestWord: words.reduce((longest, word) => (word.length > longest.length ? word : longest), ''),
    matches: (text) => {
      const folded = fold(text)
      return each.every((pattern) => pattern.test(folded))
    },
    expression: parts.map(phraseOf).join(' '),
    openEnd: mayGoOn ? phraseOf(last) : undefined,
    pattern: new RegExp(patterns.join('|'), 'gu'),
  }
}

function phraseOf(part: string): string {
  const terms = split(part).split(' ').filter(Boolean)
  if (!ENDS_UNSPACED.test(part)) return `"${terms.join(' ')}"`
  // The text may go on where the query ends, and then its last character is the start of a pair.
  const endsInPair = Array.from(part.match(UNSPACED_RUN)?.at(-1) ?? '').length > 1
  return endsInPair ? `"${terms.slice(0, -1).join(' ')}"` : `"${terms.join(' ')}"*`
}

function patternOf(part: string): string {
  const words = part.replace(UNSPACED_RUN, ' $& ').split(' ').filter(Boolean)
  return (/^[a-z0-9]/.test(part) ? '(?<![a-z0-9])' : '') + words.join('[^\\p{L}\\p{N}]*')
}

/** Deeper than any tool's input, and far from the end of the stack. */
const MAX_DEPTH = 32

/** The text of an entry that can be searched. System prompts, which every agent repeats, are left out. */
export function entryText(entry: EntryBody): string {
  const text = rawText(entry)
  // A colour code ends in a letter, which would join the word after it.
  return text.includes('\x1b') ? stripVTControlCharacters(text) : text
}

function rawText(entry: EntryBody): string {
  switch (entry.kind) {
    case 'message': {
      const text =
        entry.display === undefined ? textOf(entry.content) : withoutWrappers(textOf(entry.content))
      return entry.display && !text.includes(entry.display) ? `${entry.display}\n${text}` : text
    }
    case 'reply':
      return entry.content.flatMap(blockText).join('\n')
    case 'result':
      return withoutWrappers(textOf(entry.content))
    case 'notice':
      return entry.text
    case 'hook':
      return `${entry.command}\n${entry.output}`
    case 'compaction':
      return entry.summary
    default:
      return ''
  }
}

function blockText(block: ReplyBlock): string[] {
  if (block.type === 'text') return [block.text]
  if (block.type === 'thinking') return [block.thinking]
  return block.type === 'tool_use' ? [block.name, ...valuesIn(block.input, MAX_DEPTH)] : []
}

function valuesIn(value: unknown, depth: number): string[] {
  if (typeof value === 'string' || typeof value === 'number') return [String(value)]
  if (typeof value !== 'object' || value === null || depth === 0) return []
  return Object.values(value).flatMap((inner) => valuesIn(inner, depth - 1))
}
