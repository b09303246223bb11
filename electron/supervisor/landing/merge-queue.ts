import { isDeepStrictEqual } from 'node:util'
import PQueue from 'p-queue'
import type { Logger } from 'pino'
import { codedOf, conflict } from '#shared/errors'
import type { AgentId, SessionId } from '#shared/ids'
import { coded, firstFew, type Code, type Coded } from '#shared/language/coded'
import { describeOutcome, isOutcome, type MergeChoices, type MergeOutcome } from '#shared/merging'
import { capabilitiesOf } from '#shared/sessions'
import { shellWord } from '#shared/text'
import { systemMessage } from '#shared/transcript'
import type { Lifecycle } from '../agents/lifecycle'
import type { Watch } from '../agents/watch'
import { isRunning, type AgentRecord } from '../store/agents'
import type { MergeRecord } from '../store/merges'
import type { Store } from '../store/store'
import type { AgentRef } from '../store/table'
import { takeTurn } from './git-queue'
import { leftoverOf, type Landing } from './landing'
import { Rejection } from './trial'
import type { Worktrees } from './worktrees'

/** What an agent can fix, and the outcome that each is. Any other failure is a plain refusal. */
const FIXABLE: Partial<Record<Code, MergeOutcome>> = {
  'merge.conflict': 'conflict',
  'merge.markers': 'conflict',
  'worktree.conflicted': 'conflict',
  'check.failed': 'check-failed',
  'check.timedOut': 'check-failed',
  'commit.refused': 'refused',
}

interface Dependencies {
  store: Store
  lifecycle: Lifecycle
  watch: Watch
  worktrees: Worktrees
  landing: Landing
  dispatcher: { quiet: (id: SessionId) => Promise<void> }
  log: Logger
}

export type EndedMerge = Pick<MergeRecord, 'agent' | 'output'> & { state: MergeOutcome; why: Coded }

/** Lands worktrees one after another in each repository. Every merge goes through it, and it is stored, so it outlives a crash. */
export class MergeQueue {
  readonly #deps: Dependencies
  readonly #queues = new Map<string, PQueue>()
  /** The entries that wait, run or are being fixed. */
  readonly #tasks = new Map<number, { agent: AgentRef; stop: AbortController; done: Promise<void> }>()
  #isClosed = false

  constructor(deps: Dependencies) {
    this.#deps = deps
    deps.lifecycle.on('entering', (agent) => {
      if (agent.worktree && !isRunning(agent)) this.#outdate(agent)
    })
    // An entry is deleted with its session, whose work must then not land.
    deps.store.on('change', ({ sessionId }) => {
      for (const { agent, stop } of this.#tasks.values())
        if (agent.sessionId === sessionId && !deps.store.merges.of(agent.id))
          stop.abort(conflict('merge.cancelled'))
    })
  }

  get isClosed(): boolean {
    return this.#isClosed
  }

  get isBusy(): boolean {
    return [...this.#queues.values()].some(({ pending }) => pending > 0)
  }

  /** Queues the worktrees that these agents work in, in order, and gives their owners. */
  add(agents: AgentRecord[], choices: MergeChoices): AgentRef[] {
    const { store } = this.#deps
    const owners = new Map(agents.map(({ id }) => this.#ownerFor(id)).map((owner) => [owner.id, owner]))
    store.transaction(() => {
      for (const owner of owners.values()) {
        const earlier = store.merges.of(owner.id)
        if (!earlier || isOutcome(earlier.state)) this.#enqueue({ agent: owner, choices })
        // Asking for the same again, as a client does after a crash, joins the entry that is there.
        else if (!isDeepStrictEqual(earlier.choices, JSON.parse(JSON.stringify(choices))))
          throw conflict('merge.alreadyQueued', { name: owner.description })
      }
    })
    return [...owners.values()]
  }

  ended(id: AgentId, signal: AbortSignal): Promise<EndedMerge> {
    const { store, watch } = this.#deps
    const agent = this.#ownerFor(id)
    const look = (): EndedMerge | undefined => {
      const record = store.merges.of(agent.id)
      if (!record) return { agent, state: 'refused', why: coded('merge.notQueued'), output: '' }
      const { state, why } = record
      return isOutcome(state) && why ? { ...record, state, why } : undefined
    }
    return watch.until(agent, signal, look, { blocks: false })
  }

  /** Resolves once its processes are gone. A merge that had already moved the target is finished. */
  async cancel(id: AgentId): Promise<void> {
    const owner = this.#ownerFor(id)
    const tasks = [...this.#tasks.values()].filter(({ agent }) => agent.id === owner.id)
    for (const { stop } of tasks) stop.abort(conflict('merge.cancelled'))
    await Promise.all(tasks.map(({ done }) => done))
  }

  /** Moves an entry that still waits to the end of the queue. */
  postpone(id: AgentId): void {
    const { store } = this.#deps
    const record = store.merges.of(this.#ownerFor(id).id)
    if (record?.state !== 'queued') return
    store.afterCommit(() => this.#tasks.get(record.position)?.stop.abort())
    this.#enqueue(record)
  }

  dismiss(id: AgentId): void {
    const { store } = this.#deps
    const record = store.merges.of(this.#ownerFor(id).id)
    if (record && isOutcome(record.state)) store.merges.remove(record.agent)
  }

  async output(id: AgentId): Promise<string> {
    const { store, landing } = this.#deps
    const owner = this.#ownerFor(id)
    return (await landing.liveOutput(owner.id)) ?? store.merges.of(owner.id)?.output ?? ''
  }

  /** Readies the worktree, and gives the change that hands the agent what stopped its merge. */
  async prepareFix(id: AgentId): Promise<() => void> {
    const { store, lifecycle } = this.#deps
    const owner = this.#ownerFor(id)
    const fixable = (): MergeRecord & { why: Coded } => {
      const record = store.merges.of(owner.id)
      if (!record?.canFix || !record.why) throw conflict('merge.nothingToFix')
      return { ...record, why: record.why }
    }
    const request = await this.#requestFor(fixable())
    return () => {
      const record = fixable()
      store.merges.update(record, { state: 'fixing', canFix: false })
      lifecycle.post(owner, { ...systemMessage(request), opensTurn: true })
      store.afterCommit(() => this.#start({ ...record, state: 'fixing' }))
    }
  }

  resume(): void {
    for (const record of this.#deps.store.merges.open()) this.#start(record)
  }

  /** Ends what runs and leaves the store as it is, so that the next supervisor goes on. */
  async close(): Promise<void> {
    this.#isClosed = true
    for (const { stop } of this.#tasks.values()) stop.abort(conflict('git.shuttingDown'))
    await Promise.all(Array.from(this.#tasks.values(), ({ done }) => done))
  }

  #ownerFor(id: AgentId): AgentRecord {
    return this.#deps.worktrees.ownerFor(id) ?? this.#deps.store.agents.get(id)
  }

  #enqueue({
    agent,
    choices,
    target,
    pick,
  }: Pick<MergeRecord, 'agent' | 'choices' | 'target' | 'pick'>): void {
    const { store } = this.#deps
    const record = store.merges.add({
      agent,
      choices,
      target,
      pick,
      state: 'queued',
      why: null,
      canFix: false,
      output: '',
    })
    store.afterCommit(() => this.#start(record))
  }

  #start(record: MergeRecord): void {
    if (this.#isClosed) return
    const stop = new AbortController()
    const { agent, position, state } = record
    const done = (
      state === 'fixing' ? this.#awaitFix(record, stop.signal) : this.#inTurn(record, stop.signal)
    )
      .catch((error: unknown) => this.#fail(record, error))
      .catch((error: unknown) => this.#deps.log.error({ err: error }, 'could not record the end of a merge'))
      .finally(() => this.#tasks.get(position)?.stop === stop && this.#tasks.delete(position))
    this.#tasks.set(position, { agent, stop, done })
  }

  async #inTurn(record: MergeRecord, signal: AbortSignal): Promise<void> {
    const repository = this.#ownerFor(record.agent.id).worktree?.mainCheckout ?? ''
    const queue = this.#queues.get(repository) ?? new PQueue({ concurrency: 1 })
    this.#queues.set(repository, queue)
    await takeTurn(queue, signal, () => this.#land(record, signal))
  }

  async #land(record: MergeRecord, signal: AbortSignal): Promise<void> {
    const { store, landing, dispatcher } = this.#deps
    const { agent, choices, target = choices.target } = record
    store.merges.update(record, { state: 'preparing' })
    await dispatcher.quiet(agent.sessionId)
    const finished = await landing.merge(agent.id, { ...choices, target }, signal, (progress) =>
      store.merges.update(record, progress),
    )
    const why = leftoverOf(finished) ?? describeOutcome(finished.outcome)
    store.merges.update(record, { state: 'merged', why })
  }

  #fail(record: MergeRecord, error: unknown): void {
    const { store } = this.#deps
    if (this.#isClosed || !store.merges.of(record.agent.id)) return
    const why = codedOf(error)
    const agent = store.agents.get(record.agent.id)
    const canListen =
      capabilitiesOf(agent, store.sessions.get(agent.sessionId).capabilities).message &&
      !store.agents.brief(agent.id).definition?.oneShot
    store.merges.update(record, {
      state: FIXABLE[why.code] ?? 'refused',
      why,
      canFix: canListen && why.code in FIXABLE,
      output: error instanceof Rejection ? error.output : '',
    })
  }

  /** Files are all that the agent has to edit, since it may not be allowed to run git. */
  async #requestFor(record: MergeRecord & { why: Coded }): Promise<Coded> {
    const { agent, why, output, choices, target = 'HEAD' } = record
    const { landing, log } = this.#deps
    if (why.code === 'commit.refused') return coded('fix.hook', { why, output })
    if (why.code === 'merge.markers' || why.code === 'worktree.conflicted')
      return coded('fix.unresolved', { why })
    // A check may fail only with what the target has gained since, so the agent gets that too.
    const paths = await landing.bringInTarget(agent.id, target, choices.message).catch((error: unknown) => {
      log.warn({ err: error, agent: agent.id }, 'could not merge the target into a worktree')
      return undefined
    })
    const standing =
      paths === undefined
        ? coded('fix.mergeYourself', { branch: shellWord(target) })
        : paths.length > 0
          ? coded('fix.conflicts', { branch: target, paths: firstFew(paths, 50) })
          : coded('fix.upToDate', { branch: target })
    return why.code === 'merge.conflict'
      ? coded('fix.conflict', { why, standing })
      : coded('fix.check', { why, standing, output })
  }

  async #awaitFix(record: MergeRecord, signal: AbortSignal): Promise<void> {
    const { store, watch } = this.#deps
    const { agent } = record
    // A denied call may yet be allowed, and the agent then goes on.
    const isOver = (): true | undefined =>
      (!store.agents.subtree(agent.id).some(isRunning) &&
        !store.items.ofAgent(agent.id).some(({ status }) => status === 'open')) ||
      undefined
    await watch.until(agent, signal, isOver, { blocks: false })
    if (store.agents.get(agent.id).phase !== 'completed') throw conflict('merge.notFixed')
    this.#enqueue(record)
  }

  /** Once its agent resumes, the outcome of a merge or a check no longer describes the work. */
  #outdate(agent: AgentRecord): void {
    this.dismiss(agent.id)
    this.#deps.store.merges.setLastCheck(agent, undefined)
  }
}
