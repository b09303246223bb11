import { spawn } from 'node:child_process'
import { homedir } from 'node:os'
import type { Coded } from '#shared/language/coded'
import type { Environment } from '#shared/session-options'
import type { DataFolder } from './data-folder'

/** V8 would let the space for short-lived objects grow to over 100 MB during an import. */
const SMALL_NURSERY = '--max-semi-space-size=8'

/** What Node, the system's libraries and the keychain read for themselves. */
const PROCESS_VARIABLES = new RegExp(
  `^(${[
    'PATH|HOME|USER|LOGNAME|SHELL|TMPDIR|TZ|LANG|LC_.*|XDG_.*|DBUS_SESSION_BUS_ADDRESS|DISPLAY|TREELINE_.*',
    'NODE_(OPTIONS|PATH|EXTRA_CA_CERTS|USE_SYSTEM_CA|COMPILE_CACHE.*)|ELECTRON_RUN_AS_NODE|UV_(THREADPOOL_SIZE|USE_IO_URING)',
    '(DY)?LD_.*|NIX_LD.*|OPENSSL_CONF|SSL_CERT_(FILE|DIR)',
    'SYSTEM(ROOT|DRIVE)|WINDIR|COMSPEC|PATHEXT|TE?MP|USER(PROFILE|NAME)|(LOCAL)?APPDATA|PROGRAM(DATA|FILES.*)',
    'NoDefaultCurrentDirectoryInExePath',
  ].join('|')})$`,
  'i',
)

/** All that Treeline's long-lived processes are started with, since `ps` shows it to any agent's shell. */
export function processEnvironment(env: NodeJS.ProcessEnv): Environment {
  return Object.fromEntries(
    Object.entries(env).filter(([name]) => PROCESS_VARIABLES.test(name)),
  ) as Environment
}

/** The first message to a new supervisor. It may only gain optional fields. */
export interface StartMessage {
  env: Environment
  /** From the supervisor before it, or from that one's keeper. */
  inheritance?: unknown
  /** How many times in a row a keeper has had to start it. */
  revivals?: number
}

/** What a new supervisor tells the process that started it. `taken`: another one holds the data folder. */
export type StartReport = { outcome: 'ready' | 'taken' | 'killed' } | { outcome: 'failed'; why: Coded }

export interface Launch {
  /** A Node 22.19 or later, or Electron with ELECTRON_RUN_AS_NODE in `env`. */
  node: string
  /** The built `supervisor.js`. */
  script: string
  env: NodeJS.ProcessEnv
}

/** The whole environment and the inheritance go over the channel, where no other process can read them. */
export function startSupervisorProcess(
  { node, script, env }: Launch,
  folder: DataFolder,
  message: Omit<StartMessage, 'env'> = {},
): Promise<StartReport> {
  // Started from an agent's shell, it is still no leftover of that agent's.
  const whole = { ...env, TREELINE_HOME: folder.root, TREELINE_PROCESS: undefined }
  const child = spawn(node, [SMALL_NURSERY, script, '--await-start'], {
    cwd: homedir(),
    env: processEnvironment(whole),
    detached: true,
    windowsHide: true,
    stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
  })
  if (child.connected) child.send({ ...message, env: whole }, () => undefined)
  return new Promise<StartReport>((resolve) => {
    child.once('message', (report) => resolve(report as StartReport))
    child.once('error', ({ message }) =>
      resolve({ outcome: 'failed', why: { code: 'start.noProcess', values: { cause: message } } }),
    )
    child.once('close', (_code, signal) => {
      const why: Coded = { code: 'start.ended', values: { log: folder.log } }
      resolve(signal === 'SIGKILL' ? { outcome: 'killed' } : { outcome: 'failed', why })
    })
  }).finally(() => {
    if (child.connected) child.disconnect()
    child.unref()
  })
}
