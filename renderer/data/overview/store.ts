import { useEffect, useState } from 'react'
import { create } from 'zustand'
import { isDisconnection, TreelineError } from '#shared/errors'
import type { AgentId, SessionId } from '#shared/ids'
import { PAGE_SESSIONS } from '#shared/protocol'
import type { Agent } from '#shared/sessions'
import { sayError } from '../../ui/language'
import { reportFault, supervisor } from '../supervisor'
import {
  applyChange,
  indexOverview,
  withoutVisitedSession,
  withRows,
  withSnapshot,
  withVisitedSession,
  type IndexedOverview,
} from './overview'
import { connectedMachines, isLive } from './queries'

const NOT_LOADED = -1

export const useOverview = create<IndexedOverview>(() =>
  indexOverview({
    seq: NOT_LOADED,
    app: {
      keySource: null,
      demo: false,
      home: '',
      models: {},
      machines: [],
      spending: {
        todayUsd: 0,
        notBilledUsd: 0,
        plans: [],
        isEstimate: false,
        hasUnknownCost: false,
        dailyBudgetUsd: 0,
        paused: false,
      },
    },
    sessions: [],
    agents: [],
    items: [],
    since: 0,
    totals: {},
  }),
)

export function useIsLoaded(): boolean {
  return useOverview((overview) => overview.seq !== NOT_LOADED)
}

export function useAgent(id: AgentId | null | undefined): Agent | undefined {
  return useOverview((overview) => (id ? overview.agents.get(id) : undefined))
}

/** The answer to a command that starts or restores an agent can come before the change that announces it. */
export function untilKnown(id: AgentId): Promise<void> {
  return new Promise((resolve) => {
    const check = (): void => {
      if (!isLive(useOverview.getState(), id)) return
      unsubscribe()
      resolve()
    }
    const unsubscribe = useOverview.subscribe(check)
    check()
  })
}

/** Loads a session that no page has brought yet. An archived one, or one that cannot be found, stays unknown. */
export async function loadSession(id: AgentId): Promise<void> {
  if (isLive(useOverview.getState(), id)) return
  const rows = await supervisor.call('overview.session', { id }).catch(() => undefined)
  if (rows) useOverview.setState((overview) => withRows(overview, rows))
}

/** Acts whenever any machine has connected. Returns the function that stops it. */
export function whenMachineReturns(act: () => void): () => void {
  return useOverview.subscribe((overview, before) => {
    if (overview.app === before.app) return
    const known = connectedMachines(before)
    if (connectedMachines(overview).some((name) => !known.includes(name))) act()
  })
}

/** Keeps the store current: a snapshot, then each change in turn, and a new snapshot after a gap. */
export function followOverview(): void {
  supervisor.whileConnected((client) => {
    let isAwaitingSnapshot = false
    const takeSnapshot = async (): Promise<void> => {
      isAwaitingSnapshot = true
      try {
        const held = [...useOverview.getState().sessions.keys()]
        const snapshot = await client.call('overview.subscribe', { finished: PAGE_SESSIONS, held })
        useOverview.setState((overview) => withSnapshot(overview, snapshot))
      } catch (error) {
        if (!isDisconnection(error)) reportFault(error)
      }
      isAwaitingSnapshot = false
    }

    void takeSnapshot()
    return client.on('change', (change) => {
      const overview = useOverview.getState()
      if (isAwaitingSnapshot || change.seq <= overview.seq) return
      if (change.seq === overview.seq + 1) useOverview.setState(applyChange(overview, change))
      else void takeSnapshot()
    })
  })
}

/**
 * Keeps a session in the overview even while it is archived, so that whatever shows a live session shows it
 * too. Returns why it cannot be loaded, if so.
 */
export function useVisit(id: SessionId, onDeleted: () => void): string | undefined {
  const [fault, setFault] = useState<string>()

  useEffect(() => {
    useOverview.setState({ visitedId: id })
    const stop = supervisor.whileConnected((client) => {
      const load = async (): Promise<void> => {
        try {
          const [agents, session] = await Promise.all([
            client.call('sessions.tree', { id }),
            client.call('sessions.get', { id }),
          ])
          useOverview.setState((overview) => withVisitedSession(overview, session, agents))
          if (!session.archived) await loadSession(session.leadId)
        } catch (error) {
          if (useOverview.getState().visitedId !== id || isDisconnection(error)) return
          // It may be on a machine that did not answer.
          const isGone =
            error instanceof TreelineError &&
            error.code === 'not-found' &&
            error.coded.code !== 'machine.notFound'
          if (isGone) onDeleted()
          else setFault(sayError(error))
        }
      }
      void load()
      const listeners = [
        whenMachineReturns(() => void load()),
        client.on('change', ({ archived, deleted }) => {
          if (deleted?.includes(id)) onDeleted()
          else if (archived?.includes(id)) void load()
        }),
      ]
      return () => listeners.forEach((stopListening) => stopListening())
    })
    return () => {
      stop()
      useOverview.setState(withoutVisitedSession)
    }
  }, [id, onDeleted])

  return fault
}
