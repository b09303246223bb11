import { availableParallelism, loadavg } from 'node:os'
import { join } from 'node:path'
import { setTimeout as delay } from 'node:timers/promises'
import Sqlite from 'better-sqlite3'
import { execa } from 'execa'
import { startUpSnapshot } from '#testing/quick-node'
import { CLAUDE_CODE_VERSION, installAgents } from '../bin/tasks/agents.mjs'
import { percentile, repeat, show, time } from './report'
import { megabytes, processorSeconds } from './sessions/processes'
import { openPeer, openTreeline, type Product } from './sessions/products'
import { startWorkload, type Job, type Workload } from './sessions/workload'

// npm run bench [-- ROUNDS]. Memory is read from /proc.

const ROUNDS = Number(process.argv[4] ?? 3)
const TURNS = 10
const LONG_TURNS = 100
const PEER_SESSIONS = 20
const OWN_SESSIONS = 200
const VERY_LONG_TURNS = 2000
const SAMPLED_TURNS = 200
const IDLE_SECONDS = 10

const workload = await startWorkload()
const median = (values: number[]): number => percentile(values, 0.5)
const spread = (values: number[]): string =>
  `${median(values).toFixed(1)} (${Math.min(...values).toFixed(1)}–${Math.max(...values).toFixed(1)})`

interface Outcome {
  toFirstRequest: number
  perTurn: number
  turnsPerSecond: number
  megabytesEach: number
}

/** Starts the sessions at once, measures them while they are held open, lets them end and checks them. */
async function runJobs(product: Product, count: number, turns: number): Promise<Outcome> {
  const jobs = Array.from({ length: count }, () => workload.job(product.project, turns))
  const dispatched = performance.now()
  await product.start(jobs.map(({ prompt }) => prompt))
  const begun = Math.min(...(await Promise.all(jobs.map((job) => job.begun))))
  const held = Math.max(...(await Promise.all(jobs.map((job) => job.held))))
  const outcome = {
    toFirstRequest: begun - dispatched,
    perTurn: (held - begun) / turns,
    turnsPerSecond: (count * turns * 1000) / (held - dispatched),
    megabytesEach: megabytes(product.roots()) / count,
  }
  for (const job of jobs) job.release()
  await product.finished()
  for (const job of jobs) job.check({ strictly: product.isOwn })
  return outcome
}

async function using<P extends Product, T>(
  opening: Promise<P>,
  work: (product: P) => Promise<T>,
): Promise<T> {
  const product = await opening
  try {
    // Both products get one session first, to set up their home and warm the file cache.
    await runJobs(product, 1, TURNS)
    return await work(product)
  } finally {
    await product.close()
  }
}

async function measure(open: (workload: Workload) => Promise<Product>, sessions: number): Promise<Outcome> {
  const many = await using(open(workload), (product) => runJobs(product, sessions, TURNS))
  return using(open(workload), async (product) => ({
    ...many,
    perTurn: (await runJobs(product, 1, LONG_TURNS)).perTurn,
    toFirstRequest: median(await repeat(9, async () => (await runJobs(product, 1, 0)).toFirstRequest)),
  }))
}

async function compare(): Promise<void> {
  const rounds: { peer: Outcome; own: Outcome }[] = []
  while (rounds.length < ROUNDS)
    rounds.push({
      peer: await measure(openPeer, PEER_SESSIONS),
      own: await measure(openTreeline, OWN_SESSIONS),
    })
  const row = (
    name: string,
    figure: (outcome: Outcome) => number,
    bound: 'at most' | 'at least',
    target: number,
  ): void => {
    const [peer = [], own = []] = (['peer', 'own'] as const).map((who) =>
      rounds.map((round) => figure(round[who])),
    )
    const ratio = median(own) / median(peer)
    show(name, `peer ${spread(peer)}, Treeline ${spread(own)}: ${ratio.toFixed(2)}×`, {
      text: `${bound} ${target}×`,
      isMet: bound === 'at most' ? ratio <= target : ratio >= target,
    })
  }
  row('sessions in 1,000 MB', ({ megabytesEach }) => 1000 / megabytesEach, 'at least', 13)
  row('turns a second', ({ turnsPerSecond }) => turnsPerSecond, 'at least', 10)
  row('ms a turn, one session', ({ perTurn }) => perTurn, 'at most', 0.4)
  row('ms from dispatch to first request', ({ toFirstRequest }) => toFirstRequest, 'at most', 0.25)
}

type Own = Awaited<ReturnType<typeof openTreeline>>

/** The first turns are those of a later session on the same worker, so that its warming up flatters nothing. */
async function longSession(product: Own): Promise<void> {
  const workers = (await product.treeline.client.call('status', {})).workers.map(({ pid }) => pid)
  const jobs: Job[] = []
  async function lastTurnsOf(turns: number): Promise<number> {
    const readings: number[] = []
    const onRequest = (turn: number): void => {
      if (turn === turns - SAMPLED_TURNS || turn === turns) readings.push(processorSeconds(workers))
    }
    const job = workload.job(product.project, turns, { byLine: true, onRequest })
    jobs.push(job)
    await product.start([job.prompt])
    await job.held
    job.release()
    await product.finished()
    const [start = NaN, end = NaN] = readings
    return ((end - start) * 1000) / SAMPLED_TURNS
  }
  const late: number[] = []
  const early: number[] = []
  do {
    late.push(await lastTurnsOf(VERY_LONG_TURNS))
    early.push(await lastTurnsOf(SAMPLED_TURNS))
  } while (late.length < ROUNDS)
  // Only now, since a worker that is left idle meanwhile starts its next session slower.
  for (const job of jobs) job.check({ strictly: true })
  const ratio = median(late) / median(early)
  show(
    "a worker's CPU a turn, in ms",
    `first ${spread(early)}, at turn 2,000 ${spread(late)}: ${ratio.toFixed(2)}×`,
    {
      text: 'at most 1.3×',
      isMet: ratio <= 1.3,
    },
  )
}

async function idle(product: Own): Promise<void> {
  await delay(IDLE_SECONDS * 1000)
  const before = processorSeconds(product.roots())
  await delay(IDLE_SECONDS * 1000)
  const share = ((processorSeconds(product.roots()) - before) / IDLE_SECONDS) * 100
  const size = megabytes(product.roots())
  show('idle memory', `${size.toFixed(0)} MB`, { text: '< 150 MB', isMet: size < 150 })
  show('idle processor', `${share.toFixed(1)}% of a core`, { text: '< 1%', isMet: share < 1 })
}

async function commandLine(product: Own): Promise<void> {
  const { treeline } = product
  const cli = async (args: string[], env = {}): Promise<void> => {
    const { exitCode, stderr } = await treeline.cli(args, { env })
    if (exitCode !== 0) throw new Error(stderr)
  }
  await runJobs(product, OWN_SESSIONS, TURNS)
  const ways = { '200 sessions': {}, 'from a snapshot': await startUpSnapshot(treeline.home) }
  for (const [way, env] of Object.entries(ways)) {
    const cleanly = { env: { ...treeline.env, ...env }, extendEnv: false }
    // In turns, so that a change in the machine's load falls on both.
    const starts: number[] = []
    const listings = await repeat(15, async () => {
      starts.push(await time(() => execa(process.execPath, ['--eval', ''], cleanly)))
      return time(() => cli(['ls'], env))
    })
    const [listing, bare] = [median(listings), median(starts)]
    show(`treeline ls, ${way}`, `${listing.toFixed(0)} ms, of which Node's start is ${bare.toFixed(0)}`, {
      text: "Node's start plus 80 ms",
      isMet: listing <= bare + 80,
    })
  }
  const dispatches = await repeat(9, async () => {
    const { prompt, begun, release } = workload.job(product.project, 0)
    const start = performance.now()
    await cli(['run', '--bg', prompt])
    release()
    return (await begun) - start
  })
  show('treeline run to first request', `${median(dispatches).toFixed(0)} ms`)
}

async function storage(product: Own): Promise<void> {
  const database = new Sqlite(join(product.treeline.dataFolder, 'treeline.db'), { readonly: true })
  const pragma = (name: string): number => Number(database.pragma(name, { simple: true }))
  const size = async (): Promise<number> => {
    // A search waits until everything is in the index.
    await product.treeline.client.call('archive.search', { query: 'Benchmark' })
    return (pragma('page_count') - pragma('freelist_count')) * pragma('page_size')
  }
  for (const turns of [100, 200, 400]) {
    const before = await size()
    await runJobs(product, 1, turns)
    show(`storage, ${turns} turns`, `${(((await size()) - before) / turns / 1000).toFixed(1)} kB a turn`)
  }
  database.close()
}

await installAgents()
console.log(`Claude Code ${CLAUDE_CODE_VERSION}, Node ${process.version}, ${availableParallelism()} cores`)
show('load average before', (loadavg()[0] ?? NaN).toFixed(1))
if (ROUNDS > 0) await compare()
await using(openTreeline(workload, { maxWorkers: 1 }), longSession)
for (const alone of [idle, commandLine, storage]) await using(openTreeline(workload), alone)
workload.close()
