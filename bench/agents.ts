import { availableParallelism, loadavg } from 'node:os'
import { serveScriptedAgent } from '#testing/agents/scripted'
import type { ScriptedSession } from '#testing/agents/scripted-session'
import { reply, toolUse, user } from '#testing/claude-files'
import { standInForClaude } from '#testing/claude-process'
import { terminalSession } from '#testing/terminal-hook'
import { spawnTreeline } from '#testing/treeline'
import { repeat, show, showTimes } from './report'
import { ownMegabytes } from './sessions/processes'
import { FILES } from './sessions/workload'

// npm run bench:agents [-- SESSIONS]. Memory is read from /proc.

const SESSIONS = Number(process.argv[4] ?? 50)
const CALLS = 10
const PROMPTS = 200
const TARGET_MEGABYTES = 5
const TARGET_MS = 100
const TERMINAL_PROMPTS = 50
const TERMINAL_TARGET_MS = 1000
const MAKE = { command: 'make' }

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

/** From a request for permission to a client's news of it. The request is then allowed. */
async function timeRequest(ask: () => Promise<unknown>): Promise<number> {
  const shown = Promise.withResolvers<string>()
  const stopListening = client.on('change', ({ items }) => {
    const item = items.find(({ status, type }) => status === 'open' && type === 'permission')
    if (item) shown.resolve(item.id)
  })
  const askedAt = performance.now()
  const answer = ask()
  const id = await shown.promise
  const elapsed = performance.now() - askedAt
  stopListening()
  await client.call('inbox.allow', { id })
  await answer
  return elapsed
}

async function timePrompt(child: ScriptedSession): Promise<number> {
  const call = await child.call('Bash', MAKE)
  return timeRequest(async () => call.finish(await call.ask()))
}

/** Each comes from a new background subagent, which is the slow case: the watcher has yet to find it. */
async function timeTerminalPrompts(): Promise<number[]> {
  await client.call('terminals.connect', { env: treeline.env })
  const terminal = terminalSession(treeline)
  await standInForClaude(treeline, { sessionId: terminal.id, status: 'busy' })
  await terminal.write([user('Ship the release')])
  return repeat(TERMINAL_PROMPTS, async () => {
    const id = crypto.randomUUID()
    const meta = { toolUseId: id, requestShape: 'background' }
    await terminal.write([reply(toolUse(id, 'Agent', { prompt: 'Build', run_in_background: true }))])
    await terminal.write([user('Build'), reply(toolUse(`make-${id}`, 'Bash', MAKE))], id, meta)
    return timeRequest(() => terminal.ask('Bash', MAKE, { agent_id: id }))
  })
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
  showTimes("From a terminal's hook to the inbox", await timeTerminalPrompts(), TERMINAL_TARGET_MS)
} finally {
  await treeline.close()
  agent.close()
}
