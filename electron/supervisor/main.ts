import { mkdirSync, realpathSync } from 'node:fs'
import { messageOf } from '#shared/errors'
import type { Environment } from '#shared/session-options'
import { dataFolderOf } from '../local/data-folder'
import type { StartReport } from '../local/supervisor-process'
import { acquireLock } from './lock'

async function start(): Promise<StartReport> {
  const { root } = dataFolderOf(process.env)
  mkdirSync(root, { recursive: true, mode: 0o700 })
  const folder = dataFolderOf({ TREELINE_HOME: realpathSync(root) })
  const unlock = acquireLock(folder.lock)
  if (!unlock) return { outcome: 'taken' }
  // Loaded only by the winner, so that the losers of a race to start cost little.
  const { startSupervisor } = await import('./supervisor')
  const { stop, stopped } = await startSupervisor(folder, process.env as Environment)
  for (const signal of ['SIGINT', 'SIGTERM'] as const) process.on(signal, stop)
  void stopped.finally(() => {
    unlock()
    process.exit()
  })
  return { outcome: 'ready' }
}

const report = await start().catch((error: unknown): StartReport => ({
  outcome: 'failed',
  message: messageOf(error),
}))
if (report.outcome === 'failed') console.error(report.message)
await new Promise((sent) => {
  if (!process.send?.(report, sent)) setImmediate(sent)
})
if (report.outcome !== 'ready') process.exit(report.outcome === 'failed' ? 1 : 0)
