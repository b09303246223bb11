import { availableParallelism, loadavg } from 'node:os'
import { join } from 'node:path'
import { setTimeout as delay } from 'node:timers/promises'
import Sqlite from 'better-sqlite3'
import { execa } from 'execa'
import { CLAUDE_CODE_VERSION, installAgents } from '../bin/tasks/agents.mjs'
import { percentile, repeat, show, time } from './report'
import { megabytes, processorSeconds } from './sessions/processes'
import { openPeer, openTreeline, type Product } from './sessions/products'
import { startWorkload } from './sessions/workload'

// npm run bench [-- ROUNDS]. Memory is read from /proc.

const ROUNDS = Number(process.argv[4] ?? 3)
const TURNS = 10
const LONG_TURNS = 100
const IDLE_SECONDS = 10

const workload = await startWorkload()
const median = (values: number[]): number => percentile(values, 0.5)

interface Outcome {
  toFirstRequest: number
  perTurn: number
  turnsPerSecond: number
  megabytes: number
}

/** Starts the sessions at once, measures them while they are held open, and lets them end. */
async function runJobs(
  product: Product,
  count: number,
  turns: number,
  start = product.start,
): Promise<Outcome> {
  const jobs = Array.from({ length: count }, () => workload.job(product.project, turns))
  const dispatched = performance.now()
  await start(jobs.map(({ prompt }) => prompt))
  const begun = Math.min(...(await Promise.all(jobs.map((job) => job.begun))))
  const held = Math.max(...(await Promise.all(jobs.map((job) => job.held))))
  const outcome = {
    toFirstRequest: begun - dispatched,
    perTurn: (held - begun) / turns,
    turnsPerSecond: (count * turns * 1000) / (held - dispatched),
    megabytes: megabytes(product.roots()),
  }
  for (const job of jobs) job.release()
  await product.finished()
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

async function measure(open: typeof openPeer, sessions: number): Promise<Outcome> {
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
    rounds.push({ peer: await measure(openPeer, 20), own: await measure(openTreeline, 200) })
  const row = (name: string, key: keyof Outcome, bound: 'at most' | 'at least', target: number): void => {
    const [peer = [], own = []] = (['peer', 'own'] as const).map((who) =>
      rounds.map((round) => round[who][key]),
    )
    const spread = (values: number[]): string =>
      `${median(values).toFixed(1)} (${Math.min(...values).toFixed(1)}–${Math.max(...values).toFixed(1)})`
    const ratio = median(own) / median(peer)
    show(name, `peer ${spread(peer)}, Treeline ${spread(own)}: ${ratio.toFixed(2)}×`, {
      text: `${bound} ${target}×`,
      isMet: bound === 'at most' ? ratio <= target : ratio >= target,
    })
  }
  row('MB, 20 sessions against 200', 'megabytes', 'at most', 1)
  row('turns a second', 'turnsPerSecond', 'at least', 8)
  row('ms per turn, one session', 'perTurn', 'at most', 0.5)
  row('ms from dispatch to first request', 'toFirstRequest', 'at most', 0.25)
}

type Own = Awaited<ReturnType<typeof openTreeline>>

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
  const cli = async (...args: string[]): Promise<void> => {
    const { exitCode, stderr } = await treeline.cli(args)
    if (exitCode !== 0) throw new Error(stderr)
  }
  const cleanly = { env: treeline.env, extendEnv: false }
  await runJobs(product, 200, TURNS)
  const listing = median(await repeat(15, () => time(() => cli('ls'))))
  show('treeline ls, 200 sessions', `${listing.toFixed(0)} ms`, { text: '< 150 ms', isMet: listing < 150 })
  const bare = median(await repeat(15, () => time(() => execa(process.execPath, ['--eval', ''], cleanly))))
  show('  of which Node starting', `${bare.toFixed(0)} ms`)
  const dispatches = await repeat(9, async () => {
    const { prompt, begun, release } = workload.job(product.project, 0)
    const start = performance.now()
    await cli('run', '--bg', prompt)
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
for (const alone of [idle, commandLine, storage]) await using(openTreeline(workload), alone)
workload.close()
