import { messageOf } from '#shared/errors'
import { oneLine } from '#shared/text'
import {
  notice,
  systemMessage,
  textBlock,
  textOf,
  type EntryBody,
  type MessageEntry,
} from '#shared/transcript'
import { haltReason, type Agent } from './agent'
import { compactNow } from './compaction/compact'
import { withMentions } from './delegation/mentions'
import { fileMentions } from './file-mentions'
import { fireHooks } from './hooks/fire'
import { greet } from './hooks/greeting'
import type { Mail, Outcome } from './host'
import { ownCall } from './own-call'
import { expandCommand } from './skills/slash-command'

/** Brings one letter into the conversation. It gives an outcome only if a refused prompt leaves nothing to do. */
export async function readMail(agent: Agent, mail: Mail): Promise<Outcome | undefined> {
  const { letter } = mail
  if (letter.kind === 'replay') {
    const word = systemMessage(
      'The user has now allowed a call that was denied, so it runs once, as you made it. Carry on from its result.',
    )
    await agent.host.deliver(mail, [word, ownCall(letter.call)])
    return undefined
  }
  if (letter.origin !== 'user') {
    await agent.host.deliver(mail, [withContext(letter, await greet(agent))])
    return undefined
  }
  const [command, focus = ''] = /^\s*\/compact(?:\s+([^]*))?$/i.exec(textOf(letter.content)) ?? []
  if (command !== undefined) {
    const entry = await compactNow(agent, focus.trim()).catch((error: unknown) =>
      notice('error', messageOf(error)),
    )
    await agent.host.deliver(mail, [entry])
    return undefined
  }
  const entries = await admitPrompt(agent, letter).catch((error: unknown) => {
    agent.signal.throwIfAborted()
    return messageOf(error)
  })
  if (typeof entries !== 'string') {
    await agent.host.deliver(mail, entries)
    return undefined
  }
  const { awaitsReply } = agent.conversation
  const kept = notice(
    'warning',
    `Not sent to the model${awaitsReply ? ` (${oneLine(entries, 500)})` : ''}: ${textOf(letter.content)}`,
  )
  await agent.host.deliver(mail, [kept])
  return awaitsReply ? undefined : { phase: 'failed', result: entries }
}

/** A user's message as the model gets it. It throws why it may not be sent. */
async function admitPrompt(agent: Agent, letter: MessageEntry): Promise<EntryBody[]> {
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

function withContext(message: MessageEntry, context: readonly string[]): MessageEntry {
  if (context.length === 0) return message
  const added = context.map((text) => textBlock(`[Treeline] Context from a hook:\n${text}`))
  return {
    ...message,
    content: [...message.content, ...added],
    display: message.display ?? textOf(message.content),
  }
}
