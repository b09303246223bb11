import { useEffect, useState } from 'react'
import type { ConfigReport } from '#shared/definitions'
import { messageOf } from '#shared/errors'
import { supervisor } from '../connection/supervisor'

const TYPING_PAUSE_MS = 200

interface Inspection {
  report?: ConfigReport
  /** Why the folder could not be inspected, such as that it does not exist. */
  fault?: string
}

/** A folder's configuration, read once `cwd` holds still, and again on return from editing its files. */
export function useConfigReport(cwd: string | undefined): Inspection & { refresh: () => void } {
  const [latest, setLatest] = useState<Inspection & { cwd: string }>()
  const [round, setRound] = useState(0)

  useEffect(() => {
    if (!cwd) return
    let isCurrent = true
    const inspect = async (): Promise<void> => {
      const inspection = await supervisor.call('config.inspect', { options: { cwd } }).then(
        (report) => ({ report }),
        (error: unknown) => ({ fault: messageOf(error) }),
      )
      if (isCurrent) setLatest({ ...inspection, cwd })
    }
    const start = (): void => void inspect()
    const timer = setTimeout(start, TYPING_PAUSE_MS)
    addEventListener('focus', start)
    return () => {
      isCurrent = false
      clearTimeout(timer)
      removeEventListener('focus', start)
    }
  }, [cwd, round])

  return {
    ...(latest?.cwd === cwd && latest),
    refresh: () => {
      setRound((count) => count + 1)
    },
  }
}
