import { stripVTControlCharacters } from 'node:util'
import { withoutWrappers } from '#shared/search-text'
import { textOf, type EntryBody, type ReplyBlock } from '#shared/transcript'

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
