import { shortId } from '#shared/ids'
import { word } from '#shared/language/coded'
import { describeRewind } from '#shared/rewind'
import { oneLine, plural } from '#shared/text'
import { callLabel } from '#shared/tool-calls'
import {
  textOf,
  type CompactionEntry,
  type Entry,
  type HandoffEntry,
  type HookEntry,
  type InheritedEntry,
  type MessageEntry,
  type NoticeEntry,
  type ReplyBlock,
  type ResultEntry,
  type RewindEntry,
  type ToolCall,
} from '#shared/transcript'
import { indent, styled, type Line } from '../output'
import { outputLines } from './commands'
import { callInFull, diffLines } from './items'

const ORIGINS: Record<MessageEntry['origin'], string> = {
  user: 'You',
  task: 'Task',
  report: 'Report',
  agent: 'Message',
  system: 'Treeline',
}

/** An entry with nothing left out, after an empty line where it starts a turn. */
export function entryInFull(entry: Entry): Line[] {
  switch (entry.kind) {
    case 'segment':
      return []
    case 'message':
      return [
        ...speaker(senderOf(entry), entry),
        indent(entry.display ?? textOf(entry.content)),
        ...attachedLines(entry),
      ]
    case 'reply':
      return [...speaker('Agent', entry), ...entry.content.flatMap(blockLines)]
    case 'result':
      return [resultLine(entry, ''), ...resultBody(entry)]
    case 'notice':
      return [noticeLine(entry)]
    case 'hook':
      return [hookLine(entry)]
    case 'compaction':
      return ['', turningPoint(entry), styled('dim', indent(entry.summary))]
    case 'rewind':
      return ['', turningPoint(entry), ...entry.restored.map((path) => indent(path))]
    case 'handoff':
    case 'inherited':
      return ['', turningPoint(entry)]
  }
}

/** An entry as progress, a line for each event. A reply's text is left out, since it streams. */
export function entryInBrief(entry: Entry, cwd: string): Line[] {
  switch (entry.kind) {
    case 'segment':
    case 'message':
      return []
    case 'reply':
      return entry.content.flatMap((block) => (block.type === 'tool_use' ? [briefCall(block, cwd)] : []))
    case 'result':
      return entry.status === 'ok' ? [] : [resultLine(entry, oneLine(textOf(entry.content), 160))]
    case 'notice':
      return [noticeLine(entry)]
    case 'hook':
      return entry.outcome === 'ok' ? [] : [hookLine(entry)]
    case 'compaction':
    case 'handoff':
    case 'inherited':
    case 'rewind':
      return [turningPoint(entry)]
  }
}

function turningPoint(entry: CompactionEntry | HandoffEntry | InheritedEntry | RewindEntry): Line {
  if (entry.kind === 'rewind')
    return styled('bold', `── ${word(describeRewind(entry))} To undo it, rewind to ${shortId(entry.undo)}.`)
  if (entry.kind === 'handoff') return styled('bold', `── ${entry.from} handed over to ${entry.to}`)
  if (entry.kind === 'inherited') return styled('bold', `── Forked from ${shortId(entry.from)}`)
  return styled('bold', `── Compacted at ${plural(entry.tokensBefore, 'token')}`)
}

function senderOf({ origin, from }: MessageEntry): string {
  return from ? `${ORIGINS[origin]} from ${shortId(from)}` : ORIGINS[origin]
}

function attachedLines({ attachments = [] }: MessageEntry): Line[] {
  return attachments.map((name) => styled('dim', indent(`Attached: ${name}`)))
}

function speaker(name: string, { at }: Entry): Line[] {
  return ['', [styled('bold', name), styled('dim', `  ${new Date(at).toLocaleString()}`)]]
}

function blockLines(block: ReplyBlock): Line[] {
  if (block.type === 'text') return [indent(block.text)]
  if (block.type === 'thinking' && block.thinking) return [styled('dim', indent(block.thinking, '  ┊ '))]
  if (block.type !== 'tool_use') return []
  return [[styled('cyan', `  → ${block.name} `), indent(callInFull(block), '    ').trimStart()]]
}

function briefCall(call: ToolCall, cwd: string): Line {
  return styled('cyan', `  → ${callLabel(call, cwd)}`)
}

function resultLine({ status, summary }: ResultEntry, detail: string): Line {
  const text = `  ← ${[status, detail || summary].filter(Boolean).join(': ')}`
  return styled(status === 'ok' ? 'green' : 'red', text)
}

function resultBody({ content, diff, screen }: ResultEntry): Line[] {
  if (screen?.first === 0) return outputLines(screen, '    ')
  if (diff) return diffLines(diff).map((line) => ['  ', line].flat())
  return content.map((block) =>
    styled('dim', indent(block.type === 'text' ? block.text : '(an image)', '    ')),
  )
}

function noticeLine({ level, text }: NoticeEntry): Line {
  return styled(({ info: 'dim', warning: 'yellow', error: 'red' } as const)[level], indent(text, '  ! '))
}

function hookLine({ event, command, outcome, output }: HookEntry): Line {
  return styled(outcome === 'ok' ? 'dim' : 'red', indent(`${event} hook, ${outcome}: ${command}\n${output}`))
}
