import { MessageChannel, type MessagePort } from 'node:worker_threads'
import { createBirpc } from 'birpc'
import { verbatim } from '#shared/language/coded'
import { readAddress, urlOf, writeAddress } from '../../electron/client/address'
import { dataFolderOf } from '../../electron/client/data-folder'
import { processEnvironment } from '../../electron/client/launch'
import { keepErrorCodes } from '../../electron/platform/ipc'
import { acquireLock } from '../../electron/platform/lock'
import { startSupervisor } from '../../electron/supervisor/supervisor'
import { WorkerLost } from '../../electron/supervisor/workers/worker-process'
import type { SupervisorApi, WorkerApi } from '../../electron/worker/protocol'
import { createWorker } from '../../electron/worker/worker'
import type { TestSandbox } from './sandbox'
import manifest from '../../package.json' with { type: 'json' }

/** Newer than any real build, so that the CLI does not offer to replace this supervisor. */
const BUILD = { version: manifest.version, stamp: Date.UTC(9999, 0) }

/** Higher than any system's process ids. */
const NO_PROCESS = 2 ** 31 - 1

export interface RunningSupervisor {
  url: string
  stop(how: 'shutdown' | 'kill'): Promise<void>
}

/** Runs the supervisor and its workers in this process. */
export async function runInProcess({
  env,
  home,
  programs,
  options,
}: TestSandbox): Promise<RunningSupervisor> {
  if (options.env?.NODE_OPTIONS) throw new Error('NODE_OPTIONS needs a new process. Use spawnTreeline.')
  const folder = dataFolderOf(env)
  const unlock = acquireLock(folder.lock)
  if (!unlock) throw new Error('Another supervisor holds the data folder.')
  const leave = enterSandbox({ env: processEnvironment(env), cwd: home })
  const supervisor = await startSupervisor({
    folder,
    programs,
    env: { ...env },
    build: BUILD,
    revivals: 0,
    inheritance: undefined,
    unlock,
    spawnWorker,
  }).catch((error: unknown) => {
    unlock()
    leave()
    throw error
  })
  const address = (await readAddress(folder))!
  // The address stays for the next supervisor, but must not name a process that goes on running.
  const stopped = supervisor.stopped
    .then(() => writeAddress(folder, { ...address, pid: NO_PROCESS }))
    .finally(leave)

  return {
    url: urlOf(address),
    async stop(how) {
      if (how === 'kill') throw new Error('Only a process can be killed. Use spawnTreeline.')
      supervisor.stop()
      await ignoringStrayRejections(stopped)
    },
  }
}

/** As a worker's process does once it is disconnected, when every call that it has not awaited fails. */
async function ignoringStrayRejections(work: Promise<void>): Promise<void> {
  const reporters = process.listeners('unhandledRejection')
  const ignore = () => undefined
  process.removeAllListeners('unhandledRejection').on('unhandledRejection', ignore)
  try {
    await work
  } finally {
    process.off('unhandledRejection', ignore)
    for (const reporter of reporters) process.on('unhandledRejection', reporter)
  }
}

/** A worker as `worker/main.ts` makes one. Messages are cloned, as they are between processes. */
function spawnWorker(services: SupervisorApi, onExit: () => void) {
  const { port1, port2 } = new MessageChannel()
  const over = (port: MessagePort) => ({
    post: (message: object) => port.postMessage(message),
    on: (receive: (message: object) => void) => port.on('message', receive),
    timeout: -1,
    ...keepErrorCodes,
  })
  const { api, windUp } = createWorker(() => supervisor)
  const supervisor = createBirpc<SupervisorApi, WorkerApi>(api, over(port1))
  const worker = {
    api: createBirpc<WorkerApi, SupervisorApi>(services, over(port2)),
    roots: new Map(),
    isAlive: true,
    pid: NO_PROCESS,
    async stop() {
      port1.close()
      // Its calls fail while it winds up. Later ones get no answer, as if its process had exited.
      const refusing = setInterval(() => supervisor.$rejectPendingCalls(), 1)
      await windUp().finally(() => clearInterval(refusing))
      worker.isAlive = false
      onExit()
      worker.api.$close(new WorkerLost('internal', verbatim('The worker has ended.')))
    },
  }
  return worker
}

interface ProcessState {
  env: NodeJS.ProcessEnv
  cwd: string
}

/** The state of this process before any sandbox, then that of each sandbox in use. The last one applies. */
const states: ProcessState[] = []

/** Gives this process only the variables and the folder that a real supervisor would start with. */
function enterSandbox(state: ProcessState): () => void {
  if (states.length === 0) states.push({ env: { ...process.env }, cwd: process.cwd() })
  states.push(state)
  apply(state)
  return () => {
    states.splice(states.indexOf(state), 1)
    apply(states.length === 1 ? states.pop()! : states.at(-1)!)
  }
}

function apply({ env, cwd }: ProcessState): void {
  // Assigning a new object to process.env would not reach os.homedir(), native code or the time zone.
  for (const name of Object.keys(process.env)) Reflect.deleteProperty(process.env, name)
  Object.assign(process.env, env)
  process.chdir(cwd)
}
