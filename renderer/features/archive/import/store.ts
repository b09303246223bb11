import { create } from 'zustand'
import type { ArchiveStatus, ImportReport } from '#shared/archive'
import { formatPercent } from '../../../ui/format'
import { sayError } from '../../../ui/language'
import { isDisconnection } from '../../../data/connection'
import { reportFault, supervisor } from '../../../data/supervisor'

interface ClaudeCode {
  /** Null until the supervisor has told it. */
  status: ArchiveStatus | null
  /** How this window's last import ended, until the user has seen it. */
  outcome: { report: ImportReport } | { fault: string } | null
}

export const useClaudeCode = create<ClaudeCode>(() => ({ status: null, outcome: null }))

function setStatus(status: ArchiveStatus): void {
  useClaudeCode.setState({ status })
}

export function followClaudeCode(): void {
  supervisor.whileConnected((client) => {
    client.call('archive.status', {}).then(setStatus, (error: unknown) => {
      if (!isDisconnection(error)) reportFault(error)
    })
    return client.on('archive', setStatus)
  })
}

/** It goes on when its dialog is closed, so its end is kept here. */
export async function runImport(path: string): Promise<void> {
  forgetOutcome()
  try {
    useClaudeCode.setState({ outcome: { report: await supervisor.call('import.run', { path }) } })
  } catch (error) {
    useClaudeCode.setState({ outcome: { fault: sayError(error) } })
  }
}

export function forgetOutcome(): void {
  useClaudeCode.setState({ outcome: null })
}

export async function setWatching(on: boolean): Promise<void> {
  setStatus(await supervisor.call('watch.set', { on }))
}

export function shareDone({ bytesDone, bytesTotal }: ImportReport): string {
  return formatPercent(bytesTotal && bytesDone / bytesTotal)
}
