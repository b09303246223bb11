import { spawn } from 'node:child_process'
import { homedir } from 'node:os'
import type { DataFolder } from './data-folder'

/** V8 would let the space for short-lived objects grow to over 100 MB during an import. */
const SMALL_NURSERY = '--max-semi-space-size=8'

/** What a new supervisor tells the process that started it. `taken`: another one holds the data folder. */
export type StartReport = { outcome: 'ready' | 'taken' | 'killed' } | { outcome: 'failed'; message: string }

export interface Launch {
  /** A Node 22.19 or later, or Electron with ELECTRON_RUN_AS_NODE in `env`. */
  node: string
  /** The built `supervisor.js`. */
  script: string
  env: NodeJS.ProcessEnv
}

/** `inheritance` goes over the channel, where no other process can read it. */
export function startSupervisorProcess(
  { node, script, env }: Launch,
  folder: DataFolder,
  inheritance?: object,
): Promise<StartReport> {
  const child = spawn(node, [SMALL_NURSERY, script, ...(inheritance ? ['--heir'] : [])], {
    cwd: homedir(),
    // Started from an agent's shell, it is still no leftover of that agent's.
    env: { ...env, TREELINE_HOME: folder.root, TREELINE_PROCESS: undefined },
    detached: true,
    windowsHide: true,
    stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
  })
  if (inheritance && child.connected) child.send(inheritance, () => undefined)
  return new Promise<StartReport>((resolve) => {
    child.once('message', (report) => {
      resolve(report as StartReport)
    })
    child.once('error', ({ message }) => {
      resolve({ outcome: 'failed', message: `Could not start the supervisor: ${message}` })
    })
    child.once('close', (_code, signal) => {
      const message = `The supervisor ended as it started. Its log is ${folder.log}.`
      resolve(signal === 'SIGKILL' ? { outcome: 'killed' } : { outcome: 'failed', message })
    })
  }).finally(() => {
    if (child.connected) child.disconnect()
    child.unref()
  })
}
