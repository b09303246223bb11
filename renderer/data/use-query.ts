import { useEffect, useRef, useState } from 'react'
import type { SessionId } from '#shared/ids'
import type { Params, Query, Results } from '#shared/methods'
import { sayError } from '../ui/language'
import { isDisconnection } from './connection'
import { supervisor, useConnection } from './supervisor'

interface Answered<Q extends Query> {
  /** What `result` answers, which trails the current params while they are being asked. */
  asked?: Params<Q>
  result?: Results[Q]
  fault?: string
}

/**
 * Asks whenever `params` or `revision` change and after a lost connection. Null asks nothing. The last answer
 * stays until the next comes. One request is under way at a time, so fast typing or scrolling queues no work
 * in the supervisor.
 */
export function useQuery<Q extends Query>(method: Q, params: Params<Q> | null, revision = 0): Answered<Q> {
  const [answered, setAnswered] = useState<Answered<Q>>({})
  const connections = useConnection((connection) => connection.connections)
  const turn = useRef(Promise.resolve())
  const json = params && JSON.stringify(params)
  if (json === null && answered.asked) setAnswered({})

  useEffect(() => {
    if (json === null) return
    const asked = JSON.parse(json) as Params<Q>
    let isWanted = true
    turn.current = turn.current.then(async () => {
      if (!isWanted) return
      try {
        setAnswered({ asked, result: await supervisor.call(method, asked) })
      } catch (error) {
        // A banner says that the supervisor is gone, and what it last answered is still worth reading.
        const isStillOfUse = (last: Answered<Q>): boolean =>
          isDisconnection(error) && JSON.stringify(last.asked) === json
        setAnswered((last) => (isStillOfUse(last) ? last : { asked, fault: sayError(error) }))
      }
    })
    return () => {
      isWanted = false
    }
  }, [method, json, revision, connections])

  return answered
}

/**
 * A number that grows when the session changes (with null, when anything does).
 * It grows at most once in `pauseMs`, and costs nothing while all is quiet.
 */
export function useChanges(sessionId: SessionId | null, pauseMs: number): number {
  const [count, setCount] = useState(0)

  useEffect(() => {
    let timer: ReturnType<typeof setTimeout> | undefined
    let countedAt = 0
    const note = (): void => {
      timer ??= setTimeout(
        () => {
          timer = undefined
          countedAt = Date.now()
          setCount((last) => last + 1)
        },
        Math.max(0, countedAt + pauseMs - Date.now()),
      )
    }
    const stop = supervisor.whileConnected((client) =>
      client.on('change', ({ sessions, archived = [] }) => {
        if (!sessionId || archived.includes(sessionId) || sessions.some(({ id }) => id === sessionId)) note()
      }),
    )
    return () => {
      stop()
      clearTimeout(timer)
    }
  }, [sessionId, pauseMs])

  return count
}
