import { textBlock, textOf, type EntryBody, type MessageEntry } from '#shared/transcript'
import { haltReason, type AgentRun } from '../agent-run'
import { withMentions } from '../delegation/mentions'
import { fireHooks } from '../hooks/fire'
import { greet } from '../hooks/greeting'
import { ownCall } from '../own-call'
import { fileMentions } from './file-mentions'
import { expandCommand } from './slash-command'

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
