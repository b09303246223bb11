import { InvalidArgumentError } from 'commander'
import type { Agent } from '#shared/sessions'
import { LEAD_NAME, rosterSchema, type Roster } from '#shared/teams'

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
