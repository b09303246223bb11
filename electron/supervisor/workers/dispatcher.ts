import PQueue from 'p-queue'
import type { Logger } from 'pino'
import type { BackgroundCommand } from '#shared/commands'
import { codedOf } from '#shared/errors'
import type { SessionId } from '#shared/ids'
import { coded } from '#shared/language/coded'
import { oneLine } from '#shared/text'
import { notice, systemMessage } from '#shared/transcript'
import type { Outcome, RunningCommand } from '../../runtimes/host'
import type { CommandChoice } from '../../runtimes/runtime'
import type { DataFolder } from '../../client/data-folder'
import { isRunning } from '../store/agents'
import type { Store } from '../store/store'
import type { AgentRef } from '../store/table'
import type { Commands } from '../agents/commands'
import type { Lifecycle } from '../agents/lifecycle'
import type { RootedAgent, Run, Runs } from '../agents/runs'
import type { Worktrees } from '../landing/worktrees'
import type { Environments } from '../credentials/environments'
import type { Checkpoints } from '../rewind/checkpoints'
import type { Sessions } from '../sessions/sessions'
import type { Brakes } from '../spending/brakes'
import { untilStored } from './until-stored'
import { resolveFolder } from '../agents/folders'
import type { Requests } from '../requests/requests'
import { blankAllOutput } from './saved-output'
import type { Watch } from '../agents/watch'
import { Leases } from './leases'
import type { WorkerPool } from './pool'
import { Suspects } from './suspects'
import { WorkerLost } from './worker-process'

interface Dependencies {
  store: Store
  lifecycle: Lifecycle
  runs: Runs
  commands: Commands
  watch: Watch
  pool: WorkerPool
  sessions: Sessions
  environments: Environments
  requests: Requests
  brakes: Brakes
  worktrees: Worktrees
  checkpoints: Checkpoints
  folder: DataFolder
  log: Logger
}

/** Makes the processes match the store: a run on a worker for every active agent, and none for any other. */
export class Dispatcher {
  readonly leases: Leases
  readonly #deps: Dependencies
  /** Per session, the processes and worktrees that are still being cleared away. */
  readonly #teardowns = new Map<SessionId, PQueue>()
  readonly #suspects: Suspects
  #closed = false

  constructor(deps: Dependencies) {
    this.#deps = deps
    const { lifecycle, runs, pool } = deps
    this.#suspects = new Suspects(deps)
    this.leases = new Leases(deps, (rootId, sessionId) => {
      this.#tearDown(sessionId, pool.of(rootId)?.api.close(rootId))
      pool.release(rootId)
    })
    lifecycle.on('activated', (agent) => this.#start(agent, (run) => this.#execute(run)))
    lifecycle.on('halted', (agent) => this.#interrupt(agent))
    lifecycle.on('stopped', (agent) => this.#stopCommands(agent, 'all'))
    lifecycle.on('dismissed', (agent) => {
      const { rootId } = this.#placed(agent)
      this.#stopCommands(agent, 'attached')
      // A lead is dismissed only when its session is stopped.
      if (agent.id === deps.store.sessions.get(agent.sessionId).leadId) {
        this.#tearDown(agent.sessionId, deps.worktrees.cancelAll(agent.sessionId))
        this.leases.setInWindow(agent.sessionId, false)
      }
      this.sweep(agent)
      if (agent.id === rootId) this.leases.review(agent.sessionId)
    })
    pool.on('lost', (roots) => {
      this.#suspects.workerLost(roots)
      for (const agent of roots.flatMap((id) => runs.withCommands(id))) this.#commandsLost(agent)
    })
  }

  /** Gives a run to a child that its runtime has reported. The parent's worker keeps its work under `key`. */
  follow(child: AgentRef, key: number): void {
    // After a crash it may have been dispatched before its parent reported it again.
    this.#interrupt(child)
    this.#deps.brakes.review()
    this.#start(child, async (run) => {
      this.#deps.checkpoints.enter(run).hasActed = true
      return this.#deps.pool.place(run.agent).api.runChild(run.ref, key)
    })
  }

  /** Resolves once the processes and worktrees of everything stopped so far are gone. */
  async quiet(sessionId: SessionId): Promise<void> {
    await this.#teardowns.get(sessionId)?.onIdle()
  }

  /** Clears away the worktrees that the agent and its ancestors no longer need. */
  sweep(agent: AgentRef): void {
    const { store, worktrees } = this.#deps
    for (const { id } of store.agents.lineage(agent.id).filter(({ worktree }) => worktree)) {
      const isOver = (): boolean => !store.agents.subtree(id).some(isRunning)
      this.#cleanUp(agent.sessionId, () => worktrees.sweep(id, isOver))
    }
  }

  /** Resumes whatever the last supervisor left unfinished. */
  resume(): void {
    const { store, lifecycle, worktrees } = this.#deps
    worktrees.recover()
    for (const agent of store.agents.commandOwners()) this.#commandsLost(this.#placed(agent))
    for (const agent of store.agents.active()) lifecycle.recover(agent)
  }

  commandsChanged(agent: AgentRef, running: RunningCommand[]): void {
    if (this.#closed) return
    const placed = this.#placed(agent)
    this.#deps.store.agents.setOwnsCommands(agent.id, running.length > 0)
    this.#deps.runs.setCommands(placed, running.length)
    this.#deps.commands.setRunning(agent, running)
    if (running.length > 0) this.#deps.checkpoints.noteBackground(agent.sessionId)
    this.leases.review(agent.sessionId)
  }

  /** Stops commands for the user, and resolves once they are gone. Each agent hears of it, but is not woken. */
  async stopCommands(commands: readonly BackgroundCommand[], { tell = true } = {}): Promise<void> {
    for (const { id, agentId, sessionId, command } of commands) {
      const agent = { id: agentId, sessionId }
      const told = coded('told.commandStopped', { id, command: oneLine(command, 200) })
      this.#stopCommands(agent, { id })
      if (tell) this.#deps.store.mail.post(agent, systemMessage(told))
    }
    await Promise.all(commands.map(({ sessionId }) => this.quiet(sessionId)))
  }

  /** Ends every run and leaves the store as it is, so that the next supervisor resumes them. */
  async close(): Promise<void> {
    this.#closed = true
    for (const { agent } of this.#deps.runs.all()) this.#deps.runs.end(agent.id)
    await Promise.all([this.#deps.pool.close(), this.#deps.worktrees.close()])
    await Promise.all(Array.from(this.#teardowns.keys(), (id) => this.quiet(id)))
  }

  #start(agent: AgentRef, execute: (run: Run) => Promise<Outcome>): void {
    if (this.#closed) return
    const run = this.#deps.runs.begin(this.#placed(agent))
    void execute(run)
      .finally(() => this.#deps.checkpoints.leave(run))
      .catch((error: unknown) => this.#failure(run, error))
      .then((outcome) => this.#finish(run, outcome))
  }

  #interrupt({ id, sessionId }: AgentRef): void {
    const { runs, pool } = this.#deps
    const run = runs.end(id)
    if (!run) return
    this.#tearDown(sessionId, pool.of(run.agent.rootId)?.api.interrupt(run.ref.id))
    this.#cleanUp(sessionId, () => this.#deps.checkpoints.leave(run))
  }

  #stopCommands(agent: AgentRef, choice: CommandChoice): void {
    const { rootId } = this.#placed(agent)
    this.#tearDown(agent.sessionId, this.#deps.pool.of(rootId)?.api.stopCommands(rootId, agent.id, choice))
  }

  /** Undefined for a run that was lost with its worker, and is to resume. */
  #failure(run: Run, error: unknown): Outcome | undefined {
    if (!(error instanceof WorkerLost)) return { phase: 'failed', why: codedOf(error) }
    const suspect = this.#suspects.of(run.agent.rootId)
    if (!suspect?.guilty?.includes(run)) return undefined
    return { phase: 'failed', why: coded('failure.crashes', { count: suspect.crashes, cause: error.coded }) }
  }

  async #finish(run: Run, outcome: Outcome | undefined): Promise<void> {
    const { store, runs, lifecycle, requests, log } = this.#deps
    const { agent } = run
    requests.forget(run)
    const record = (): void => {
      store.transaction(() => {
        store.afterCommit(() => runs.end(agent.id))
        if (outcome) lifecycle.finish(agent.id, outcome)
        else lifecycle.recover(agent)
      })
    }
    try {
      if (!run.signal.aborted) await untilStored(runs, agent.id, record, run.signal)
      if (outcome) this.#suspects.clear(agent.rootId)
      if (!this.#closed) this.leases.review(agent.sessionId)
    } catch (error) {
      if (!run.signal.aborted) runs.end(agent.id)
      log.error({ err: error, agent: agent.id }, 'could not record the end of a run')
    }
  }

  async #execute(run: Run): Promise<Outcome> {
    const { ref, agent, signal } = run
    const { store, pool, sessions, worktrees, lifecycle, environments, runs, watch } = this.#deps
    await environments.restore(agent, signal, ({ id, agentId, sessionId }) => {
      const isSettled = (): true | undefined => store.items.get(id).status !== 'open' || undefined
      const settled = watch.until({ id: agentId, sessionId }, signal, isSettled)
      return runs.holding(run, { state: 'waiting', doing: { kind: 'no-environment' } }, settled)
    })
    await this.#deps.brakes.released(run)
    // The agent's last run, or the session's MCP servers, may still be ending.
    await this.quiet(agent.sessionId)
    signal.throwIfAborted()
    // An outside agent's process would stay in the worktree's old folder, which no longer exists.
    const isOutside = !store.sessions.get(agent.sessionId).capabilities.modelRequests
    if (isOutside && store.agents.get(agent.id).worktree?.removed)
      await pool.of(agent.rootId)?.api.close(agent.rootId)
    const worktree = await worktrees.enter(agent.id, signal)
    const { id, outsideId, parentId, retryOf, kind, name, depth, cwd } = store.agents.get(agent.id)
    await resolveFolder(cwd)
    signal.throwIfAborted()
    const { definition, reportedTotal, continues } = store.agents.brief(id)
    const { runtime } = store.sessions.get(agent.sessionId)
    const session = await sessions.contextToRun(agent, cwd)
    signal.throwIfAborted()
    // An outside agent may change files from the moment that its process starts.
    if (isOutside) {
      const isForMessage = store.mail.fromUser(id).some(({ status }) => status === 'queued')
      await this.#deps.checkpoints.beforeActing(run, { isForMessage })
    }
    signal.throwIfAborted()
    const { api } = pool.place(agent, this.#suspects.of(agent.rootId)?.group)
    const outside = {
      outsideId,
      isReported: kind === 'subagent' && outsideId !== null && !retryOf,
      parentOutsideId: parentId && store.agents.get(parentId).outsideId,
      reportedTotal,
      continues,
    }
    const context = { id, kind, name, depth, definition, cwd, worktree, ...outside }
    const outcome = await api.run(runtime, ref, session, context)
    await this.#deps.checkpoints.leave(run)
    // An empty worktree is removed first, since the report names a worktree that remains.
    await worktrees.sweep(
      id,
      () => !signal.aborted && outcome.phase !== 'handed-off' && !lifecycle.expectsWakeUp(id),
    )
    return outcome
  }

  /** Tells the user now, and the agent at its next turn, without waking it. */
  #commandsLost(agent: RootedAgent): void {
    const { store, runs } = this.#deps
    const text = coded('notice.commandsEnded')
    runs.setCommands(agent, 0)
    this.#deps.commands.setRunning(agent, [])
    void blankAllOutput(this.#deps, agent.sessionId)
    void untilStored(runs, agent.id, () => {
      store.transaction(() => {
        store.agents.setOwnsCommands(agent.id, false)
        store.transcripts.append(agent, [notice('warning', text)])
        store.mail.post(agent, systemMessage(text))
      })
    })
  }

  #placed({ id, sessionId }: AgentRef): RootedAgent {
    return { id, sessionId, rootId: this.#deps.store.agents.rootOf(id) }
  }

  /** Makes `quiet`, and the session's later clean-ups, wait for work that has already begun. */
  #tearDown(sessionId: SessionId, work: Promise<void> | undefined): void {
    // Its failure is logged when its turn comes, and must not count as unhandled until then.
    work?.catch(() => undefined)
    if (work) this.#cleanUp(sessionId, () => work)
  }

  #cleanUp(sessionId: SessionId, work: () => Promise<void>): void {
    const queue = this.#teardowns.get(sessionId) ?? new PQueue({ concurrency: 1 })
    this.#teardowns.set(sessionId, queue)
    queue.add(work).catch((error: unknown) => {
      if (!(error instanceof WorkerLost)) this.#deps.log.warn({ err: error, sessionId }, 'a clean-up failed')
    })
    void queue
      .onIdle()
      .then(() => this.#teardowns.get(sessionId)?.pending === 0 && this.#teardowns.delete(sessionId))
  }
}
