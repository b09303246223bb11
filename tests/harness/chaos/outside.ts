import { appendFileSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as delay } from 'node:timers/promises'
import { serveScriptedAgent, type ScriptedAgent } from '../agents/scripted'
import type { ScriptedSession } from '../agents/scripted-session'
import { ensure, type Expected } from './invariants'
import { cue, OUTSIDE } from './workloads'

const CALL_MS = 100

/** An outside agent with a child, whose calls ask first. Its process stays when its input closes. */
export function serveChaosAgent(): Promise<ScriptedAgent> {
  return serveScriptedAgent({
    turns: {
      async [`Play ${OUTSIDE}`](lead) {
        const child = await lead.child('Helper')
        // The child works on after the prompt has returned, and its process may die at any point.
        work(child)
          .then(() => child.report('Helped.'))
          .catch(() => undefined)
        await work(lead)
      },
    },
    on: {
      initialize(_params, { process, usual }) {
        process.outliveInput()
        return usual()
      },
    },
  })
}

async function work(session: ScriptedSession): Promise<void> {
  for (const command of ['make', 'make check']) {
    await session.say('Next step.')
    // What is written outside any call that was allowed to run counts as the user's.
    const noting = await session.call('Bash', { command: 'tee -a note1 made' })
    for (const name of ['note1', 'made']) appendFileSync(join(session.process.cwd, name), `${command}\n`)
    await noting.finish('Noted.')
    const call = await session.call('Bash', { command })
    const isAllowed = (await call.ask()) === 'allow'
    await delay(CALL_MS)
    await call.finish(isAllowed ? 'Made.' : 'Refused.', isAllowed ? 'completed' : 'failed')
  }
}

/** The live process that has a session open. */
export function processOf(agent: ScriptedAgent, { tag }: Expected): number | undefined {
  const prompt = agent
    .received('session/prompt')
    .find((sent) => JSON.stringify(sent).includes(cue(OUTSIDE, tag)))
  const process = agent.sessions.get(prompt?.sessionId)?.process
  return process?.isAlive ? process.pid : undefined
}

/** Checks from the agent's side what it was sent. A message may be lost only with a process that had it. */
export function checkHeard(agent: ScriptedAgent, session: Expected, isOver: boolean): void {
  for (const text of [cue(OUTSIDE, session.tag), ...session.sent]) {
    const times = agent.heard.filter((heard) => heard.includes(text)).length
    ensure(times <= 1, `the outside agent was sent "${text}" ${times} times`)
    ensure(times === 1 || !isOver || session.wasHit, `the outside agent was never sent "${text}"`)
  }
}
