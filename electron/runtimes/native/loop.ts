import type { AgentRun } from './agent-run'
import { runCalls } from './calls/run-calls'
import { Compactor } from './compaction'
import { updateSegment } from './segment'
import { endTurn, outOfTurns } from './turn-end'
import type { Outcome } from '../host'
import { readMail } from './mail'
import { requestReply } from './model/reply'
import { Toolbox } from './toolbox'

/**
 * The one loop, for every kind of agent. Each pass reads what was committed and takes the one step that the
 * transcript calls for, so a fresh start, a wake-up and a resume after a crash are all the same thing.
 */
export async function runLoop(run: AgentRun, toolbox: Toolbox): Promise<Outcome> {
  const { conversation, hooks, definition } = run
  const compactor = new Compactor(run)

  for (;;) {
    const mail = await conversation.catchUp()
    let outcome: Outcome | undefined

    if (conversation.openCalls.length > 0) {
      await runCalls(run, toolbox, conversation.openCalls)
    } else if (toolbox.handoffOutcome) {
      outcome = toolbox.handoffOutcome
    } else if (hooks.haltReason !== undefined) {
      outcome = { phase: 'stopped', why: hooks.haltReason }
    } else if (mail && !conversation.isPaused) {
      outcome = await readMail(run, compactor, mail)
    } else if (!conversation.awaitsReply) {
      outcome = await endTurn(run)
    } else if (conversation.turn.replies >= (definition?.maxTurns ?? Infinity)) {
      outcome = outOfTurns(conversation)
    } else if (await updateSegment(run, toolbox)) {
      continue
    } else if (compactor.isDue) {
      await compactor.compactNearLimit()
    } else {
      outcome = await requestReply(run, compactor)
    }

    if (outcome) return outcome
  }
}
