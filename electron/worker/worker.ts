import { setMaxListeners } from 'node:events'
import type { BirpcReturn } from 'birpc'
import { invalid } from '#shared/errors'
import type { AgentId } from '#shared/ids'
import { MAX_CHECK_OUTPUT_CHARS } from '#shared/merging'
import { tail } from '#shared/text'
import type { EntryPage } from '#shared/transcript'
import type { Outcome, SessionHost } from '../runtimes/host'
import type { NativeHost } from '../runtimes/native-host'
import { runContained } from '../runtimes/native/contained-command'
import { notifyUnopened } from '../runtimes/native/hooks/notification'
import type { Runtime, RuntimeSession } from '../runtimes/runtime'
import { draftBatcher } from './drafts'
import type { RunRef, SupervisorApi, WorkerApi } from './protocol'
import { preflight, RUNTIMES } from './runtimes'

type Supervisor = BirpcReturn<SupervisorApi, WorkerApi>
type Work = (host: NativeHost, signal: AbortSignal) => Promise<Outcome>

/** Hands each run to its session's runtime, with a host for that run. It keeps nothing that must survive it. */
export function createWorker(supervisor: () => Supervisor): { api: WorkerApi; windUp: () => Promise<void> } {
  const runtimes = RUNTIMES.map((create) => create())
  /** By the id of the lead or teammate. */
  const sessions = new Map<AgentId, Promise<RuntimeSession<NativeHost>>>()
  const runs = new Map<number, { controller: AbortController; ended: Promise<unknown> }>()
  /** The work of reported children, until the supervisor has given each a run. */
  const children = new Map<number, Work>()
  let lastChildKey = 0
  const contained = new Map<string, { stop: AbortController; output: string }>()
  const addDraft = draftBatcher(
    (drafts) =>
      void supervisor()
        .showDrafts.asEvent(drafts)
        .catch(() => undefined),
  )

  function runtimeNamed(name: string): Runtime<NativeHost> {
    const runtime = runtimes.find(({ answersTo }) => answersTo(name))
    if (!runtime) throw invalid('runtime.unknown', { name })
    return runtime
  }

  const entriesAfter: SessionHost['entriesAfter'] = async (agentId, seq) =>
    (await allPages(seq, (after) => supervisor().entriesAfter(agentId, after))).entries
  const sessionHost = new Proxy({ entriesAfter } as SessionHost, {
    get: (own, method: keyof SessionHost) =>
      Object.hasOwn(own, method) ? own[method] : supervisor()[method],
  })

  /** The supervisor's services, with the run filled in. */
  function hostFor(run: RunRef): NativeHost {
    const call = supervisor().$call as (method: PropertyKey, ...args: unknown[]) => Promise<unknown>
    const child: NativeHost['child'] = async (report, work) => {
      const key = ++lastChildKey
      children.set(key, work)
      await call('child', run, report, key).catch((error: unknown) => {
        children.delete(key)
        throw error
      })
    }
    const showDraft: NativeHost['showDraft'] = (delta) => addDraft(run, delta)
    const catchUp: NativeHost['catchUp'] = (seq) => allPages(seq, (after) => supervisor().catchUp(run, after))
    return new Proxy({ child, showDraft, catchUp } as NativeHost, {
      get: (own, method: keyof NativeHost) =>
        Object.hasOwn(own, method) ? own[method] : (...args: unknown[]) => call(method, run, ...args),
    })
  }

  function start(run: RunRef, work: Work): Promise<Outcome> {
    const controller = new AbortController()
    setMaxListeners(0, controller.signal)
    const outcome = work(hostFor(run), controller.signal)
    runs.set(run.id, { controller, ended: Promise.allSettled([outcome]).then(() => runs.delete(run.id)) })
    return outcome
  }

  const api: WorkerApi = {
    ...preflight,
    capabilities: (name) => Promise.resolve(runtimeNamed(name).capabilities),
    planLead: (name, context, roster) => runtimeNamed(name).planLead(context, roster),
    run(name, run, context, agent) {
      const session = sessions.get(context.rootId) ?? runtimeNamed(name).open(context, sessionHost)
      sessions.set(context.rootId, session)
      return start(run, async (host, signal) => (await session).run(agent, host, signal))
    },
    runChild(run, key) {
      const work = children.get(key)
      if (!work) throw new Error('No child was reported under this key.')
      children.delete(key)
      return start(run, work)
    },
    async interrupt(runId) {
      const run = runs.get(runId)
      run?.controller.abort()
      await run?.ended
    },
    async close(rootId) {
      const session = sessions.get(rootId)
      sessions.delete(rootId)
      await (await session)?.close()
    },
    async notify(context, notification) {
      const session = await sessions.get(context.rootId)?.catch(() => undefined)
      if (!(await session?.notify?.(notification))) await notifyUnopened(context, sessionHost, notification)
    },
    async stopCommands(rootId, agentId, choice) {
      await (await sessions.get(rootId))?.stopCommands?.(agentId, choice)
    },
    runContained(key, context, request) {
      const command = { stop: new AbortController(), output: '' }
      contained.set(key, command)
      return runContained(context, sessionHost, request, {
        signal: command.stop.signal,
        onOutput: (text) => (command.output = tail(command.output + text, MAX_CHECK_OUTPUT_CHARS)),
      }).finally(() => contained.delete(key))
    },
    containedOutput: (key) => Promise.resolve(contained.get(key)?.output ?? ''),
    stopContained: (key) => Promise.resolve(contained.get(key)?.stop.abort()),
    async reloadConfiguration(folders) {
      await Promise.all(
        Array.from(sessions.values(), async (session) => (await session).reloadConfiguration?.(folders)),
      )
    },
    ping: () => Promise.resolve(),
  }

  async function windUp(): Promise<void> {
    for (const { stop } of contained.values()) stop.abort()
    await Promise.allSettled([
      ...Array.from(runs.keys(), api.interrupt),
      ...Array.from(sessions.keys(), api.close),
    ])
  }

  return { api, windUp }
}

/** The last page, with the entries of all. */
async function allPages<Page extends EntryPage>(
  seq: number,
  read: (after: number) => Promise<Page>,
): Promise<Page> {
  let page = await read(seq)
  const { entries } = page
  while (page.hasMore) {
    page = await read(seq + entries.length)
    entries.push(...page.entries)
  }
  return { ...page, entries }
}
