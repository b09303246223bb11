import { readFileSync, rmSync, statSync } from 'node:fs'
import { availableParallelism, loadavg } from 'node:os'
import { join } from 'node:path'
import { setTimeout as delay } from 'node:timers/promises'
import Sqlite from 'better-sqlite3'
import type { ArchiveFilter } from '#shared/archive'
import { PAGE_SESSIONS } from '#shared/protocol'
import { jsonl, user } from '#testing/claude-files'
import { runMany } from '#testing/probes'
import { spawnTreeline, type TestTreeline } from '#testing/treeline'
import { writeFiles } from '../electron/demo/sandbox'
import * as data from './archive-data'
import { percentile, repeat, show, showTimes, time } from './report'

// npm run bench:archive [-- SCALE... | overview]. At scale 1 it needs 4 GB of temporary space. Memory is read from /proc.

const SESSIONS = 5000
const LONG_SESSION_BYTES = 200e6

const QUERIES = {
  word: data.word,
  'two words': () => `${data.word()} ${data.word()}`,
  phrase: () => `"${data.word()} ${data.word()}"`,
  'start of a word': () => data.word().slice(0, 4),
  Korean: data.koreanWord,
  'file name': data.fileName,
  identifier: data.identifier,
}

const FILTERS: ArchiveFilter[] = [
  {},
  { project: '/code/project-7' },
  { state: 'denied' },
  { hadDenials: true },
  { agentType: 'general-purpose', from: 0 },
]

function sample(count: number, work: () => Promise<unknown>): Promise<number[]> {
  return repeat(count, () => time(work))
}

/** Shows how long `work` takes, and the longest that a trivial request, sent every 5 ms meanwhile, had to wait. */
async function showStall(
  { client }: TestTreeline,
  name: string,
  work: () => Promise<unknown>,
): Promise<void> {
  const working = time(work)
  let longest = 0
  let total: number | undefined
  do longest = Math.max(longest, await time(() => client.call('archive.unknownIds', { ids: [] })))
  while ((total = await Promise.race([working, delay(5, undefined)])) === undefined)
  show(name, `longest stall ${longest.toFixed(0)} ms, of ${total.toFixed(0)} ms`)
}

/** Until the text is out of the file, which may be well after the answer. */
async function erase({ client, dataFolder }: TestTreeline, id: string): Promise<void> {
  await client.call('sessions.delete', { id })
  const database = new Sqlite(join(dataFolder, 'treeline.db'), { readonly: true })
  while (database.prepare('SELECT 1 FROM erasures').get()) await delay(100)
  database.close()
}

async function measureImport({ client }: TestTreeline, name: string, path: string): Promise<number> {
  const start = performance.now()
  const { bytesTotal, messages, problemCount } = await client.call('import.run', { path })
  if (problemCount > 0) throw new Error('The import had problems.')
  const rate = bytesTotal / 1000 / (performance.now() - start)
  const figure = `${rate.toFixed(1)} MB/s (${(bytesTotal / 1e6).toFixed(0)} MB, ${messages} messages)`
  show(name, figure, { text: '30 MB/s', isMet: rate >= 30 })
  return messages
}

async function manySessions(treeline: TestTreeline, scale: number): Promise<void> {
  const { client, root, dataFolder } = treeline
  const folder = join(root, 'projects')
  const count = Math.round(SESSIONS * scale)
  data.writeSessions(folder, count)
  const messages = await measureImport(treeline, `import of ${count} sessions`, folder)
  if (messages !== count * data.MESSAGES_PER_SESSION) throw new Error('The import lost messages.')
  show('the same again', `${(await time(() => client.call('import.run', { path: folder }))).toFixed(0)} ms`)
  rmSync(folder, { recursive: true })
  show('database', `${(statSync(join(dataFolder, 'treeline.db')).size / 1e6).toFixed(0)} MB`)

  const searches: number[] = []
  for (const [kind, make] of Object.entries(QUERIES)) {
    const times = await sample(100, () => client.call('archive.search', { query: make() }))
    showTimes(`  search: ${kind}`, times)
    searches.push(...times)
  }
  showTimes('search', searches, 50)
  const list = (): Promise<unknown> =>
    Promise.all([
      client.call('archive.list', { filter: data.pick(FILTERS) }),
      client.call('archive.facets', {}),
    ])
  showTimes('list with its facets', await sample(100, list), 100)
  const sessions = await client.call('sessions.list', { all: true })
  showTimes('first screen', await sample(100, () => firstScreen(treeline, data.pick(sessions).id)), 100)
  await showStall(treeline, 'usage over a year', () => client.call('usage.report', { days: 365 }))
  await showStall(treeline, 'deleting one session', () => erase(treeline, data.pick(sessions).id))
}

function firstScreen({ client }: TestTreeline, id: string): Promise<unknown> {
  return Promise.all([client.call('sessions.tree', { id }), client.call('transcript.read', { id })])
}

async function oneLongSession(treeline: TestTreeline, scale: number): Promise<void> {
  const { client, root } = treeline
  const path = join(root, 'long.jsonl')
  data.writeLongSession(path, LONG_SESSION_BYTES * scale)
  const { id } = await treeline.run('Hello')
  const turn = async (): Promise<void> => {
    await client.call('agents.send', { id, text: 'Again' })
    await treeline.settled(id)
  }
  showTimes('live turn, no import', await sample(20, turn))

  const turns: number[] = []
  const importing = measureImport(treeline, 'import of one long session', path).then(() => 'done')
  do turns.push(await time(turn))
  while ((await Promise.race([importing, delay(200)])) !== 'done')
  showTimes('live turn, during that import', turns)

  const { pid } = await client.call('status', {})
  const peak = (Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))?.[1]) * 1024) / 1e6
  show("supervisor's peak memory", `${peak.toFixed(0)} MB`, { text: '< 300 MB', isMet: peak < 300 })
  const [long] = (await client.call('archive.list', { filter: { source: 'claude-code' } })).sessions
  const about = { id: long?.id ?? '' }
  showTimes('its first screen', await sample(20, () => firstScreen(treeline, about.id)), 100)
  const works = {
    'its timeline': () => client.call('sessions.timeline', about),
    'its context': () => client.call('agents.inspect', about),
    'finding a word in it': () => client.call('transcript.find', { ...about, query: data.word() }),
    'exporting it': () => client.call('sessions.export', { ...about, folder: root, format: 'jsonl' }),
    'deleting it': () => erase(treeline, about.id),
  }
  for (const [name, work] of Object.entries(works)) await showStall(treeline, name, work)
}

/** From the first line of a new session's file to its row in the live view. */
async function watching({ client, home, env }: TestTreeline): Promise<void> {
  await client.call('overview.subscribe', {})
  await client.call('watch.set', { on: true, env })
  const appear = async (): Promise<void> => {
    const id = crypto.randomUUID()
    const shown = Promise.withResolvers<undefined>()
    const stop = client.on('change', ({ sessions }) => {
      if (sessions.some(({ sourceId }) => sourceId === id)) shown.resolve(undefined)
    })
    await writeFiles(home, { [`.claude/projects/shop/${id}.jsonl`]: jsonl([user('Hello')], {}, Date.now()) })
    await shown.promise
    stop()
  }
  showTimes('a watched session appears', await sample(20, appear), 1000)
}

/** The main thread's, which answers every client. */
function processorMs(pid: number): number {
  return parseInt(readFileSync(`/proc/${pid}/schedstat`, 'utf8')) / 1e6
}

/** What a window's first overview costs a supervisor that has just started, as finished sessions add up. */
async function firstOverview(): Promise<void> {
  const treeline = await spawnTreeline()
  const results: { kilobytes: number; ms: number }[] = []
  try {
    let count = 0
    for (const wanted of [200, 2000]) {
      for (; count < wanted; count += 200) await runMany(treeline, 200, count + 1)
      const starts: number[] = []
      let kilobytes = 0
      const times = await repeat(9, async () => {
        await treeline.restart()
        const { pid } = await treeline.client.call('status', {})
        // Its start is over once a second passes without work.
        let before = 0
        while (processorMs(pid) - before > 1) before = await delay(1000, processorMs(pid))
        starts.push(before)
        const overview = await treeline.client.call('overview.subscribe', { finished: PAGE_SESSIONS })
        kilobytes = JSON.stringify(overview).length / 1000
        return processorMs(pid) - before
      })
      const ms = percentile(times, 0.5)
      results.push({ kilobytes, ms })
      const start = percentile(starts, 0.5).toFixed(0)
      show(
        `first overview of ${count} finished`,
        `${kilobytes.toFixed(0)} kB, ${ms.toFixed(0)} ms of CPU, ${start} ms to start`,
      )
    }
  } finally {
    await treeline.close()
  }
  const [few, many] = results
  if (few && many)
    show(
      '  2,000 against 200',
      `${(many.kilobytes / few.kilobytes).toFixed(2)} times the bytes, ${(many.ms / few.ms).toFixed(2)} times the CPU`,
    )
}

const parts = process.argv.length > 4 ? process.argv.slice(4) : ['overview', '0.1', '1']
if (parts.includes('overview')) await firstOverview()
for (const scale of parts.filter((part) => part !== 'overview').map(Number)) {
  console.log(`\nScale ${scale}, ${availableParallelism()} cores`)
  for (const measure of [manySessions, oneLongSession, watching]) {
    const treeline = await spawnTreeline()
    try {
      await measure(treeline, scale)
      show('load average over the last minute', (loadavg()[0] ?? NaN).toFixed(1))
    } finally {
      await treeline.close()
    }
  }
}
