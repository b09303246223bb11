import { setMaxListeners } from 'node:events'
import type { BirpcReturn } from 'birpc'
import type { AgentId } from '#shared/ids'
import type { NativeHost } from '../runtimes/native-host'
import { tryKey } from '../runtimes/native/model/client'
import { check, inspect, planLead, wouldAllow } from '../runtimes/native/preflight'
import { Readers } from '../runtimes/native/readers'
import { runAgent } from '../runtimes/native/run-agent'
import { LiveSession } from '../runtimes/native/live-session'
import type { RunRef, SupervisorApi, WorkerApi } from './protocol'

type Supervisor = BirpcReturn<SupervisorApi, WorkerApi>

/** The supervisor's services with the run filled in, which is all that the engine gets to see of it. */
function hostFor(supervisor: Supervisor, run: RunRef): NativeHost {
  const call = supervisor.$call as (method: PropertyKey, ...args: unknown[]) => Promise<unknown>
  return new Proxy({} as NativeHost, {
    get:
      (_target, method) =>
      (...args: unknown[]) =>
        call(method, run, ...args),
  })
}

/** Runs the agents that the supervisor hands it. It keeps nothing that would be missed if it died. */
export function createWorker(supervisor: () => Supervisor): { api: WorkerApi; windUp: () => Promise<void> } {
  const sessions = new Map<AgentId, Promise<LiveSession>>()
  const readers = new Readers()
  const runs = new Map<number, { controller: AbortController; ended: Promise<unknown> }>()

  const api: WorkerApi = {
    run(ref, sessionFacts, agentFacts) {
      const session =
        sessions.get(sessionFacts.rootId) ?? LiveSession.open(sessionFacts, supervisor(), readers)
      sessions.set(sessionFacts.rootId, session)
      const controller = new AbortController()
      setMaxListeners(0, controller.signal)
      const outcome = session.then((open) =>
        runAgent(agentFacts, open, hostFor(supervisor(), ref), controller.signal),
      )
      runs.set(ref.id, { controller, ended: Promise.allSettled([outcome]).then(() => runs.delete(ref.id)) })
      return outcome
    },
    async abort(runId) {
      const run = runs.get(runId)
      run?.controller.abort()
      await run?.ended
    },
    async stopCommands(rootId, agentId) {
      await (await sessions.get(rootId))?.commands.stopAll(agentId)
    },
    async closeSession(rootId) {
      const session = sessions.get(rootId)
      sessions.delete(rootId)
      await (await session)?.close()
    },
    async reloadConfiguration(folders) {
      await Promise.all(
        Array.from(sessions.values(), async (session) => (await session).changeTrust(folders)),
      )
    },
    ping: () => Promise.resolve(),
    planLead,
    inspect,
    check,
    wouldAllow,
    tryKey,
  }

  async function windUp(): Promise<void> {
    await Promise.allSettled([
      ...Array.from(runs.keys(), api.abort),
      ...Array.from(sessions.keys(), api.closeSession),
    ])
  }

  return { api, windUp }
}
