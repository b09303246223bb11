import type { SessionId } from '#shared/ids'
import type { Store } from '../store/store'
import type { AgentRef } from '../store/table'

interface Watcher {
  agent: AgentRef
  blocks: boolean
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

  /**
   * Resolves with the first value that `check` gives, trying now and after each commit that concerns the agent.
   * With `blocks: false` the agent goes on working meanwhile, and does not count as waiting.
   */
  async until<T>(
    agent: AgentRef,
    signal: AbortSignal,
    check: () => T | undefined,
    { blocks = true } = {},
  ): Promise<T> {
    for (;;) {
      signal.throwIfAborted()
      const found = check()
      if (found !== undefined) return found
      await this.#nextChange(agent, signal, blocks)
    }
  }

  isWaiting({ id, sessionId }: AgentRef): boolean {
    return [...(this.#watchers.get(sessionId) ?? [])].some(({ agent, blocks }) => blocks && agent.id === id)
  }

  #nextChange(agent: AgentRef, signal: AbortSignal, blocks: boolean): Promise<void> {
    const watchers = this.#watchers.get(agent.sessionId) ?? new Set()
    this.#watchers.set(agent.sessionId, watchers)
    return new Promise((resolve) => {
      const watcher: Watcher = {
        agent,
        blocks,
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
