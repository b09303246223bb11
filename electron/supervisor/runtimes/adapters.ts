import { mkdir, mkdtemp, readdir, rename, rm, stat, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { conflict } from '#shared/errors'
import type { Environment } from '#shared/session-options'
import { findProgram, withAbsolutePath } from '../../platform/processes/find-program'
import { runProcess } from '../../platform/processes/run-process'
import type { Adapter } from './known-agents'

const TIMEOUT_MINUTES = 10
const STAGING = '.installing-'
const LAUNCHER = 'start.mjs'
const NETWORK_FAULT = /\bcode (ENOTFOUND|EAI_AGAIN|ECONN\w+|E(?:NET|HOST)UNREACH|ETIMEDOUT|ENOTCACHED)\b/

/** The optional packages are copies of the agents themselves, of hundreds of megabytes each. */
const NPM_FLAGS = [
  '--omit=optional',
  '--ignore-scripts',
  '--global=false',
  '--no-audit',
  '--no-fund',
  '--no-update-notifier',
  '--fetch-retries=0',
  '--loglevel=error',
]

export function compareVersions(a: string, b: string): number {
  return a.localeCompare(b, 'en', { numeric: true })
}

export function specOf(adapter: Adapter): string {
  return `${adapter.package}@${adapter.version}`
}

/** The adapters in the data folder, each in PROGRAM/VERSION. Such a folder appears only once it is whole. */
export class Adapters {
  readonly #folder: string
  readonly #installing = new Map<Adapter, Promise<void>>()
  readonly #closing = new AbortController()
  #cleared: Promise<unknown> | undefined

  constructor(folder: string) {
    this.#folder = folder
  }

  /** Removes what a supervisor that was killed had begun to install. What it cannot is tried again at the next start. */
  clearLeftovers(): void {
    const clear = async (program: string): Promise<void> => {
      const folder = join(this.#folder, program)
      for (const name of (await readdir(folder)).filter((each) => each.startsWith(STAGING)))
        await rm(join(folder, name), { recursive: true, force: true, maxRetries: 3 })
    }
    this.#cleared = readdir(this.#folder).then(
      (programs) => Promise.allSettled(programs.map(clear)),
      () => undefined,
    )
  }

  /** The pinned version, or else the newest that another release of Treeline installed. */
  async find(adapter: Adapter): Promise<{ script: string; isPinned: boolean } | undefined> {
    const folder = join(this.#folder, adapter.program)
    const names = await readdir(folder).catch((): string[] => [])
    const isPinned = names.includes(adapter.version)
    const version = isPinned
      ? adapter.version
      : names
          .filter((name) => /^\d/.test(name))
          .sort(compareVersions)
          .at(-1)
    return version === undefined ? undefined : { script: join(folder, version, LAUNCHER), isPinned }
  }

  /** A second request joins the first. */
  install(adapter: Adapter, env: Environment): Promise<void> {
    const installing =
      this.#installing.get(adapter) ??
      this.#install(adapter, env).finally(() => this.#installing.delete(adapter))
    this.#installing.set(adapter, installing)
    return installing
  }

  async close(): Promise<void> {
    this.#closing.abort()
    await Promise.allSettled([this.#cleared, ...this.#installing.values()])
  }

  async #install(adapter: Adapter, env: Environment): Promise<void> {
    await this.#cleared
    if ((await this.find(adapter))?.isPinned) return
    const folder = join(this.#folder, adapter.program)
    await mkdir(folder, { recursive: true })
    const staging = await mkdtemp(join(folder, STAGING))
    try {
      await this.#fetch(adapter, staging, env)
      const script = `./node_modules/${adapter.package}/${adapter.script}`
      await stat(join(staging, script))
      // Electron needs the variable in order to act as Node, but the agent's commands must not inherit it.
      const launcher = `delete process.env.ELECTRON_RUN_AS_NODE\nawait import('${script}')\n`
      await writeFile(join(staging, LAUNCHER), launcher)
      await rename(staging, join(folder, adapter.version))
    } finally {
      await rm(staging, { recursive: true, force: true })
    }
  }

  async #fetch(adapter: Adapter, folder: string, env: Environment): Promise<void> {
    const npm = await findProgram('npm', env)
    if (!npm) throw conflict('adapter.noNpm')
    const manifest = { private: true, dependencies: { [adapter.package]: adapter.version } }
    await writeFile(join(folder, 'package.json'), JSON.stringify(manifest))
    const { outcome, exitCode, stderr } = await runProcess(npm, ['install', '--prefix', '.', ...NPM_FLAGS], {
      cwd: folder,
      env: withAbsolutePath(env),
      timeoutMs: TIMEOUT_MINUTES * 60_000,
      signal: this.#closing.signal,
    })
    if (outcome === 'timed-out') throw conflict('adapter.timedOut', { minutes: TIMEOUT_MINUTES })
    if (exitCode === 0) return
    const cause = NETWORK_FAULT.exec(stderr)?.[1]
    throw cause
      ? conflict('adapter.offline', { cause })
      : conflict('adapter.failed', { spec: specOf(adapter), output: stderr.trim().slice(-2000) })
  }
}
