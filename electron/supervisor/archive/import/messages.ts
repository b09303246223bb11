import { stripVTControlCharacters } from 'node:util'
import { textOf, type Content, type MessageEntry } from '#shared/transcript'
import { tagged } from './spawns'

/** What Claude Code itself puts in the user's turn. */
const INJECTED =
  /<(system-reminder|ide_opened_file|ide_selection|ide_diagnostics|local-command-caveat|user-prompt-submit-hook|fork-boilerplate)>[^]*?<\/\1>/g
const COMMAND_OUTPUT = /<\/?(local-command|bash)-std(out|err)>/g
const TEAMMATE = /<teammate-message teammate_id="([^"]*)"[^>]*>\s*([^]*?)\s*<\/teammate-message>/g

export interface Said {
  entry: MessageEntry
  /** What a person reads of it. */
  text: string
  /** A prompt and a report call for a reply. A command may not, and the rest is nobody's word. */
  role: 'prompt' | 'report' | 'command' | 'aside'
}

/** Most user lines are not from a person. This tells who spoke, and takes the wrapping off. */
export function interpretMessage(
  content: Content[],
  {
    isMeta = false,
    isLead,
    agentOf,
  }: { isMeta?: boolean; isLead: boolean; agentOf: (key: string) => MessageEntry['from'] },
): Said {
  const whole = textOf(content)
  const said = (
    role: Said['role'],
    origin: MessageEntry['origin'],
    text: string,
    from?: MessageEntry['from'],
  ): Said => ({
    entry: { kind: 'message', origin, from, content, display: text === whole ? undefined : text },
    text,
    role,
  })
  const speaker = isLead ? 'user' : 'task'
  const text = whole.includes('<') ? whole.replace(INJECTED, '').trim() : whole
  const opening = /^<([\w-]+)/.exec(text)?.[1] ?? ''

  if (opening === 'task-notification') {
    const report = tagged(text, 'result') ?? tagged(text, 'summary') ?? text
    return said('report', 'report', report, agentOf(tagged(text, 'task-id') ?? ''))
  }
  if (opening === 'teammate-message') {
    const fromLead = !isLead && text.startsWith('<teammate-message teammate_id="team-lead"')
    return fromLead
      ? said('prompt', 'task', text.replace(TEAMMATE, '$2'))
      : said('report', 'agent', text.replace(TEAMMATE, '$1: $2'))
  }
  if (/^command-(name|message)$/.test(opening)) {
    return said(
      'command',
      speaker,
      `${tagged(text, 'command-name') ?? ''} ${tagged(text, 'command-args') ?? ''}`.trim(),
    )
  }
  if (opening === 'bash-input') return said('command', speaker, `! ${tagged(text, 'bash-input') ?? ''}`)
  if (/^(local-command|bash)-std(out|err)$/.test(opening)) {
    return said('aside', 'system', stripVTControlCharacters(text.replace(COMMAND_OUTPUT, '')).trim())
  }
  const isEmpty = text.trim() === '' && content.every(({ type }) => type === 'text')
  if (isMeta || isEmpty)
    return said(
      'aside',
      'system',
      whole.replace(INJECTED, (part) => part.replace(/^<.*?>|<[^<]*>$/g, '')).trim(),
    )
  return said('prompt', speaker, text)
}
