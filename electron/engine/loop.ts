import type { Agent } from './agent'
import { runCalls } from './calls/run-calls'
import { concludeTurn, outOfTurns } from './ending'
import type { Outcome } from './host'
import { readMail } from './mail'
import { requestReply } from './model/reply'
import { briefModel } from './segment'
import { Toolbox } from './toolbox'

/**
 * The one loop. Each pass reads what was committed and takes the one step that the transcript calls for,
 * so a fresh start, a wake-up and a resume after a crash are all the same thing.
 */
export async function runLoop(agent: Agent): Promise<Outcome> {
  const { host, conversation } = agent
  const toolbox = new Toolbox(agent)

  for (;;) {
    const { entries, mail, mode } = await host.catchUp(conversation.lastSeq)
    conversation.extend(entries, mode)

    let outcome: Outcome | undefined
    if (conversation.openCalls.length > 0) {
      await runCalls(agent, toolbox, conversation.openCalls)
    } else if (agent.haltReason !== undefined) {
      outcome = { phase: 'stopped', result: agent.haltReason }
    } else if (mail && !conversation.isPaused) {
      outcome = await readMail(agent, mail)
    } else if (!conversation.awaitsReply) {
      outcome = await concludeTurn(agent)
    } else if (conversation.turn.replies >= (agent.definition?.maxTurns ?? Infinity)) {
      outcome = outOfTurns(agent)
    } else if (!(await briefModel(agent, toolbox))) {
      outcome = await requestReply(agent)
    }
    if (outcome) return outcome
  }
}
