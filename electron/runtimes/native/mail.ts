import { findSkill } from '#shared/definitions'
import { codedOf, conflict } from '#shared/errors'
import { coded, type Coded } from '#shared/language/coded'
import { parseCommand } from '#shared/slash-commands'
import type { Call } from '#shared/tool-calls'
import { notice, textBlock, textOf, type EntryBody, type MessageEntry } from '#shared/transcript'
import type { AgentRun } from './agent-run'
import type { QueuedMessage, Mail, Outcome } from '../host'
import { replayEntries } from './calls/authorize'
import type { Compactor } from './compaction'
import type { Conversation } from './conversation'
import { runStartHooks } from './hooks/start-hooks'
import { withAgentMentions, fileMentions } from './mentions'
import { syntheticReply } from './tools/tool'
import { renderSkill } from './skills'

const FIRST_HOOKS = ['SessionStart', 'UserPromptSubmit'] as const

interface Delivery {
  entries: EntryBody[]
  outcome?: Outcome
}

/** Adds a queued message to the conversation. It gives an outcome only if a refused prompt leaves nothing to do. */
export async function readMail(
  run: AgentRun,
  compactor: Compactor,
  mail: Mail,
): Promise<Outcome | undefined> {
  const { entries, outcome } = await read(run, compactor, mail.message)
  await run.host.deliver(mail, entries)
  return outcome
}

async function read(run: AgentRun, compactor: Compactor, queued: QueuedMessage): Promise<Delivery> {
  if (queued.kind === 'replay') return { entries: replayEntries(queued.call) }
  if (queued.origin !== 'user') return { entries: [withContext(queued, await runStartHooks(run))] }

  const command = parseCommand(textOf(queued.content))
  const isCompact = command?.builtIn === 'compact'
  try {
    if (!isCompact) return { entries: await preparePrompt(run, queued) }
    return { entries: [await compactor.compact('manual', { focus: command.args })] }
  } catch (error) {
    run.signal.throwIfAborted()
    const why = codedOf(error)
    return isCompact ? { entries: [notice('error', why)] } : notSent(run.conversation, queued, why)
  }
}

/** A notice keeps the refused text for the user. An agent that was working goes on. */
function notSent(conversation: Conversation, queued: MessageEntry, why: Coded): Delivery {
  const typed = textOf(queued.content)
  return conversation.awaitsReply
    ? { entries: [notice('warning', coded('prompt.notSentBecause', { why, typed }))] }
    : {
        entries: [notice('warning', coded('prompt.notSent', { typed }))],
        outcome: { phase: 'failed', why },
      }
}

/** The entries for a user's message, after hooks, commands and mentions. It throws if that may not be sent. */
async function preparePrompt(run: AgentRun, queued: MessageEntry): Promise<EntryBody[]> {
  const prompt = textOf(queued.content)
  await run.session.refreshSettings()
  // Hooks and a skill's commands can change files. Otherwise the first request need not wait.
  const hasHooks = FIRST_HOOKS.some((event) => run.hooks.matching(event, undefined).length > 0)
  if (hasHooks || parseCommand(prompt, run.session.profile.skills)) await run.host.awaitCheckpoint(true)
  const startContext = await runStartHooks(run)
  const { blocked, context } = await run.hooks.fire('UserPromptSubmit', { payload: { prompt } })
  const refusal = blocked ?? run.hooks.haltReason
  if (refusal !== undefined) throw conflict('prompt.blocked', { why: refusal })

  const initial =
    run.kind === 'lead' && !run.conversation.hasBegun ? run.definition?.initialPrompt : undefined
  const opening = initial
    ? (await expandCommand(run, { ...queued, content: [textBlock(initial)] })).message
    : undefined
  const { message, call } = await expandCommand(run, queued)
  // An `@` inside an attached file is not the user's.
  const typed = message.attachments ? (message.display ?? '') : textOf(message.content)
  const calls = call ? [call] : await fileMentions(typed, run.cwd, run.session.profile.home)
  return [
    ...(opening ? [opening] : []),
    withContext(withAgentMentions(message, run.session.profile.definitions), [...startContext, ...context]),
    ...(calls.length > 0 ? [syntheticReply(...calls)] : []),
  ]
}

function withContext(message: MessageEntry, context: readonly string[]): MessageEntry {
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
 * Any other message is left as it is.
 */
async function expandCommand(
  run: AgentRun,
  message: MessageEntry,
): Promise<{ message: MessageEntry; call?: Call }> {
  const typed = textOf(message.content)
  const command = parseCommand(typed, run.session.profile.skills)
  if (!command) return { message }
  const { name, args } = command
  const skill = findSkill(name, run.session.profile.skills)
  if (!skill) {
    await run.session.host.note(run.id, notice('info', coded('skill.unknown', { name })))
    return { message }
  }
  if (!skill.userInvocable) throw conflict('skill.agentsOnly', { name: skill.name, path: skill.path })
  if (skill.fork) return { message, call: { name: 'Skill', input: { skill: skill.name, args } } }
  const text = `The user ran /${skill.name}, which says:\n\n${await renderSkill(run, skill, args)}`
  return { message: { ...message, content: [textBlock(text)], display: typed, skill: skill.name } }
}
