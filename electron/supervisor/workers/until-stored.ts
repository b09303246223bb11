import { setTimeout as delay } from 'node:timers/promises'
import type { AgentId } from '#shared/ids'
import { StorageError } from '../store/safeguards'
import type { RunRef, SupervisorApi } from '../../worker/protocol'
import type { Runs } from '../agents/runs'

const RETRY_MS = 1000

type Service = (...args: unknown[]) => unknown

/**
 * Retries `write`, which must be atomic, until the database accepts it. Meanwhile the agent's row says why it
 * is held up.
 */
export async function untilStored<T>(
  runs: Runs,
  agentId: AgentId,
  write: () => T,
  signal?: AbortSignal,
): Promise<Awaited<T>> {
  for (;;) {
    try {
      return await write()
    } catch (error) {
      if (!(error instanceof StorageError)) throw error
      const run = runs.of(agentId)
      const pause = delay(RETRY_MS, undefined, { signal })
      const doing = { kind: error.isDamage ? 'database-damaged' : 'disk-full' } as const
      await (run ? runs.holding(run, { state: 'needs-input', doing }, pause) : pause)
    }
  }
}

/** Makes a full disk delay a worker's call instead of failing it, so that no paid reply or result is lost. */
export function retryingStorageErrors(runs: Runs, services: SupervisorApi): SupervisorApi {
  const delayed = new Map<AgentId, Promise<unknown>>()

  /** Workers do not await these calls, so they are queued: an older count of commands must not overwrite a newer. */
  function inOrder(agentId: AgentId, write: () => unknown): unknown {
    const earlier = delayed.get(agentId)
    try {
      if (!earlier) return write()
    } catch (error) {
      if (!(error instanceof StorageError)) throw error
    }
    const done: Promise<unknown> = Promise.allSettled([earlier])
      .then(() => untilStored(runs, agentId, write))
      .finally(() => delayed.get(agentId) === done && delayed.delete(agentId))
    delayed.set(agentId, done)
    return done
  }

  function retrying(service: Service): Service {
    return (...args) => {
      // A service's first argument is a run, or an agent's id for what happens outside any run.
      const [caller] = args as [RunRef | AgentId]
      const write = (): unknown => service(...args)
      if (typeof caller === 'string') return inOrder(caller, write)
      const run = runs.of(caller.agentId)
      return run?.ref.id === caller.id ? untilStored(runs, caller.agentId, write, run.signal) : write()
    }
  }

  // Drafts are of many runs, and are not stored.
  const { showDrafts, ...storing } = services
  const entries = Object.entries(storing as unknown as Record<string, Service>)
  return {
    ...Object.fromEntries(entries.map(([name, each]) => [name, retrying(each)])),
    showDrafts,
  } as SupervisorApi
}
