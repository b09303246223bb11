import type { Item } from '#shared/inbox'
import { callLabel } from '#shared/tool-calls'
import { callsOf, textOf, type ReplyEntry } from '#shared/transcript'
import type { AgentRecord, Phase } from '../store/agents'

export interface Ending {
  agent: AgentRecord
  /** The text of its report. */
  words: string
  /** It cannot be resumed, so its parent is not told its id. */
  oneShot: boolean
  /** Its own denials since its last report, and those still open below it. */
  denials: readonly Item[]
}

const MAX_DENIALS_NAMED = 20
/** How much of an agent's running commentary its parent gets, besides the longest remark. */
const MAX_REMARK_CHARS = 4000

const ENDINGS: Partial<Record<Phase, string>> = { failed: 'failed', stopped: 'was stopped' }

export function nameOf({ kind, type, name, description }: AgentRecord): string {
  if (kind === 'teammate') return `Your teammate ${name ?? ''}`
  return `The ${kind === 'fork' ? 'fork' : `${type} agent`}${name ? ` ${name}` : ''} "${description}"`
}

/**
 * An agent's last reply is not always its report: a hook, a message or a late child can make it continue, and it
 * can state a finding beside any tool call. So this joins every final reply, then the text that came with calls.
 */
export function wordsOf({ kind, phase, result }: AgentRecord, replies: readonly ReplyEntry[]): string {
  const ending = result ?? ''
  const textsOf = (some: readonly ReplyEntry[]): string[] => [
    ...new Set(some.map(({ content }) => textOf(content).trim())),
  ]
  const earlier = textsOf(replies.filter((reply) => callsOf(reply).length === 0)).filter(
    (text) => !ending.includes(text),
  )
  const answer = (phase === 'completed' ? [...earlier, ending] : [ending, ...earlier]).join('\n\n').trim()
  const remarks = textsOf(replies).filter((text) => !answer.includes(text))
  const [longest] = remarks.toSorted((a, b) => b.length - a.length)
  if (longest === undefined) return answer
  // A tool's caller uses its output as it is.
  if (kind === 'tool') return answer || longest

  let room = MAX_REMARK_CHARS
  const kept = remarks
    .toReversed()
    .filter((text) => {
      if (text === longest) return true
      if (text.length > room) return false
      room -= text.length
      return true
    })
    .reverse()
  const share = kept.length < remarks.length ? ` (${kept.length} of ${remarks.length} remarks)` : ''
  return [answer, `Said earlier, while it worked${share}:`, ...kept].join('\n\n').trim()
}

/** What a parent is told when its child ends. Treeline's own lines come first, so that the child's text cannot hide them. */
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
