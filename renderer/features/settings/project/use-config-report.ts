import { useEffect, useState } from 'react'
import type { ConfigReport } from '#shared/definitions'
import type { Session } from '#shared/sessions'
import { isDisconnection } from '../../../data/connection'
import { supervisor } from '../../../data/supervisor'
import { useAgent } from '../../../data/overview/store'
import { useConfigRevision } from './revision'
import { sayError } from '../../../ui/language'

const TYPING_PAUSE_MS = 200

interface Inspection {
  report?: ConfigReport
  /** Why the folder could not be inspected, such as that it does not exist. */
  fault?: string
}

/** Where a session's configuration is. Once its worktree is removed, the project stands in. */
export function useConfigFolder({ leadId, cwd, project, imported }: Session): string {
  return useAgent(leadId)?.worktree || imported ? cwd : project
}

/** A folder's configuration, read once `cwd` holds still, and again on return from editing its files. */
export function useConfigReport(cwd: string | undefined): Inspection {
  const [latest, setLatest] = useState<Inspection & { cwd: string }>()
  const revision = useConfigRevision()

  useEffect(() => {
    if (!cwd) return
    let isCurrent = true
    const inspect = async (): Promise<void> => {
      const inspection = await supervisor.call('config.inspect', { options: { cwd } }).then(
        (report) => ({ report }),
        (error: unknown) => (isDisconnection(error) ? {} : { fault: sayError(error) }),
      )
      if (isCurrent) setLatest({ ...inspection, cwd })
    }
    const timer = setTimeout(() => void inspect(), TYPING_PAUSE_MS)
    return () => {
      isCurrent = false
      clearTimeout(timer)
    }
  }, [cwd, revision])

  return latest && latest.cwd === cwd ? latest : {}
}
