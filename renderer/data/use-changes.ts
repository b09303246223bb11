import { useEffect, useState } from 'react'
import type { SessionId } from '#shared/ids'
import { supervisor } from './supervisor'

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
