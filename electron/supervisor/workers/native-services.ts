import { once } from 'node:events'
import { isDeepStrictEqual } from 'node:util'
import type { AgentId } from '#shared/ids'
import { describeModel } from '#shared/models'
import type { PermissionMode } from '#shared/permissions'
import { handleOf, taskLine, type Task } from '#shared/teams'
import { callsOf, textResult, systemMessage, type Entry, type ResultEntry } from '#shared/transcript'
import type { Host, RunSettings } from '../../runtimes/host'
import type { News, Opening } from '../../runtimes/native-host'
import type { RunRef, RunServices } from '../../worker/protocol'
import { handOff, type Delegation } from '../sessions/delegation'
import type { Lifecycle } from '../agents/lifecycle'
import { effectiveMode } from '../agents/permission-state'
import type { Run, Runs } from '../agents/runs'
import type { WakeUps } from '../agents/wake-ups'
import type { Calls } from '../inbox/calls'
import type { Requests } from '../requests/requests'
import type { Checkpoints } from '../rewind/checkpoints'
import type { SettingsFile } from '../settings/settings'
import type { Store } from '../store/store'
import type { Mailbox } from '../teams/mailbox'
import type { TaskBoard } from '../teams/task-board'
import type { Teams } from '../teams/teams'
import type { Dispatcher } from './dispatcher'

/** Rules, trust and files can change while a call waits for a checkpoint or a full disk, so it is then judged again. */
const JUDGEMENT_LIFE_MS = 500

export interface NativeDependencies {
  store: Store
  settings: SettingsFile
  runs: Runs
  lifecycle: Lifecycle
  calls: Calls
  requests: Requests
  delegation: Delegation
  wakeUps: WakeUps
  dispatcher: Dispatcher
  mailbox: Mailbox
  tasks: TaskBoard
  teams: Teams
  checkpoints: Checkpoints
}

export function runSettings(
  { store, settings }: Pick<NativeDependencies, 'store' | 'settings'>,
  id: AgentId,
  lineage = store.agents.lineage(id),
): RunSettings {
  const { model: modelId, effort } = lineage[0] ?? store.agents.get(id)
  const { contextTokens: contextLimit } = describeModel(modelId, settings.current.models)
  return { mode: effectiveMode(lineage), modelId, effort, contextLimit }
}

/** For a change that the agent makes itself. Approving its plan brings back the mode from before. */
export function changeMode(store: Store, id: AgentId, mode: PermissionMode): void {
  const agent = store.agents.get(id)
  if (agent.permissionMode === mode) return
  store.agents.update(agent, {
    permissionMode: mode,
    modeBeforePlan: mode === 'plan' ? agent.permissionMode : null,
  })
}

export function finishCall(
  { store, calls }: Pick<NativeDependencies, 'store' | 'calls'>,
  { agent, outputs }: Run,
  { screen, ...result }: ResultEntry,
): void {
  calls.finish(agent, screen ? { ...result, screen: store.secrets.blankOutput(screen) } : result)
  store.afterCommit(() => outputs.delete(result.callId))
}

/** The supervisor's side of what `NativeHost` adds to `Host`. */
export function nativeServices(deps: NativeDependencies): Omit<RunServices, keyof Host> {
  const { store, runs, lifecycle, calls, requests, delegation, wakeUps, dispatcher, mailbox, tasks, teams } =
    deps

  /** Commits a team tool's effect together with its result. */
  function answer(ref: RunRef, callId: string, act: (actor: string) => string): void {
    const { agent } = runs.current(ref)
    store.transaction(() =>
      calls.finish(agent, textResult(callId, 'ok', act(handleOf(store.agents.get(agent.id))))),
    )
  }
  const describe = ({ sessionId }: RunRef, task: Task): string => taskLine(task, tasks.list(sessionId))

  function newsFor({ agent }: Run, entries: Entry[]): News {
    const lineage = store.agents.lineage(agent.id)
    return {
      entries,
      mail: store.mail.unread(agent.id, 1)[0],
      settings: runSettings(deps, agent.id, lineage),
      permissions: calls.permissionState(agent, null, lineage),
    }
  }

  /** A call that has none takes the long way, where the failure becomes its result. */
  async function hasCheckpoint(run: Run, { calls: opened, onlyReads }: Opening): Promise<boolean> {
    try {
      await deps.checkpoints.beforeActing(run, { onlyReads })
      for (const { reach } of opened) if (reach) await deps.checkpoints.cover(run, reach)
      return true
    } catch {
      return false
    }
  }

  return {
    catchUp(ref, seq) {
      const run = runs.current(ref)
      // Not at the run's start, since a new worktree is set up first.
      deps.checkpoints.enter(run)
      const { entries, hasMore } = store.transcripts.pageAfter(run.agent.id, seq)
      return { ...newsFor(run, entries), hasMore }
    },
    async commitReply(ref, seq, ticketId, report, opening) {
      const start = async (): Promise<{ news: News; hasStarted: boolean }> => {
        const isReady = opening.calls.length > 0 && (await hasCheckpoint(runs.current(ref), opening))
        const made = report.entries.flatMap((entry) => (entry.kind === 'reply' ? callsOf(entry) : []))
        return store.grouped(() => {
          const run = runs.current(ref)
          const news = newsFor(run, store.transcripts.after(run.agent.id, seq))
          const holds =
            isReady &&
            Date.now() - opening.judgedAt < JUDGEMENT_LIFE_MS &&
            isDeepStrictEqual(news.permissions, opening.permissions)
          return { news, hasStarted: holds && calls.startAsMade(run.agent, opening.calls, made) }
        })
      }
      // The reply does not wait for a checkpoint. Where the calls need not either, the two share a commit.
      const [ended, started] = [requests.end(ticketId, report), start()]
      await Promise.allSettled([ended, started])
      return ended.then(() => started)
    },
    async commitResult(ref, seq, result, options) {
      const run = runs.current(ref)
      const news = await store.grouped(() => {
        finishCall(deps, runs.current(ref), result)
        return newsFor(run, store.transcripts.after(run.agent.id, seq))
      })
      return { news, ticket: news.mail ? undefined : await requests.beginAtOnce(run, options) }
    },
    expectsWakeUp: (ref) => lifecycle.expectsWakeUp(runs.current(ref).agent.id),

    async beginRequest(ref, options) {
      const ticket = await requests.begin(runs.current(ref), options)
      return { ...ticket, hasMail: store.mail.unread(ref.agentId, 1).length > 0 }
    },
    responded(_ref, ticketId) {
      requests.responded(ticketId)
    },
    endRequest: (_ref, ticketId, report) => requests.end(ticketId, report),

    awaitCheckpoint: (ref, isForMessage) =>
      deps.checkpoints.beforeActing(runs.current(ref), { isForMessage }),
    // Every call asks for this first, so the wait for its checkpoint costs no round trip.
    async permissionState(ref, callId, onlyReads = false) {
      await deps.checkpoints.beforeActing(runs.current(ref), { onlyReads })
      return calls.permissionState(runs.current(ref).agent, callId)
    },
    delegate: (ref, callId, assignment) => delegation.start(runs.current(ref), callId, assignment),
    handOff(ref, { definition, model }, entries) {
      const agent = store.agents.get(runs.current(ref).agent.id)
      handOff(store, agent, { definition, model: model ?? agent.model }, entries)
    },
    async stopAgent(ref, id) {
      const { agent, signal } = runs.current(ref)
      const outcome = delegation.stopDescendant(agent.id, id)
      // If the caller is stopped meanwhile, its own ending is part of what it would be waiting for.
      if (!signal.aborted) await Promise.race([dispatcher.quiet(ref.sessionId), once(signal, 'abort')])
      return outcome
    },
    enterPlanMode(ref) {
      changeMode(store, runs.current(ref).agent.id, 'plan')
    },
    scheduleWakeUp(ref, at, text) {
      wakeUps.schedule(runs.current(ref).agent, systemMessage(text), at)
    },

    sendMessage(ref, callId, to, text) {
      answer(ref, callId, () => mailbox.fromAgent(ref.agentId, to, text))
    },
    readBoard(ref) {
      const { sessionId } = runs.current(ref).agent
      return { tasks: tasks.list(sessionId), members: store.agents.members(sessionId).map(handleOf) }
    },
    reserveTaskId: (ref) => tasks.reserveId(runs.current(ref).agent.sessionId),
    createTask(ref, callId, id, task) {
      answer(ref, callId, (actor) => `Created ${describe(ref, tasks.create(ref.sessionId, id, task, actor))}`)
    },
    updateTask(ref, callId, change) {
      answer(ref, callId, (actor) => `Updated ${describe(ref, tasks.update(ref.sessionId, change, actor))}`)
    },
    openWork: (ref) => teams.openWork(runs.current(ref).agent.id),
  }
}
