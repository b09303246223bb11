import { useEffect, useRef, useState } from 'react'
import { isDisconnection, isOffline } from '#shared/errors'
import type { SessionId } from '#shared/ids'
import type { Params, Query, Results } from '#shared/methods'
import { useMachine } from '../ui/machine'
import { sayQueryFault, useLinkRevision } from './machines'
import { supervisor, useConnection } from './supervisor'

interface QueryState<Q extends Query> {
  /** The params that `result` belongs to. They lag behind the current ones while a request is in flight. */
  asked?: Params<Q>
  result?: Results[Q]
  fault?: string
  /** The machines that `result` leaves out. */
  unanswered?: string[]
}

/**
 * Runs a query when `params` or `revision` change, and after a reconnect. Null params skip it. The last
 * result stays until the next arrives. One request is in flight at a time, so fast typing or scrolling
 * builds no backlog. It asks the machine that this part of the window is about.
 */
export function useQuery<Q extends Query>(
  method: Q,
  params: Params<Q> | null,
  revision: number | string = 0,
): QueryState<Q> {
  const [state, setState] = useState<QueryState<Q>>({})
  const connections = useConnection((connection) => connection.connections)
  const machine = useMachine()
  const links = useLinkRevision()
  const queueRef = useRef({ machine, last: Promise.resolve() })
  const json = params && JSON.stringify(machine === null ? params : { ...params, machine })
  const isStale = state.asked !== undefined && (json === null || (state.asked.machine ?? null) !== machine)
  if (isStale) setState({})

  useEffect(() => {
    // A slow machine must neither hold up the next one's answer nor replace it.
    if (queueRef.current.machine !== machine) queueRef.current = { machine, last: Promise.resolve() }
    if (json === null) return
    const queue = queueRef.current
    const asked = JSON.parse(json) as Params<Q>
    let isWanted = true
    queue.last = queue.last.then(async () => {
      if (!isWanted) return
      try {
        const { result, unanswered } = await supervisor.ask(method, asked)
        if (queue === queueRef.current) setState({ asked, result, unanswered })
      } catch (error) {
        if (queue !== queueRef.current) return
        // A banner says that the supervisor or the machine is gone, and what it last answered is still worth reading.
        const isStillOfUse = (last: QueryState<Q>): boolean =>
          (isDisconnection(error) || isOffline(error)) && JSON.stringify(last.asked) === json
        setState((last) => (isStillOfUse(last) ? last : { asked, fault: sayQueryFault(error) }))
      }
    })
    return () => {
      isWanted = false
    }
  }, [method, json, revision, connections, machine, links])

  return isStale ? {} : state
}

/** A revision that grows when the session changes (any session, for null), at most once in `pauseMs`. */
export function useChanges(sessionId: SessionId | null, pauseMs: number): number {
  const [count, setCount] = useState(0)

  useEffect(() => {
    const note = throttle(() => setCount((last) => last + 1), pauseMs)
    return supervisor.whileConnected((client) =>
      client.on('change', ({ sessions, archived = [] }) => {
        if (!sessionId || archived.includes(sessionId) || sessions.some(({ id }) => id === sessionId)) note()
      }),
    )
  }, [sessionId, pauseMs])

  return count
}

/** Runs `act` at once, or after the rest of `pauseMs` since its last run. Calls in between count as one. */
export function throttle(act: () => void, pauseMs: number): () => void {
  let timer: ReturnType<typeof setTimeout> | undefined
  let ranAt = -Infinity
  const run = (): void => {
    timer = undefined
    ranAt = performance.now()
    act()
  }
  return () => {
    timer ??= setTimeout(run, Math.max(0, ranAt + pauseMs - performance.now()))
  }
}
