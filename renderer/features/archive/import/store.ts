import { create } from 'zustand'
import { isDisconnection } from '#shared/errors'
import type { ArchiveStatus, ImportReport } from '#shared/archive'
import { formatPercent } from '../../../ui/format'
import { sayError } from '../../../ui/language'
import { reportFault, supervisor } from '../../../data/supervisor'

interface ImportState {
  /** Null until it has loaded. */
  status: ArchiveStatus | null
  /** How this window's last import ended, until the user has seen it. */
  outcome: { report: ImportReport } | { fault: string } | null
}

export const useImport = create<ImportState>(() => ({ status: null, outcome: null }))

function setStatus(status: ArchiveStatus): void {
  useImport.setState({ status })
}

export function followImport(): void {
  supervisor.whileConnected((client) => {
    client.call('archive.status', {}).then(setStatus, (error: unknown) => {
      if (!isDisconnection(error)) reportFault(error)
    })
    return client.on('archive', setStatus)
  })
}

/** An import continues when its dialog is closed, so its outcome is kept in the store. */
export async function runImport(path: string): Promise<void> {
  forgetOutcome()
  try {
    useImport.setState({ outcome: { report: await supervisor.call('import.run', { path }) } })
  } catch (error) {
    useImport.setState({ outcome: { fault: sayError(error) } })
  }
}

export function forgetOutcome(): void {
  useImport.setState({ outcome: null })
}

export async function setWatching(on: boolean): Promise<void> {
  setStatus(await supervisor.call('watch.set', { on }))
}

export function shareDone({ bytesDone, bytesTotal }: ImportReport): string {
  return formatPercent(bytesTotal && bytesDone / bytesTotal)
}
