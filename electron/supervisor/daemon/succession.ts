import { join } from 'node:path'
import type { Logger } from 'pino'
import type { Environment } from '#shared/session-options'
import type { DataFolder } from '../../client/data-folder'
import { startSupervisorProcess } from '../../client/launch'
import type { Successor } from './handover'
import type { HandoverState } from './handover-state'

/** Starts the newer build, or this one again if that fails. The data folder's lock must be free. */
export async function startSuccessor(
  { build, launch }: Successor,
  inheritance: HandoverState,
  { folder, env }: { folder: DataFolder; env: Environment },
  log: Logger,
): Promise<void> {
  const report = await startSupervisorProcess(launch, folder, { inheritance })
  if (report.outcome === 'ready' || report.outcome === 'taken') return
  log.error({ build, report }, 'the newer build did not start')
  const own = { node: process.execPath, script: join(import.meta.dirname, 'supervisor.js'), env }
  await startSupervisorProcess(own, folder, { inheritance: { ...inheritance, failedBuild: build } })
}
