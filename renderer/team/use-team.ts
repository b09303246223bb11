import { useEffect, useRef, useState } from 'react'
import { messageOf } from '#shared/errors'
import type { Session } from '#shared/sessions'
import type { Team } from '#shared/teams'
import { supervisor } from '../connection/supervisor'

const MIN_INTERVAL_MS = 250

interface LoadedTeam {
  /** The last that arrived, kept through a later fault. */
  team?: Team
  fault?: string
}

/** One session's tasks and messages, read again as they change, but no more often than a reader can follow. */
export function useTeam({ id, team: summary }: Session): LoadedTeam {
  const [loaded, setLoaded] = useState<LoadedTeam>({})
  const nextReadAt = useRef(0)

  useEffect(() => {
    const read = async (): Promise<void> => {
      nextReadAt.current = performance.now() + MIN_INTERVAL_MS
      try {
        setLoaded({ team: await supervisor.call('team.get', { id }) })
      } catch (error) {
        setLoaded(({ team }) => ({ team, fault: messageOf(error) }))
      }
    }
    const timer = setTimeout(() => void read(), nextReadAt.current - performance.now())
    return () => {
      clearTimeout(timer)
    }
  }, [id, summary?.revision, summary?.teammates])

  return loaded
}
