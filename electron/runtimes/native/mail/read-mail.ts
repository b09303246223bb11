import { messageOf } from '#shared/errors'
import { oneLine } from '#shared/text'
import { notice, systemMessage, textOf, type EntryBody, type MessageEntry } from '#shared/transcript'
import type { AgentRun } from '../agent-run'
import { compactNow } from '../compaction/compact'
import { greet } from '../hooks/greeting'
import type { QueuedMessage, Mail, Outcome } from '../host'
import { ownCall } from '../own-call'
import { admitPrompt, withContext } from './admit-prompt'

const NOW_ALLOWED =
  'The user has now allowed a call that was denied, so it runs once, as you made it. Carry on from its result.'
const COMPACT_COMMAND = /^\s*\/compact(?:\s+([^]*))?$/i

interface Reading {
  entries: EntryBody[]
  outcome?: Outcome
}

/** Brings one letter into the conversation. It gives an outcome only if a refused prompt leaves nothing to do. */
export async function readMail(agent: AgentRun, mail: Mail): Promise<Outcome | undefined> {
  const { entries, outcome } = await read(agent, mail.letter)
  await agent.host.deliver(mail, entries)
  return outcome
}

async function read(agent: AgentRun, letter: QueuedMessage): Promise<Reading> {
  if (letter.kind === 'replay') return { entries: [systemMessage(NOW_ALLOWED), ownCall(letter.call)] }
  if (letter.origin !== 'user') return { entries: [withContext(letter, await greet(agent))] }

  const [isCompact, focus = ''] = COMPACT_COMMAND.exec(textOf(letter.content)) ?? []
  try {
    return { entries: isCompact ? [await compactNow(agent, focus.trim())] : await admitPrompt(agent, letter) }
  } catch (error) {
    agent.signal.throwIfAborted()
    const why = messageOf(error)
    return isCompact ? { entries: [notice('error', why)] } : keptBack(agent, letter, why)
  }
}

/** The transcript keeps the words for the user. An agent that was at work goes on. */
function keptBack({ conversation }: AgentRun, letter: MessageEntry, why: string): Reading {
  const typed = textOf(letter.content)
  return conversation.awaitsReply
    ? { entries: [notice('warning', `Not sent to the model (${oneLine(why, 500)}): ${typed}`)] }
    : {
        entries: [notice('warning', `Not sent to the model: ${typed}`)],
        outcome: { phase: 'failed', result: why },
      }
}
