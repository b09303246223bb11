import { parseCommand } from '#shared/composer'
import { findSkill } from '#shared/definitions'
import { messageOf } from '#shared/errors'
import { oneLine } from '#shared/text'
import type { Call } from '#shared/tool-calls'
import {
  notice,
  systemMessage,
  textBlock,
  textOf,
  type EntryBody,
  type MessageEntry,
} from '#shared/transcript'
import { haltReason, type AgentRun } from './agent-run'
import { compactNow } from './compaction'
import { fireHooks } from './hooks/hooks'
import { greet } from './hooks/start-hooks'
import type { QueuedMessage, Mail, Outcome } from '../host'
import { fileMentions, withMentions } from './mentions'
import { ownCall } from './own-call'
import { renderSkill } from './skills'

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

/** A user's message as the model gets it. It throws why it may not be sent. */
export async function admitPrompt(agent: AgentRun, letter: MessageEntry): Promise<EntryBody[]> {
  const prompt = textOf(letter.content)
  await agent.session.refreshSettings()
  const greeting = await greet(agent)
  const { blocked, context } = await fireHooks(agent, 'UserPromptSubmit', { payload: { prompt } })
  const refusal = blocked ?? haltReason(agent)
  if (refusal !== undefined) throw new Error(`A UserPromptSubmit hook blocked the prompt: ${refusal}`)

  const initial =
    agent.kind === 'lead' && !agent.conversation.hasBegun ? agent.definition?.initialPrompt : undefined
  const opening = initial
    ? (await expandCommand(agent, { ...letter, content: [textBlock(initial)] })).message
    : undefined
  const { message, call } = await expandCommand(agent, letter)
  // An `@` inside an attached file is not the user's.
  const typed = message.attachments ? (message.display ?? '') : textOf(message.content)
  const calls = call ? [call] : await fileMentions(agent, typed)
  return [
    ...(opening ? [opening] : []),
    withContext(withMentions(agent, message), [...greeting, ...context]),
    ...(calls.length > 0 ? [ownCall(...calls)] : []),
  ]
}

export function withContext(message: MessageEntry, context: readonly string[]): MessageEntry {
  if (context.length === 0) return message
  const added = context.map((text) => textBlock(`[Treeline] Context from a hook:\n${text}`))
  return {
    ...message,
    content: [...message.content, ...added],
    display: message.display ?? textOf(message.content),
  }
}

/**
 * Turns `/name arguments` into that skill's instructions, or into a call for one that runs in a subagent.
 * Anything else that starts with a slash, such as a path, is left as the message that it is.
 */
export async function expandCommand(
  agent: AgentRun,
  message: MessageEntry,
): Promise<{ message: MessageEntry; call?: Call }> {
  const typed = textOf(message.content)
  const [, name = '', args = ''] = /^\s*\/(\S+)\s*([^]*)$/.exec(typed) ?? []
  const skill = findSkill(name, agent.session.profile.skills)
  if (!skill) {
    if (parseCommand(typed))
      await agent.session.note(
        agent.id,
        notice('info', `There is no skill or command /${name}, so this goes to the model as it is.`),
      )
    return { message }
  }
  if (!skill.userInvocable)
    throw new Error(`Only an agent can use the skill ${skill.name} (user-invocable: false in ${skill.path}).`)
  if (skill.fork) return { message, call: { name: 'Skill', input: { skill: skill.name, args } } }
  const text = `The user ran /${skill.name}, which says:\n\n${await renderSkill(agent, skill, args)}`
  return { message: { ...message, content: [textBlock(text)], display: typed, skill: skill.name } }
}
