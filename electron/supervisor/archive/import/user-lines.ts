import { stripVTControlCharacters } from 'node:util'
import { formatPatch } from 'diff'
import type { DenialCause } from '#shared/permissions'
import { REFUSED_IN_INBOX } from '#shared/terminals'
import { oneLine } from '#shared/text'
import { textOf, type Content, type MessageEntry, type ResultEntry } from '#shared/transcript'
import type { ImportedDenial } from '../../store/imports'
import type { LineOf, ToolResult } from './format'
import { tagged } from './spawns'

/** What Claude Code itself puts in the user's turn. */
const INJECTED =
  /<(system-reminder|ide_opened_file|ide_selection|ide_diagnostics|local-command-caveat|user-prompt-submit-hook|fork-boilerplate)>[^]*?<\/\1>/g
const COMMAND_OUTPUT = /<\/?(local-command|bash)-std(out|err)>/g
const TEAMMATE = /<teammate-message teammate_id="([^"]*)"[^>]*>\s*([^]*?)\s*<\/teammate-message>/g

interface UserMessage {
  entry: MessageEntry
  /** What a person reads of it. */
  text: string
  /** A prompt or a report calls for a reply, and a command may not. `injected` text is Claude Code's own. */
  role: 'prompt' | 'report' | 'command' | 'injected'
}

/** Most user lines are not typed by a person. This finds the real sender, and removes the wrapping tags. */
export function interpretMessage(
  content: Content[],
  {
    isMeta = false,
    isLead,
    agentOf,
  }: { isMeta?: boolean; isLead: boolean; agentOf: (key: string) => MessageEntry['from'] },
): UserMessage {
  const whole = textOf(content)
  const message = (
    role: UserMessage['role'],
    origin: MessageEntry['origin'],
    text: string,
    from?: MessageEntry['from'],
  ): UserMessage => ({
    entry: { kind: 'message', origin, from, content, display: text === whole ? undefined : text },
    text,
    role,
  })
  const sender = isLead ? 'user' : 'task'
  const text = whole.includes('<') ? whole.replace(INJECTED, '').trim() : whole
  const opening = /^<([\w-]+)/.exec(text)?.[1] ?? ''

  if (opening === 'task-notification') {
    const report = tagged(text, 'result') ?? tagged(text, 'summary') ?? text
    return message('report', 'report', report, agentOf(tagged(text, 'task-id') ?? ''))
  }
  if (opening === 'teammate-message') {
    const fromLead = !isLead && text.startsWith('<teammate-message teammate_id="team-lead"')
    return fromLead
      ? message('prompt', 'task', text.replace(TEAMMATE, '$2'))
      : message('report', 'agent', text.replace(TEAMMATE, '$1: $2'))
  }
  if (/^command-(name|message)$/.test(opening)) {
    return message(
      'command',
      sender,
      `${tagged(text, 'command-name') ?? ''} ${tagged(text, 'command-args') ?? ''}`.trim(),
    )
  }
  if (opening === 'bash-input') return message('command', sender, `! ${tagged(text, 'bash-input') ?? ''}`)
  if (/^(local-command|bash)-std(out|err)$/.test(opening)) {
    return message('injected', 'system', stripVTControlCharacters(text.replace(COMMAND_OUTPUT, '')).trim())
  }
  const isEmpty = text.trim() === '' && content.every(({ type }) => type === 'text')
  if (isMeta || isEmpty)
    return message(
      'injected',
      'system',
      whole.replace(INJECTED, (part) => part.replace(/^<.*?>|<[^<]*>$/g, '')).trim(),
    )
  return message('prompt', sender, text)
}

type Denial = Pick<ImportedDenial, 'cause' | 'reason' | 'status'>

export const INTERRUPTED = '[Request interrupted by user'

const END_CHARS = 10_000

const CAUSES_BY_REASON = new Map<string | undefined, DenialCause>([
  ['asyncAgent', 'background'],
  ['rule', 'rule'],
  ['hook', 'hook'],
  ['classifier', 'classifier'],
  ['mode', 'mode'],
])

/**
 * Older versions mark a denial only by its wording. Each pattern is anchored at the start, so that a failed
 * command that prints such words is not taken for a denial.
 */
const WORDINGS: [RegExp, DenialCause][] = [
  [
    /^(The user doesn['’]t want to (proceed with this tool use|take this action)|User rejected tool use)/,
    'user',
  ],
  [/^Permission to use [^]* has been auto-denied/, 'background'],
  [/^Permission to use [^]* has been denied/, 'rule'],
  [/^File is in a directory that is denied by your permission settings/, 'rule'],
  [/^Claude requested permissions to [^]* you haven['’]t granted it yet/, 'mode'],
  [/^This (Bash )?command requires approval/, 'mode'],
  [/^(?!Exit code)(.*\n)?.*(The following parts? requires? approval| was blocked\. For security, )/, 'mode'],
]

export function denialOf(result: ToolResult, line: LineOf<'user'>): Denial | undefined {
  const { permissionDecision: decision, toolDenialKind, toolUseResult, treeline } = line
  if (!result.is_error || decision?.decision === 'accept') return undefined
  if (treeline?.denial) return treeline.denial
  const text = bare(textOf(result.content))
  const said = toolUseResult && 'said' in toolUseResult ? bare(toolUseResult.said) : ''
  const worded = WORDINGS.find(([pattern]) => pattern.test(text) || pattern.test(said))?.[1]
  if (!worded && decision?.decision !== 'reject' && !toolDenialKind) return undefined
  // A headless lead's unanswered prompt is "user-rejected" too, but its source is the configuration.
  const byUser = decision ? decision.source?.startsWith('user') : toolDenialKind === 'user-rejected'
  const marked = byUser ? 'user' : toolDenialKind === 'permission-rule' ? 'rule' : 'mode'
  const cause = text.startsWith(REFUSED_IN_INBOX)
    ? 'user'
    : (CAUSES_BY_REASON.get(decision?.reasonType) ?? worded ?? marked)
  return cause === 'user'
    ? { cause, reason: 'The user refused it.', status: 'refused' }
    : { cause, reason: oneLine(text, 300) || 'Claude Code denied it.', status: 'open' }
}

/** A denial may quote a command of any length, and its wording stands at the two ends. */
function bare(text: string): string {
  return (text.length > 2 * END_CHARS ? text.slice(0, END_CHARS) + text.slice(-END_CHARS) : text)
    .replace(/<\/?tool_use_error>/g, '')
    .replace(/^\s*(Error: )?/, '')
}

export function resultEntry(result: ToolResult, line: LineOf<'user'>, isDenied: boolean): ResultEntry {
  const { tool_use_id: callId, content, is_error: failed } = result
  const wasInterrupted = line.treeline?.interrupted ?? (failed && textOf(content).startsWith(INTERRUPTED))
  const status = isDenied ? 'denied' : wasInterrupted ? 'interrupted' : failed ? 'error' : 'ok'
  return { kind: 'result', callId, status, content, diff: line.treeline?.diff ?? diffOf(line) }
}

function diffOf({ toolUseResult: detail }: LineOf<'user'>): string | undefined {
  if (!detail || 'said' in detail || !detail.structuredPatch?.length) return undefined
  const { filePath: name = '', structuredPatch: hunks } = detail
  return formatPatch({
    oldFileName: name,
    newFileName: name,
    oldHeader: undefined,
    newHeader: undefined,
    hunks,
  })
}
