import { useEffect, useState } from 'react'
import { create } from 'zustand'
import type { ConfigReport } from '#shared/definitions'
import { messageOf } from '#shared/errors'
import type { Session } from '#shared/sessions'
import { isDisconnection } from '../connection/connection'
import { supervisor } from '../connection/supervisor'
import { useAgent } from '../overview/store'

const TYPING_PAUSE_MS = 200

/** Counts the folders trusted from this page, each of which outdates every report on show. */
const useTrustCount = create(() => 0)

export async function trustFolder(path: string): Promise<void> {
  await supervisor.call('folders.trust', { path })
  useTrustCount.setState((count) => count + 1)
}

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
  const trustCount = useTrustCount()

  useEffect(() => {
    if (!cwd) return
    let isCurrent = true
    const inspect = async (): Promise<void> => {
      const inspection = await supervisor.call('config.inspect', { options: { cwd } }).then(
        (report) => ({ report }),
        (error: unknown) => (isDisconnection(error) ? {} : { fault: messageOf(error) }),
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
  }, [cwd, trustCount])

  return latest && latest.cwd === cwd ? latest : {}
}
