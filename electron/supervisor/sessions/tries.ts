import { randomUUID } from 'node:crypto'
import { invalid } from '#shared/errors'
import type { Environment, NewSession } from '#shared/session-options'
import { MAX_TRIES } from '#shared/sessions'
import type { PreparedSession, Sessions } from './sessions'

/** Prepares sessions as one group of tries. */
export async function prepareTries(
  sessions: Sessions,
  requests: NewSession[],
  env: Environment | undefined,
): Promise<PreparedSession[]> {
  if (requests.length < 2 || requests.length > MAX_TRIES) throw invalid('tries.count', { most: MAX_TRIES })
  if (new Set(requests.map(({ cwd }) => cwd)).size > 1) throw invalid('tries.oneFolder')
  const inWorktrees = requests.map((request) => ({
    ...request,
    worktree: request.worktree ?? (true as const),
  }))
  const prepared = await sessions.prepare(inWorktrees, env)
  const tryGroup = randomUUID()
  // Each looked its base up by itself, and the branch may have moved in between.
  const base = prepared[0]?.lead.worktree?.base
  return prepared.map(({ session, lead, ...rest }, index) => ({
    ...rest,
    session: { ...session, tryGroup, tryNumber: index + 1 },
    lead: { ...lead, worktree: lead.worktree && { ...lead.worktree, base: base ?? lead.worktree.base } },
  }))
}
