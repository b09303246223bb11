import type { AgentRun } from './agent-run'
import { runCalls } from './calls/run-calls'
import { catchUp } from './catch-up'
import { compactNearLimit, needsCompaction } from './compaction'
import { concludeTurn, outOfTurns } from './turn-end'
import type { Outcome } from '../host'
import { readMail } from './mail'
import { requestReply } from './model/reply'
import { briefModel } from './segment'
import { Toolbox } from './toolbox'

/**
 * The one loop, for every kind of agent. Each pass reads what was committed and takes the one step that the
 * transcript calls for, so a fresh start, a wake-up and a resume after a crash are all the same thing.
 */
export async function runLoop(agent: AgentRun): Promise<Outcome> {
  const { conversation } = agent
  const toolbox = new Toolbox(agent)

  for (;;) {
    const mail = await catchUp(agent)
    let outcome: Outcome | undefined

    if (conversation.openCalls.length > 0) {
      await runCalls(agent, toolbox, conversation.openCalls)
    } else if (agent.ending) {
      outcome = agent.ending
    } else if (mail && !conversation.isPaused) {
      outcome = await readMail(agent, mail)
    } else if (!conversation.awaitsReply) {
      outcome = await concludeTurn(agent)
    } else if (conversation.turn.replies >= (agent.definition?.maxTurns ?? Infinity)) {
      outcome = outOfTurns(agent)
    } else if (await briefModel(agent, toolbox)) {
      continue
    } else if (needsCompaction(agent)) {
      await compactNearLimit(agent)
    } else {
      outcome = await requestReply(agent)
    }

    if (outcome) return outcome
  }
}
