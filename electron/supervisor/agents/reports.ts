import type { Item } from '#shared/inbox'
import { callLabel } from '#shared/tool-calls'
import type { AgentRecord, Phase } from '../../store/agents'

export interface Ending {
  agent: AgentRecord
  /** It gives its parent no id. */
  oneShot: boolean
  /** Its own denials since its last report, and those still open below it. */
  denials: readonly Item[]
}

const MAX_DENIALS_NAMED = 20

const ENDINGS: Partial<Record<Phase, string>> = { failed: 'failed', stopped: 'was stopped' }

export function nameOf({ kind, type, name, description }: AgentRecord): string {
  if (kind === 'teammate') return `Your teammate ${name ?? ''}`
  return `The ${kind === 'fork' ? 'fork' : `${type} agent`}${name ? ` ${name}` : ''} "${description}"`
}

/** What a parent is told when its child ends. Treeline's facts come first, so the child's words cannot hide them. */
export function reportOf({ agent, oneShot, denials }: Ending): string {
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
  return `${lines.join('\n')}\n\n${agent.result ?? ''}`.trim()
}

export function describeDenial(denial: Item): string {
  const label = callLabel({ name: denial.tool, input: denial.input })
  return `- ${denial.tool === 'Bash' ? `Bash: ${label}` : label} (${denial.reason})`
}
