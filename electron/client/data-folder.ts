import { join, resolve } from 'node:path'
import envPaths from 'env-paths'

/** Where everything in a data folder lives. */
export interface DataFolder {
  root: string
  database: string
  settings: string
  /** Held for as long as a supervisor runs. */
  lock: string
  /** The last supervisor's port and token. */
  address: string
  log: string
  /** A folder per session, for tool output too long for the model and transcripts for hooks. */
  sessionFiles: string
  /** A file for each worker and process group that is running. */
  processes: string
  /** The copy of its build that a supervisor runs from. */
  builds: string
  /** The adapters of outside agents that the user had installed. */
  adapters: string
}

export function dataFolderOf(env: NodeJS.ProcessEnv): DataFolder {
  const root = resolve(
    env.TREELINE_HOME?.trim() ? env.TREELINE_HOME : envPaths('treeline', { suffix: '' }).data,
  )
  return {
    root,
    database: join(root, 'treeline.db'),
    settings: join(root, 'settings.json'),
    lock: join(root, 'supervisor.lock'),
    address: join(root, 'supervisor.json'),
    log: join(root, 'supervisor.log'),
    sessionFiles: join(root, 'sessions'),
    processes: join(root, 'processes'),
    builds: join(root, 'builds'),
    adapters: join(root, 'adapters'),
  }
}
