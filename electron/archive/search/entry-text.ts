import { stripVTControlCharacters } from 'node:util'
import { textOf, type EntryBody, type ReplyBlock } from '#shared/transcript'

/** Deeper than any tool's input, and far from the end of the stack. */
const MAX_DEPTH = 32

/** What Claude Code and Treeline wrap text in for the model. A person is shown the text alone. */
const WRAPPERS =
  /<\/?(task-notification|teammate-message|system-reminder|tool_use_error|persisted-output|retrieval_status|usage|attached-file|fork-boilerplate|user-prompt-submit-hook|ide_\w+|(local-)?command-[a-z]+|bash-(input|std\w+))( [^<>]*)?>/g
/** These are also ordinary XML, so they are taken out only beside a wrapper. */
const FIELDS =
  /<\/?(result|summary|status|output|task[-_](id|type)|tool-use-id|output-file|exit_code|total_tokens|subagent_tokens|tool_uses|duration_ms|note)>/g

/** The text of an entry that can be searched. System prompts, which every agent repeats, are left out. */
export function entryText(entry: EntryBody): string {
  const text = rawText(entry)
  // A colour code ends in a letter, which would join the word after it.
  return text.includes('\x1b') ? stripVTControlCharacters(text) : text
}

function unwrapped(text: string): string {
  const bare = text.includes('<') ? text.replace(WRAPPERS, ' ') : text
  return bare.length === text.length ? text : bare.replace(FIELDS, ' ')
}

function rawText(entry: EntryBody): string {
  switch (entry.kind) {
    case 'message': {
      const text = entry.display === undefined ? textOf(entry.content) : unwrapped(textOf(entry.content))
      return entry.display && !text.includes(entry.display) ? `${entry.display}\n${text}` : text
    }
    case 'reply':
      return entry.content.flatMap(blockText).join('\n')
    case 'result':
      return unwrapped(textOf(entry.content))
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
