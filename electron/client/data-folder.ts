import { join, resolve } from 'node:path'
import envPaths from 'env-paths'

const NAMES = {
  database: 'treeline.db',
  settings: 'settings.json',
  /** Held for as long as a supervisor runs. */
  lock: 'supervisor.lock',
  /** The last supervisor's port and token. */
  address: 'supervisor.json',
  log: 'supervisor.log',
  /** A folder per session, for tool output too long for the model and transcripts for hooks. */
  sessionFiles: 'sessions',
  /** The files that a rewind can bring back, in a folder for each project. */
  checkpoints: 'checkpoints',
  /** A file for each worker and process group that is running. */
  processes: 'processes',
  /** The copy of its build that a supervisor runs from. */
  builds: 'builds',
  /** The adapters of outside agents that the user had installed. */
  adapters: 'adapters',
  /** The git objects of trial merges, while a supervisor runs. */
  conflicts: 'conflicts',
}

/** Where everything in a data folder lives. */
export type DataFolder = { root: string } & typeof NAMES

export function dataFolderOf(env: NodeJS.ProcessEnv): DataFolder {
  const root = resolve(
    env.TREELINE_HOME?.trim() ? env.TREELINE_HOME : envPaths('treeline', { suffix: '' }).data,
  )
  const paths = Object.entries(NAMES).map(([key, name]) => [key, join(root, name)])
  return { root, ...Object.fromEntries(paths) } as DataFolder
}
