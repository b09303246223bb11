import { TreelineError } from './errors'
import type { Agent } from './sessions'
import { isLeadName, LEAD_NAME } from './teams'

type Named = Pick<Agent, 'id' | 'kind' | 'name' | 'createdAt'>

/** What other agents call it. */
export function handleOf({ kind, name, id }: Named): string {
  return kind === 'lead' ? LEAD_NAME : (name ?? id)
}

export function isMember({ kind }: Named): boolean {
  return kind === 'lead' || kind === 'teammate'
}

/** The agent with this name or id. Of two with one name, such as a retry and its original, it is the later. */
export function agentCalled<A extends Named>(handle: string, agents: readonly A[]): A | undefined {
  const wanted = handle.trim().replace(/^@/, '').normalize().toLowerCase()
  return agents
    .filter(
      ({ kind, name, id }) =>
        (kind === 'lead' && isLeadName(wanted)) || name?.toLowerCase() === wanted || id === wanted,
    )
    .sort((a, b) => a.createdAt - b.createdAt)
    .at(-1)
}

export function requireAgent<A extends Named>(handle: string, agents: readonly A[]): A {
  const agent = agentCalled(handle, agents)
  if (agent) return agent
  const names = new Set(agents.filter((each) => each.name ?? isMember(each)).map(handleOf))
  throw new TreelineError(
    'not-found',
    `Nobody here is called "${handle}". The names are: ${[...names].join(', ')}.`,
  )
}
