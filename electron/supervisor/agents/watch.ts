import type { SessionId } from '#shared/ids'
import type { Store } from '../store/store'
import type { AgentRef } from '../store/table'

interface Watcher {
  agent: AgentRef
  recheck: () => void
}

/** Waits on committed state. Since a condition is read from the store, no wake-up can be missed or early. */
export class Watch {
  readonly #watchers = new Map<SessionId, Set<Watcher>>()

  constructor(store: Store) {
    store.on('change', ({ sessionId, agentId }) => {
      for (const { agent, recheck } of this.#watchers.get(sessionId) ?? []) {
        if (agentId === undefined || agentId === agent.id) recheck()
      }
    })
  }

  /** The first thing that `check` gives, trying now and after each commit that concerns the agent. */
  async until<T>(agent: AgentRef, signal: AbortSignal, check: () => T | undefined): Promise<T> {
    for (;;) {
      signal.throwIfAborted()
      const found = check()
      if (found !== undefined) return found
      await this.#nextChange(agent, signal)
    }
  }

  isWaiting({ id, sessionId }: AgentRef): boolean {
    return [...(this.#watchers.get(sessionId) ?? [])].some(({ agent }) => agent.id === id)
  }

  #nextChange(agent: AgentRef, signal: AbortSignal): Promise<void> {
    const watchers = this.#watchers.get(agent.sessionId) ?? new Set()
    this.#watchers.set(agent.sessionId, watchers)
    return new Promise((resolve) => {
      const watcher: Watcher = {
        agent,
        recheck: () => {
          signal.removeEventListener('abort', watcher.recheck)
          watchers.delete(watcher)
          if (watchers.size === 0) this.#watchers.delete(agent.sessionId)
          resolve()
        },
      }
      watchers.add(watcher)
      signal.addEventListener('abort', watcher.recheck)
    })
  }
}
