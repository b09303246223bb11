import { calling } from '#shared/activity'
import { TreelineError } from '#shared/errors'
import type { SessionId } from '#shared/ids'
import { coded } from '#shared/language/coded'
import { callsOf } from '#shared/transcript'
import { isRunning, type AgentRecord } from '../store/agents'
import type { Store } from '../store/store'
import { status, waitingFor, type Status } from '../agents/status'

export const READ_ONLY = coded('import.readOnly')

export function refuseIfImported(store: Store, id: SessionId): void {
  if (store.filings.get(id).imported) throw new TreelineError('conflict', READ_ONLY)
}

/** What a watched agent that has not ended seems to be doing, by the last entry of its transcript. */
export function inferredStatus(store: Store, agent: AgentRecord): Status {
  const [last] = store.transcripts.before(agent.id, Number.MAX_SAFE_INTEGER, 1)
  const call = last?.kind === 'reply' ? callsOf(last).at(-1) : undefined
  const children = store.agents.children(agent.id).filter(isRunning)
  const isBlocked = children.some(({ background }) => !background)
  if (isBlocked || (children.length > 0 && last?.kind === 'reply' && !call)) {
    return waitingFor(children.length)
  }
  return status('working', call ? calling(call, agent.cwd) : { kind: 'thinking' })
}
