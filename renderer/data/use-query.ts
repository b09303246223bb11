import { useEffect, useRef, useState } from 'react'
import { isDisconnection } from '#shared/errors'
import type { SessionId } from '#shared/ids'
import type { Params, Query, Results } from '#shared/methods'
import { sayError } from '../ui/language'
import { supervisor, useConnection } from './supervisor'

interface QueryState<Q extends Query> {
  /** The params that `result` belongs to. They lag behind the current ones while a request is in flight. */
  asked?: Params<Q>
  result?: Results[Q]
  fault?: string
}

/**
 * Runs a query when `params` or `revision` change, and after a reconnect. Null params skip it. The last
 * result stays until the next arrives. One request is in flight at a time, so fast typing or scrolling
 * builds no backlog.
 */
export function useQuery<Q extends Query>(
  method: Q,
  params: Params<Q> | null,
  revision: number | string = 0,
): QueryState<Q> {
  const [state, setState] = useState<QueryState<Q>>({})
  const connections = useConnection((connection) => connection.connections)
  const queue = useRef(Promise.resolve())
  const json = params && JSON.stringify(params)
  if (json === null && state.asked) setState({})

  useEffect(() => {
    if (json === null) return
    const asked = JSON.parse(json) as Params<Q>
    let isWanted = true
    queue.current = queue.current.then(async () => {
      if (!isWanted) return
      try {
        setState({ asked, result: await supervisor.call(method, asked) })
      } catch (error) {
        // A banner says that the supervisor is gone, and what it last answered is still worth reading.
        const isStillOfUse = (last: QueryState<Q>): boolean =>
          isDisconnection(error) && JSON.stringify(last.asked) === json
        setState((last) => (isStillOfUse(last) ? last : { asked, fault: sayError(error) }))
      }
    })
    return () => {
      isWanted = false
    }
  }, [method, json, revision, connections])

  return state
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
