import { join } from 'node:path'
import { Client } from '#shared/client'
import type { Item } from '#shared/inbox'
import type { NewSession } from '#shared/session-options'
import type { Agent, Session } from '#shared/sessions'
import type { Entry } from '#shared/transcript'
import { endSupervisor } from '../../electron/demo/sandbox'
import { ensureSupervisor } from '../../electron/client/supervisor-process'
import { CHECKOUT, prepareSandbox, type SandboxOptions, type TestSandbox } from './sandbox'

export { prepareSandbox, type SandboxOptions, type TestSandbox }

type StartOptions = Partial<Omit<NewSession, 'prompt'>>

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
  /** Shuts the supervisor down, or kills it, and starts another. */
  restart(options?: { kill?: boolean }): Promise<void>
}

/** The built supervisor, running in a sandbox against the scripted model. */
export async function startTreeline(options?: SandboxOptions): Promise<TestTreeline> {
  const sandbox = await prepareSandbox(options)
  const { env, project } = sandbox
  let { url, client } = await connect(env).catch(async (error: unknown) => {
    await sandbox.close()
    throw error
  })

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
      return url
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
    async restart({ kill = false } = {}) {
      await endSupervisor(env, kill ? 'kill' : 'shutdown')
      ;({ url, client } = await connect(env))
    },
  }
}

async function connect(env: Record<string, string>): Promise<{ url: string; client: Client }> {
  const script = join(CHECKOUT, 'out/node/supervisor.js')
  const url = await ensureSupervisor({ node: process.execPath, script, env })
  return { url, client: await Client.connect(url) }
}
