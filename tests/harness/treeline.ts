import { join } from 'node:path'
import { Client } from '#shared/client'
import type { Item } from '#shared/inbox'
import type { NewSession } from '#shared/session-options'
import type { Agent, Session } from '#shared/sessions'
import type { Entry } from '#shared/transcript'
import { endSupervisor } from '../../electron/demo/sandbox'
import { ensureSupervisor } from '../../electron/client/supervisor-process'
import type { RunningSupervisor } from './in-process'
import { prepareSandbox, type SandboxOptions, type TestSandbox } from './sandbox'

export { prepareSandbox, type SandboxOptions, type TestSandbox }

export type StartOptions = Partial<Omit<NewSession, 'prompt'>>

export interface TestTreeline extends TestSandbox {
  /** Opens the UI, token included. */
  readonly url: string
  /** Replaced by `restart`, so do not keep it across one. */
  readonly client: Client
  /** Starts a session, by default in the project. */
  start(prompt: string, options?: StartOptions): Promise<Session>
  /** Starts a session and waits until it is settled. */
  run(prompt: string, options?: StartOptions): Promise<Session>
  /** Waits until a session needs input or has nothing left running. */
  settled(id: string): Promise<Session>
  tree(id: string): Promise<Agent[]>
  inbox(): Promise<Item[]>
  /** An agent's whole transcript, or that of a session's lead. */
  transcript(id: string): Promise<Entry[]>
  /** Shuts the supervisor down or, if it was spawned, kills it. */
  stop(options?: { kill?: boolean }): Promise<void>
  /** Stops the supervisor and starts another. */
  restart(options?: { kill?: boolean }): Promise<void>
}

/** Treeline as built processes, for a test that kills one, looks at one or measures them. */
export function spawnTreeline(options?: SandboxOptions): Promise<TestTreeline> {
  return openTreeline(runAsProcess, options)
}

/** Treeline in a sandbox against the scripted model, with a connected client. */
export async function openTreeline(
  runSupervisor: (sandbox: TestSandbox) => Promise<RunningSupervisor>,
  options?: SandboxOptions,
): Promise<TestTreeline> {
  const sandbox = await prepareSandbox(options)
  const { env, project } = sandbox
  let supervisor = await runSupervisor(sandbox).catch(async (error: unknown) => {
    await sandbox.close()
    throw error
  })
  let client = await Client.connect(supervisor.url)
  const stop = ({ kill = false } = {}) => supervisor.stop(kill ? 'kill' : 'shutdown')

  async function start(prompt: string, session?: StartOptions): Promise<Session> {
    const sessions = [{ cwd: project, ...session, prompt }]
    return (await client.call('sessions.create', { sessions, env }))[0]!
  }

  async function settled(id: string): Promise<Session> {
    return (await client.call('sessions.wait', { ids: [id] }))[0]!
  }

  async function transcript(id: string, before?: number): Promise<Entry[]> {
    const { entries } = await client.call('transcript.read', { id, before })
    const oldest = entries[0]?.seq ?? 1
    return oldest > 1 ? [...(await transcript(id, oldest)), ...entries] : entries
  }

  return {
    ...sandbox,
    get url() {
      return supervisor.url
    },
    get client() {
      return client
    },
    start,
    run: async (prompt, session) => settled((await start(prompt, session)).id),
    settled,
    tree: (id) => client.call('sessions.tree', { id }),
    inbox: () => client.call('inbox.list', {}),
    transcript: (id) => transcript(id),
    stop,
    async restart(how) {
      await stop(how)
      supervisor = await runSupervisor(sandbox)
      client = await Client.connect(supervisor.url)
    },
    close: () => stop().finally(() => sandbox.close()),
  }
}

async function runAsProcess({ env, programs }: TestSandbox): Promise<RunningSupervisor> {
  const url = await ensureSupervisor({ node: process.execPath, script: join(programs, 'supervisor.js'), env })
  return { url, stop: (how) => endSupervisor(env, how) }
}
