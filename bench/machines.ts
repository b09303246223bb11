import { existsSync } from 'node:fs'
import { availableParallelism, loadavg } from 'node:os'
import { join } from 'node:path'
import { setTimeout as delay } from 'node:timers/promises'
import { execa } from 'execa'
import { PAGE_SESSIONS, type Change, type Overview } from '#shared/protocol'
import { openNetwork, type HostOptions, type TestHost } from '#testing/machines'
import { spawnTreeline, type TestTreeline } from '#testing/treeline'
import { call, say, type Reply } from '../electron/demo/script'
import { waitUntil } from '../electron/platform/waiting'
import { repeat, show, showTimes, time } from './report'
import { ownMegabytes } from './sessions/processes'

// npm run bench:machines [-- MACHINES SESSIONS]. It needs root, and Debian's vde-switch and vde-wirefilter.

const MACHINES = Number(process.argv[4] ?? 5)
const SESSIONS = Number(process.argv[5] ?? 200)
const ROUND_TRIP_MS = 50
const PROMPTS = 100
const IDLE_SECONDS = 60
const PATIENCE_MS = 120_000

interface Remote {
  name: string
  treeline: TestTreeline
  host: TestHost
}

/** Two tap devices with a delay between them, since not every kernel has netem. */
const delayedWire: HostOptions['wire'] = async ({ device, desk, host, folder }) => {
  const hub = join(folder, 'hub')
  const inDesk = (...command: string[]): ReturnType<typeof execa> =>
    execa('ip', ['netns', 'exec', desk, ...command], { reject: false })
  // Both end with the namespace.
  void inDesk('vde_switch', '--nostdin', '--hub', '--tap', device, '--sock', hub)
  await waitUntil(() => existsSync(join(hub, 'ctl')), PATIENCE_MS)
  void inDesk('wirefilter', '-v', `${hub}:tap://far`, '-d', String(ROUND_TRIP_MS / 2))
  const move = ['ip', 'link', 'set', 'far', 'netns', host, 'name', device]
  if (!(await waitUntil(async () => !(await inDesk(...move)).failed, 10_000)))
    throw new Error('wirefilter made no device. Install vde-switch and vde-wirefilter.')
}

let askedAt = 0
function ask(): Reply {
  askedAt = performance.now()
  return call('Bash', { command: 'touch mark' })
}

const network = await openNetwork()
const desk = await spawnTreeline({ env: network.env })
const remotes: Remote[] = []

function untilChange(matches: (change: Change) => unknown): Promise<void> {
  return new Promise((resolve) => {
    const stop = desk.client.on('change', (change) => {
      if (!matches(change)) return
      stop()
      resolve()
    })
  })
}

function untilState({ name }: Remote, state: string): Promise<void> {
  return untilChange(({ app }) => app?.machines.some((each) => each.name === name && each.state === state))
}

async function kilobytesOf({ host }: Remote, work: () => Promise<unknown>): Promise<number> {
  const before = await host.traffic()
  await work()
  return ((await host.traffic()) - before) / 1000
}

/** From the model's reply on the other machine to the event that puts its prompt in the inbox here. */
async function timePrompt({ treeline }: Remote): Promise<number> {
  const shown = untilChange(({ items }) => items.some(({ status }) => status === 'open'))
  const { id } = await treeline.start('ASK')
  await shown
  const elapsed = performance.now() - askedAt
  await desk.client.call('agents.stop', { id })
  await desk.client.call('sessions.update', { id, archived: true })
  return elapsed
}

async function measureCatchUp(remote: Remote, changed: number): Promise<void> {
  const { name, treeline, host } = remote
  const lost = untilState(remote, 'offline')
  await host.cut()
  await lost
  const sessions = await treeline.client.call('sessions.list', {})
  for (const { id } of sessions.slice(0, changed))
    await treeline.client.call('sessions.update', { id, title: `Renamed with ${changed}` })
  let ms = 0
  const kilobytes = await kilobytesOf(remote, async () => {
    await host.mend()
    ms = await time(() => desk.client.call('machines.connect', { name }))
  })
  const { sessions: mirrored } = await desk.client.call('overview.subscribe', {})
  const renamed = mirrored.filter(({ title }) => title === `Renamed with ${changed}`).length
  if (renamed !== changed) throw new Error(`It caught up with ${renamed} of ${changed} sessions.`)
  show(
    `Catching up with ${changed} changed`,
    `${kilobytes.toFixed(1)} kB, ${ms.toFixed(0)} ms, with the login`,
  )
}

function firstOverview(): Promise<Overview> {
  return desk.client.call('overview.subscribe', { finished: PAGE_SESSIONS })
}

try {
  while (remotes.length < MACHINES) {
    const name = `machine-${remotes.length + 1}`
    const treeline = await spawnTreeline({ scenes: { ASK: [ask], WORK: [say('The work is done.')] } })
    remotes.push({ name, treeline, host: await network.serve(name, treeline, { wire: delayedWire }) })
    const sessions = Array.from({ length: SESSIONS }, () => ({ cwd: treeline.project, prompt: 'WORK' }))
    const started = await treeline.client.call('sessions.create', { sessions, env: treeline.env })
    await treeline.client.call('sessions.wait', { ids: started.map(({ id }) => id) })
  }
  const [first] = remotes
  if (!first) throw new Error('It takes at least one machine.')
  console.log(
    `Node ${process.version}, ${availableParallelism()} cores, load ${loadavg()[0]?.toFixed(1) ?? ''}`,
  )

  const { pid } = await desk.client.call('status', {})
  await firstOverview()
  const megabytes = [ownMegabytes([pid], [])]
  for (const remote of remotes) {
    const { name } = remote
    const kilobytes = await kilobytesOf(remote, () =>
      desk.client.call('machines.add', { name, destination: name }),
    )
    if (remote === first) show(`First connection, ${SESSIONS} sessions`, `${kilobytes.toFixed(0)} kB`)
    megabytes.push(ownMegabytes([pid], []))
  }
  show('Round trip', `${(await first.host.roundTripMs()).toFixed(1)} ms`)
  show('Memory here, by machines added', `${megabytes.map((each) => each.toFixed(0)).join(', ')} MB`)
  const overview = await firstOverview()
  show(
    `First overview of ${MACHINES * SESSIONS} sessions`,
    `${(JSON.stringify(overview).length / 1000).toFixed(0)} kB`,
  )
  showTimes('  its time', await repeat(20, () => time(firstOverview)))
  showTimes(
    'Search of all machines',
    await repeat(20, () => time(() => desk.client.call('archive.search', { query: 'work' }))),
  )

  const times: number[] = []
  while (times.length < PROMPTS) for (const remote of remotes) times.push(await timePrompt(remote))
  showTimes('From a remote prompt to the inbox', times, ROUND_TRIP_MS + 100)

  const idle = await kilobytesOf(first, () => delay(IDLE_SECONDS * 1000))
  show('An idle link', `${((idle * 1000) / IDLE_SECONDS).toFixed(0)} bytes a second, with headers`)
  for (const changed of [0, 10, SESSIONS]) await measureCatchUp(first, Math.min(changed, SESSIONS))
} finally {
  await desk.close()
  for (const { treeline } of remotes) await treeline.close()
  await network.close()
}
