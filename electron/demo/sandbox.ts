import { mkdir, mkdtemp, realpath, rm, writeFile } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { delimiter, dirname, join } from 'node:path'
import { execa } from 'execa'
import { findSupervisor, readAddress } from '../client/address'
import { dataFolderOf } from '../client/data-folder'
import { askToShutDown } from '../client/supervisor-process'
import { isAlive } from '../platform/processes/process-table'
import { waitUntil } from '../platform/waiting'
import { startScriptedServer, type ScriptedServer, type ServerOptions } from './server'

export const SCRIPTED_KEY = 'sk-ant-scripted-not-a-real-key'

const EXIT_TIMEOUT_MS = 20_000

/** All that a sandbox takes from the real environment besides PATH: what programs need in order to start. */
const INHERITED = ['ELECTRON_RUN_AS_NODE', 'TMPDIR', 'TEMP', 'SystemRoot', 'ComSpec', 'PATHEXT']

/** Contents by relative path. */
export type Files = Record<string, string | Uint8Array>

/** A throwaway home, data folder and model, out of reach of the user's own files, settings and key. */
export interface Sandbox {
  root: string
  home: string
  dataFolder: string
  env: Record<string, string>
  model: ScriptedServer
  /** Ends the data folder's supervisor, if one runs, and removes everything. */
  close(): Promise<void>
}

export async function createSandbox(name: string, server: Omit<ServerOptions, 'apiKey'>): Promise<Sandbox> {
  const root = await realpath(await mkdtemp(join(tmpdir(), `treeline-${name}-`)))
  const home = join(root, 'home')
  const dataFolder = join(root, 'data')
  const managed = join(root, 'managed')
  for (const folder of [home, dataFolder, managed]) await mkdir(folder)
  // Otherwise npm, new to this home, asks its registry for a newer version of itself.
  await writeFiles(home, { '.npmrc': 'update-notifier=false\n' })

  const model = await startScriptedServer({ ...server, apiKey: SCRIPTED_KEY })
  const env = {
    ...Object.fromEntries(INHERITED.flatMap((key) => (process.env[key] ? [[key, process.env[key]]] : []))),
    PATH: [dirname(process.execPath), process.env.PATH].join(delimiter),
    HOME: home,
    USERPROFILE: home,
    SHELL: '/bin/bash',
    LANG: 'C.UTF-8',
    // Without an address, a program would look for the user's own session bus, and so find their keychain.
    DBUS_SESSION_BUS_ADDRESS: 'disabled:',
    TREELINE_HOME: dataFolder,
    TREELINE_MANAGED_DIR: managed,
    ANTHROPIC_API_KEY: SCRIPTED_KEY,
    ANTHROPIC_BASE_URL: model.url,
    GIT_CONFIG_NOSYSTEM: '1',
    GIT_AUTHOR_NAME: 'Treeline',
    GIT_AUTHOR_EMAIL: 'treeline@example.com',
    GIT_COMMITTER_NAME: 'Treeline',
    GIT_COMMITTER_EMAIL: 'treeline@example.com',
  }

  async function close(): Promise<void> {
    try {
      await endSupervisor(env, 'shutdown')
    } finally {
      await model.close()
      await rm(root, { recursive: true, force: true, maxRetries: 5 })
    }
  }
  return { root, home, dataFolder, env, model, close }
}

export async function writeFiles(folder: string, files: Files): Promise<void> {
  await mkdir(folder, { recursive: true })
  for (const [path, content] of Object.entries(files)) {
    await mkdir(dirname(join(folder, path)), { recursive: true })
    await writeFile(join(folder, path), content)
  }
}

/** A repository on `main` with the files in one commit. */
export async function createRepository(folder: string, files: Files, env: Sandbox['env']): Promise<void> {
  await writeFiles(folder, files)
  const run = execa({ cwd: folder, env, extendEnv: false })
  await run`git init --initial-branch main`
  await run`git add --all`
  await run`git commit --allow-empty --message ${'Start the project'}`
}

/** Returns once the process of the supervisor that `env` names is gone. */
export async function endSupervisor(env: Sandbox['env'], how: 'shutdown' | 'kill'): Promise<void> {
  const folder = dataFolderOf(env)
  const address = readAddress(folder)
  if (!address) return
  const url = await findSupervisor(folder)
  if (url && how === 'kill') {
    // With its keeper, so that nothing that was only in memory is left.
    if (address.keeper && isAlive(address.keeper)) process.kill(address.keeper, 'SIGKILL')
    process.kill(address.pid, 'SIGKILL')
  } else if (url) {
    await askToShutDown(address)
  }

  if (await waitUntil(() => !isAlive(address.pid), EXIT_TIMEOUT_MS)) return
  if (url) process.kill(address.pid, 'SIGKILL')
  throw new Error(`The supervisor (process ${address.pid}) did not shut down.`)
}
