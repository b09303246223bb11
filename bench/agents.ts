import { availableParallelism, loadavg } from 'node:os'
import { serveScriptedAgent } from '#testing/agents/scripted'
import type { ScriptedSession } from '#testing/agents/scripted-session'
import { spawnTreeline } from '#testing/treeline'
import { show, showTimes } from './report'
import { ownMegabytes } from './sessions/processes'
import { FILES } from './sessions/workload'

// npm run bench:agents [-- SESSIONS]. Memory is read from /proc.

const SESSIONS = Number(process.argv[4] ?? 50)
const CALLS = 10
const PROMPTS = 200
const TARGET_MEGABYTES = 5
const TARGET_MS = 100

let onHeld: (session: ScriptedSession) => void

/** Reads some files, and stays at work until the benchmark ends. */
async function work(session: ScriptedSession): Promise<void> {
  for (const [file_path, text] of Object.entries(FILES).slice(0, CALLS)) {
    await session.say('Reading the next file.')
    const call = await session.call('Read', { file_path }, { kind: 'read' })
    await call.finish(String(text))
  }
  onHeld(session)
  await session.cancelled
}

const agent = await serveScriptedAgent({ turns: { Work: work } })
const treeline = await spawnTreeline({ key: false, settings: { runtimes: { scripted: agent.runtime } } })
const { client } = treeline

/** From a child's request for permission to a client's news of it. */
async function timePrompt(child: ScriptedSession): Promise<number> {
  const call = await child.call('Bash', { command: 'make' })
  const shown = Promise.withResolvers<string>()
  const stopListening = client.on('change', ({ items }) => {
    const item = items.find(({ status }) => status === 'open')
    if (item) shown.resolve(item.id)
  })
  const askedAt = performance.now()
  const answer = call.ask()
  const id = await shown.promise
  const elapsed = performance.now() - askedAt
  stopListening()
  await client.call('inbox.allow', { id })
  await call.finish(await answer)
  return elapsed
}

async function holdSession(): Promise<ScriptedSession> {
  const held = Promise.withResolvers<ScriptedSession>()
  onHeld = held.resolve
  await treeline.start('Work', { runtime: 'scripted' })
  const child = await (await held.promise).child('Helper')
  // Its prompt comes after all else that the agent sent, so Treeline has then stored that too.
  await timePrompt(child)
  return child
}

try {
  const { pid } = await client.call('status', {})
  const megabytes = (): number =>
    ownMegabytes(
      [pid],
      agent.processes.map((each) => each.pid),
    )
  await client.call('overview.subscribe', {})
  const children = [await holdSession()]
  const before = megabytes()
  while (children.length <= SESSIONS) children.push(await holdSession())
  const after = megabytes()
  const each = (after - before) / SESSIONS

  console.log(
    `Node ${process.version}, ${availableParallelism()} cores, load ${loadavg()[0]?.toFixed(1) ?? ''}`,
  )
  show(
    `Memory for each of ${SESSIONS} sessions`,
    `${each.toFixed(2)} MB, from ${before.toFixed(0)} to ${after.toFixed(0)} MB in all`,
    { text: `< ${TARGET_MEGABYTES} MB`, isMet: each < TARGET_MEGABYTES },
  )
  const times: number[] = []
  while (times.length < PROMPTS) for (const child of children) times.push(await timePrompt(child))
  showTimes('From a request to the inbox', times, TARGET_MS)
} finally {
  await treeline.close()
  agent.close()
}
