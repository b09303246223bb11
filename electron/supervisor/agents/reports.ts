import type { Item } from '#shared/inbox'
import { callLabel } from '#shared/tool-calls'
import { callsOf, textOf, type ReplyEntry } from '#shared/transcript'
import type { AgentRecord, Phase } from '../../store/agents'

export interface Ending {
  agent: AgentRecord
  /** What it has to say. */
  words: string
  /** It gives its parent no id. */
  oneShot: boolean
  /** Its own denials since its last report, and those still open below it. */
  denials: readonly Item[]
}

const MAX_DENIALS_NAMED = 20
/** How many remarks back a report may stand that came with a last few calls. */
const LAST_REMARKS = 3

/** Calls that find nothing out, so that what is said beside them does not merely announce them. */
const BOOKKEEPING = new Set(['TaskUpdate', 'TaskCreate', 'TaskStop', 'SendMessage'])

const ENDINGS: Partial<Record<Phase, string>> = { failed: 'failed', stopped: 'was stopped' }

export function nameOf({ kind, type, name, description }: AgentRecord): string {
  if (kind === 'teammate') return `Your teammate ${name ?? ''}`
  return `The ${kind === 'fork' ? 'fork' : `${type} agent`}${name ? ` ${name}` : ''} "${description}"`
}

/**
 * An agent's last words are not always its report: a hook, a message or a late child can make it go on, and it
 * can report beside a last call. So this is every answer among its `replies`, and no running commentary.
 */
export function wordsOf({ kind, phase, result }: AgentRecord, replies: readonly ReplyEntry[]): string {
  const ending = result ?? ''
  const said = replies
    .map((reply) => ({ text: textOf(reply.content).trim(), calls: callsOf(reply) }))
    .filter(({ text }) => text !== '')
  const answers = said.filter(({ calls }) => calls.length === 0)
  const longest = Math.max(ending.length, ...answers.map(({ text }) => text.length))
  // A tool's answer may rightly be one word.
  const mayHoldReport = phase === 'completed' && (kind !== 'tool' || longest === 0)
  const remarks = said.filter(({ calls }) => mayHoldReport && calls.length > 0)
  const [fullest] = remarks.toSorted((a, b) => b.text.length - a.text.length)
  const reports = [
    ...answers,
    ...(fullest && fullest.text.length > longest ? [fullest] : []),
    ...remarks.slice(-LAST_REMARKS).filter(({ calls }) => calls.every(({ name }) => BOOKKEEPING.has(name))),
  ]
  const earlier = said
    .filter((each) => reports.includes(each))
    .map(({ text }) => text)
    .filter((text) => !ending.includes(text))
  const parts = phase === 'completed' ? [...new Set(earlier), ending] : [ending, ...new Set(earlier)]
  return parts.join('\n\n').trim()
}

/** What a parent is told when its child ends. Treeline's facts come first, so the child's words cannot hide them. */
export function reportOf({ agent, words, oneShot, denials }: Ending): string {
  // A tool gives its output alone, so that a caller can use it as it is.
  const isPlain = agent.kind === 'tool' && agent.phase === 'completed' && !agent.background && !agent.retryOf
  const ending = ENDINGS[agent.phase] ?? (agent.kind === 'teammate' ? 'went idle' : 'finished')
  const lines = isPlain ? [] : [`${nameOf(agent)} ${ending}.`]
  if (!oneShot && agent.kind !== 'tool') lines.push(`agentId: ${agent.id}`)
  if (agent.retryOf)
    lines.push(
      'The user ran it again in the foreground after a denial. This report replaces the earlier one.',
    )
  if (agent.worktree && !agent.worktree.removed) {
    lines.push(`Its work is in the worktree ${agent.worktree.path}, on the branch ${agent.worktree.branch}.`)
  }
  if (denials.length > 0) {
    lines.push(
      'These calls were denied and did not run, so its work may be incomplete whatever it says. The user can see them and retry; do not work around them.',
      ...denials.slice(0, MAX_DENIALS_NAMED).map(describeDenial),
    )
    if (denials.length > MAX_DENIALS_NAMED) lines.push(`- and ${denials.length - MAX_DENIALS_NAMED} more`)
  }
  return `${lines.join('\n')}\n\n${words}`.trim()
}

export function describeDenial(denial: Item): string {
  const label = callLabel({ name: denial.tool, input: denial.input })
  return `- ${denial.tool === 'Bash' ? `Bash: ${label}` : label} (${denial.reason})`
}
