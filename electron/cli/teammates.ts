import { InvalidArgumentError } from 'commander'
import { TreelineError } from '#shared/errors'
import type { Agent } from '#shared/sessions'
import { isLeadName, LEAD_NAME, rosterSchema, type Roster } from '#shared/teams'

/** Adds one `NAME[:AGENT]` to a roster. A plugin's agent has a colon of its own, so only the first divides. */
export function parseTeammate(text: string, earlier: Roster = []): Roster {
  const [name = '', ...rest] = text.split(':')
  const agent = rest.length > 0 ? rest.join(':').trim() : undefined
  if (agent === '') throw new InvalidArgumentError('Name an agent after the colon, or leave the colon out.')
  const roster = rosterSchema.safeParse([...earlier, { name, agent }])
  if (!roster.success)
    throw new InvalidArgumentError(roster.error.issues.map(({ message }) => message).join(' '))
  return roster.data
}

/** What messages and the task list call an agent, if it has a name. */
export function nameOf({ kind, name }: Agent): string | null {
  return kind === 'lead' ? LEAD_NAME : name
}

/** Of two with one name, such as a retry and its original, it is the later. */
export function agentNamed(written: string, agents: Agent[]): Agent {
  const name = written.trim().replace(/^@/, '').normalize().toLowerCase()
  const wanted = isLeadName(name) ? LEAD_NAME : name
  const found = agents
    .toSorted((a, b) => a.createdAt - b.createdAt)
    .findLast((agent) => nameOf(agent)?.toLowerCase() === wanted)
  if (found) return found
  const names = new Set(agents.flatMap((agent) => nameOf(agent) ?? []))
  throw new TreelineError(
    'not-found',
    `This session has no "${written}". Choose from: ${[...names].join(', ')}.`,
  )
}
