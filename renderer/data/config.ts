import { useEffect, useState } from 'react'
import { create } from 'zustand'
import { isDisconnection, isOffline } from '#shared/errors'
import type { ConfigReport } from '#shared/definitions'
import type { Session } from '#shared/sessions'
import { sayError } from '../ui/language'
import { useMachine } from '../ui/machine'
import { useAbsentMachine } from './machines'
import { useAgent } from './overview/store'
import { supervisor, useConnection } from './supervisor'

/** Grows whenever the user's configuration files may have changed, so that their queries run again. */
export const useConfigRevision = create(() => 0)

export function configChanged(): void {
  useConfigRevision.setState((count) => count + 1)
}

// The user may be back from editing them.
addEventListener('focus', configChanged)
useConnection.subscribe(({ phase }, before) => {
  if (phase === 'connected' && before.phase !== 'connected') configChanged()
})

const TYPING_PAUSE_MS = 200

interface Inspection {
  report?: ConfigReport
  /** Why the folder could not be inspected, such as that it does not exist. */
  fault?: string
}

/** The folder that holds a session's configuration: its project, once its worktree is removed. */
export function useConfigFolder({ leadId, cwd, project, capabilities }: Session): string {
  return useAgent(leadId)?.worktree || !capabilities.review ? cwd : project
}

/** A folder's configuration, read when typing in `cwd` pauses and whenever the files may have changed. */
export function useConfigReport(cwd: string | undefined): Inspection {
  const [latest, setLatest] = useState<Inspection & { cwd: string; machine: string | null }>()
  const revision = useConfigRevision()
  const machine = useMachine()
  const isAbsent = useAbsentMachine() !== undefined

  useEffect(() => {
    if (!cwd || isAbsent) return
    let isCurrent = true
    const inspect = async (): Promise<void> => {
      const inspection = await supervisor.call('config.inspect', { options: { cwd }, machine }).then(
        (report) => ({ report }),
        (error: unknown) => (isDisconnection(error) || isOffline(error) ? {} : { fault: sayError(error) }),
      )
      if (isCurrent) setLatest({ ...inspection, cwd, machine })
    }
    const timer = setTimeout(() => void inspect(), TYPING_PAUSE_MS)
    return () => {
      isCurrent = false
      clearTimeout(timer)
    }
  }, [cwd, machine, isAbsent, revision])

  return latest && latest.cwd === cwd && latest.machine === machine ? latest : {}
}
