import { join } from 'node:path'
import { setTimeout as delay } from 'node:timers/promises'
import { Client } from '#shared/client'
import { TreelineError } from '#shared/errors'
import type { Method, Params, Results } from '#shared/methods'
import type { Status } from '#shared/protocol'
import { ensureSupervisor } from '../../../electron/client/supervisor-process'
import { writeFiles } from '../../../electron/demo/sandbox'
import {
  groupsUnder,
  isAlive,
  liveProcesses,
  variableOf,
} from '../../../electron/platform/processes/process-table'
import type { ScriptedAgent } from '../agents/scripted'
import { CHECKOUT, prepareSandbox, type TestSandbox } from '../sandbox'
import { Invariants, type Expected } from './invariants'
import { checkHeard, processOf, serveChaosAgent } from './outside'
import { RewindChecks } from './rewinds'
import { WorktreeChecks } from './worktrees'
import { FILES, NOTES, OUTSIDE, REWOUND, script, sessionFor, WORKLOADS } from './workloads'

const VICTIMS = ['worker', 'supervisor', 'both', 'agent'] as const
type Victim = (typeof VICTIMS)[number]

/** Effects outside SQLite, and the table that holds each while it is under way. */
const EFFECTS = [
  ['git operations cut short', 'gitOperations'],
  ['trial merges cut short', 'scratchCheckouts'],
  ['rewinds cut short', 'restorations'],
  ['deletions cut short', 'erasures'],
] as const

/** Ends a run that is stuck. It is not a check of speed. */
const PATIENCE_MS = 60_000
const MAX_REQUESTS_BETWEEN_KILLS = 16

export interface ChaosOptions {
  kills: number
  /** Determines which processes are killed, how prompts are answered and how much work passes between kills. The system's timing still varies. */
  seed: number
  onKill?: (count: number, sandbox: TestSandbox) => void
}

/** Kills Treeline's processes under a mixed load. It rejects if an invariant breaks, or returns counts of what ran. */
export async function runChaos(options: ChaosOptions): Promise<Record<string, number>> {
  const agent = await serveChaosAgent()
  const settings = { maxWorkers: 2, runtimes: { [OUTSIDE]: agent.runtime } }
  const sandbox = await prepareSandbox({ script, files: FILES, settings })
  try {
    return await new Chaos(sandbox, agent, options.seed).run(options)
  } finally {
    await sandbox.close().finally(agent.close)
  }
}

class Chaos {
  readonly #sandbox: TestSandbox
  readonly #agent: ScriptedAgent
  readonly #sessions: Expected[] = []
  /** Those that are deleted once they are over, and whether that has begun. */
  readonly #doomed = new Map<Expected, boolean>()
  readonly #live = new Set<Expected>()
  readonly #worktrees: WorktreeChecks
  #rewinds!: RewindChecks
  readonly #cutShort = Object.fromEntries(EFFECTS.map(([name]) => [name, 0]))
  #state: number
  #client: Promise<Client> | undefined
  #invariants!: Invariants

  constructor(sandbox: TestSandbox, agent: ScriptedAgent, seed: number) {
    this.#agent = agent
    this.#sandbox = sandbox
    this.#state = seed
    this.#worktrees = new WorktreeChecks(this.#call.bind(this), sandbox)
  }

  async run({ kills, onKill }: ChaosOptions): Promise<Record<string, number>> {
    await this.#call('status', {})
    const invariants = (this.#invariants = new Invariants(this.#sandbox))
    this.#rewinds = new RewindChecks(this.#call.bind(this), invariants)
    const { requests } = this.#sandbox.model
    const tally = { worker: 0, supervisor: 0, both: 0, agent: 0 }
    const offset = this.#below(VICTIMS.length)
    try {
      for (let count = 1; count <= kills; count++) {
        const wanted = this.#below(MAX_REQUESTS_BETWEEN_KILLS + 1)
        // Every kind runs once before the choice turns random, so that a short run covers them all.
        const victim =
          VICTIMS[count <= VICTIMS.length ? (count + offset) % VICTIMS.length : this.#below(VICTIMS.length)]!
        await until('the agents make no progress', async () => {
          await this.#topUp()
          // Some are left open, to be there when the kill comes.
          await this.#answer(invariants.openPrompts().slice(1))
          return (
            requests.length >= wanted && [...this.#live].some((session) => processOf(this.#agent, session))
          )
        })
        requests.length = 0
        await (victim === 'agent' ? this.#killAgent(count) : this.#kill(victim, count))
        tally[victim]++
        onKill?.(count, this.#sandbox)
        this.#checkLive()
        if (this.#below(2) === 0) await this.#answer(invariants.openPrompts())
      }
      await this.#finish()
      return {
        'kills of a worker': tally.worker,
        'kills of the supervisor': tally.supervisor,
        'kills of all at once': tally.both,
        'kills of an outside agent': tally.agent,
        sessions: this.#sessions.length,
        'messages to the outside agent': this.#agent.heard.length,
        agents: invariants.count('agents'),
        'counted effects': invariants.effects().length,
        ...this.#cutShort,
        'calls cut short': invariants.count('entries', "body ->> 'status' = 'interrupted'"),
        prompts: invariants.count('items', "kind = 'permission'"),
        denials: invariants.count('items', "kind = 'denial'"),
        'finished worktrees': this.#worktrees.finished,
        'merges that landed': this.#worktrees.landed,
        'merges that failed their check': this.#worktrees.passedOver,
        rewinds: this.#rewinds.rewound,
        'rewinds undone': this.#rewinds.undone,
        'deleted sessions': this.#doomed.size,
        'team messages': invariants.count('teamMessages'),
      }
    } finally {
      invariants.close()
    }
  }

  async #kill(victim: Victim, count: number): Promise<void> {
    const { pid, workers } = await this.#call('status', {})
    // An outside agent's prompts end with its process.
    const prompts = this.#invariants.openPrompts(this.#sessions.filter(({ isOutside }) => isOutside))
    // A fourth crash, on a worker of its own, rightly fails a session.
    const shared = workers.filter(({ isolated }) => !isolated)
    const worker = shared[this.#below(2) % shared.length]
    const doomed = victim === 'worker' ? (worker ? [worker] : []) : workers
    const spared = workers.filter((each) => !doomed.includes(each) && isAlive(each.pid))
    this.#markHit(doomed, spared)
    const processes = (await liveProcesses()) ?? []
    const groups = doomed.flatMap((each) => groupsUnder(each.pid, processes))

    // Commands are in flight as the kill comes.
    const session = [...this.#live][this.#below(WORKLOADS.length) % this.#live.size]!
    const outside = [...this.#live].find(({ isOutside }) => isOutside)!
    const sending = Promise.all([
      this.#send(session, `<user.${count}>`),
      this.#send(outside, `<steer.${count}>`),
    ])
    const finishing = Promise.all(this.#finishingSteps())
    // A failure is thrown where they are awaited. Unhandled until then, it would end the run with no clean-up.
    for (const work of [sending, finishing]) work.catch(() => undefined)
    await this.#awaitMoment(finishing)
    const pids = [
      ...(victim === 'worker' ? [] : [pid]),
      ...(victim === 'supervisor' ? [] : doomed.map((each) => each.pid)),
    ]
    for (const each of pids.filter(isAlive)) process.kill(each, 'SIGKILL')
    if (victim !== 'worker')
      for (const [name, table] of EFFECTS) this.#cutShort[name]! += this.#invariants.count(table)
    await until('a killed process is still there', () => !pids.some(isAlive))
    await Promise.all([sending, finishing])

    await until('a dead worker is still listed', async () => {
      const status = await this.#call('status', {})
      return !status.workers.some((each) => doomed.some((dead) => dead.pid === each.pid))
    })
    const left = (await liveProcesses())?.filter(({ group }) => groups.includes(group)) ?? []
    if (left.length > 0) throw new Error(`Processes outlived their worker: ${JSON.stringify(left)}`)
    if (!spared.every((each) => each.sessions.length === 0 || isAlive(each.pid)))
      throw new Error('Another worker died too.')
    this.#invariants.checkStillOpen(prompts)
  }

  /** An effect outside SQLite is brief, so most kills wait for one kind to be under way. */
  async #awaitMoment(finishing: Promise<unknown>): Promise<void> {
    const [, table] = EFFECTS[this.#below(EFFECTS.length + 1)] ?? []
    const pause = this.#below(30)
    const isOver = Promise.allSettled([finishing]).then(() => true)
    while (table && this.#invariants.count(table) === 0) if (await Promise.race([isOver, delay(2)])) break
    await Promise.race([delay(table ? pause : pause * 10), isOver.then(() => delay(pause))])
  }

  async #killAgent(count: number): Promise<void> {
    const session = [...this.#live].find(({ isOutside }) => isOutside)!
    const prompts = this.#invariants.openPrompts(this.#sessions.filter(({ isOutside }) => isOutside))
    const pid = processOf(this.#agent, session)
    session.wasHit = session.lostAgent = true
    const sending = this.#send(session, `<steer.${count}>`)
    await delay(this.#below(30))
    if (pid && isAlive(pid)) process.kill(pid, 'SIGKILL')
    await sending
    this.#invariants.checkStillOpen(prompts)
  }

  async #send(session: Expected, text: string): Promise<void> {
    await this.#call('agents.send', { id: session.id, text, env: this.#sandbox.env })
    session.sent.push(text)
  }

  /** Only a session that was on another worker, and has no teammate to place, is sure to be spared. */
  #markHit(doomed: Status['workers'], spared: Status['workers']): void {
    for (const session of this.#live) {
      const isOn = (workers: Status['workers']) =>
        workers.some(({ sessions }) => sessions.includes(session.id as never))
      session.wasHit ||= isOn(doomed) || !isOn(spared) || session.tag.startsWith('team')
    }
  }

  /** Starts to merge, keep, discard, rewind or delete the work of the sessions that are over. */
  #finishingSteps(): Promise<void>[] {
    const over = this.#sessions.filter((each) => !this.#live.has(each) && each.tag.startsWith('worktrees'))
    return [
      ...this.#worktrees.steps(over.flatMap(({ id }) => this.#invariants.worktreeOwners(id))),
      ...this.#rewinds.steps(this.#live),
      ...[...this.#doomed].flatMap(([each, hasBegun]) =>
        hasBegun || this.#live.has(each) ? [] : [this.#delete(each)],
      ),
    ]
  }

  async #delete(session: Expected): Promise<void> {
    this.#doomed.set(session, true)
    await this.#call('sessions.delete', { id: session.id })
  }

  async #topUp(): Promise<void> {
    this.#checkLive()
    while (this.#live.size < WORKLOADS.length)
      await this.#start(WORKLOADS[this.#sessions.length % WORKLOADS.length]!)
    if (![...this.#live].some(({ isOutside }) => isOutside)) await this.#start(OUTSIDE)
  }

  async #start(workload: string): Promise<void> {
    const tag = `${workload}${this.#sessions.length}`
    const { env, project, root } = this.#sandbox
    const folder = REWOUND.includes(workload) ? join(root, 'notes', tag) : undefined
    if (folder) await writeFiles(folder, NOTES)
    const [created] = await this.#call('sessions.create', {
      sessions: [sessionFor(workload, tag, folder ?? project)],
      env,
    })
    const session = { id: created!.id, tag, sent: [], wasHit: false, isOutside: workload === OUTSIDE }
    this.#sessions.push(session)
    this.#live.add(session)
    if (workload === 'nested' && this.#sessions.length % 4 === 2) this.#doomed.set(session, false)
    if (folder) this.#rewinds.add(session, folder)
  }

  #checkLive(): void {
    for (const session of this.#live) if (this.#check(session)) this.#live.delete(session)
  }

  #check(session: Expected): boolean {
    const isOver = this.#invariants.check(session)
    if (session.isOutside) checkHeard(this.#agent, session, isOver)
    return isOver
  }

  async #answer(prompts: string[]): Promise<void> {
    // Chosen by its id: drawing a random number here would make the seed's sequence depend on timing.
    for (const id of prompts)
      await this.#call(id.charCodeAt(0) % 3 === 0 ? 'inbox.deny' : 'inbox.allow', { id }).catch((error) => {
        // A killed outside agent's prompt can be cancelled between the listing and the answer.
        const outside = this.#sessions.filter(({ isOutside }) => isOutside)
        if (!this.#invariants.wasCancelledIn(outside, id)) throw error
      })
  }

  async #finish(): Promise<void> {
    await until('some sessions never finish', async () => {
      await this.#answer(this.#invariants.openPrompts())
      this.#checkLive()
      return this.#live.size === 0
    }).catch(async (error: Error) => {
      const agents = await Promise.all([...this.#live].map(({ id }) => this.#call('sessions.tree', { id })))
      const lines = agents
        .flat()
        .map(({ description, state, activity }) => `${description}: ${state}, ${activity}`)
      throw new Error([error.message, ...lines].join('\n'), { cause: error })
    })
    const kept = this.#sessions.filter((each) => !this.#doomed.has(each))
    await this.#call('sessions.wait', { ids: kept.map(({ id }) => id) })
    for (const session of kept) if (!this.#check(session)) throw new Error(`${session.tag} is running again.`)
    await Promise.all(this.#finishingSteps())
    await Promise.all(this.#rewinds.steps(this.#live))
    await this.#worktrees.check(this.#invariants.writtenFiles())
    await until('a deletion never ends', () => this.#invariants.count('erasures') === 0)
    await this.#invariants.checkErased([...this.#doomed.keys()])
    this.#invariants.checkFile()
    const left = () => this.#agent.processes.filter((each) => each.isAlive)
    await until('an outside agent is left at the end', () => left().length === 0).catch((error: Error) => {
      const lines = left().map(({ pid, cwd, received }) => `${pid} in ${cwd}: ${received.at(-1)?.method}`)
      throw new Error([error.message, ...lines].join('\n'), { cause: error })
    })
    await until('a process of an agent is left at the end', async () => {
      const pids = ((await liveProcesses()) ?? []).map(({ pid }) => pid)
      const homes = await Promise.all(pids.map((pid) => variableOf(pid, 'HOME')))
      const ours = pids.filter((_pid, index) => homes[index] === this.#sandbox.home)
      return !(await Promise.all(ours.map((pid) => variableOf(pid, 'TREELINE_AGENT_ID')))).some(Boolean)
    })
  }

  /** As every client does: it starts a supervisor if need be, and repeats the request under its id. */
  async #call<M extends Method>(method: M, params: Params<M>): Promise<Results[M]> {
    const id = crypto.randomUUID()
    const launch = {
      node: process.execPath,
      script: join(CHECKOUT, 'out/node/supervisor.js'),
      env: this.#sandbox.env,
    }
    for (let attempt = 1; ; attempt++) {
      const client = (this.#client ??= ensureSupervisor(launch).then(Client.connect))
      try {
        return await (await client).call(method, params, id)
      } catch (error) {
        if (!(error instanceof TreelineError && error.code === 'disconnected') || attempt === 5) throw error
        if (this.#client === client) this.#client = undefined
      }
    }
  }

  /** A linear congruential generator, read from its high bits. */
  #below(limit: number): number {
    this.#state = (Math.imul(this.#state, 1664525) + 1013904223) >>> 0
    return Math.floor((this.#state / 2 ** 32) * limit)
  }
}

async function until(failure: string, holds: () => Promise<boolean> | boolean): Promise<void> {
  const deadline = performance.now() + PATIENCE_MS
  while (!(await holds())) {
    if (performance.now() > deadline) throw new Error(`Stuck: ${failure}.`)
    await delay(40)
  }
}
