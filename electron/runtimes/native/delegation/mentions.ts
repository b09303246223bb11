import { oneLine } from '#shared/text'
import { systemMessage, textOf, type EntryBody, type MessageEntry } from '#shared/transcript'
import type { AgentRun } from '../agent-run'
import { ownCall } from '../own-call'
import { lookUpDefinition } from './definitions'

/** `@name`, `@agent-name` or `@"name (agent)"`, but not an e-mail address or a path. */
const MENTION = /(?<![\p{L}\p{N}_@./-])@(?:"([^"\n]+?)(?: \(agent\))?"|([\p{L}\p{N}\p{M}_:./-]+))/gu
const CODE = /```[^]*?```|`[^`\n]*`/g

/** Tells the model which agents the user named, and marks the message so that each is sure to run. */
export function withMentions({ session }: AgentRun, message: MessageEntry): MessageEntry {
  const typed = message.display ?? textOf(message.content)
  const names = Array.from(typed.replace(CODE, ' ').matchAll(MENTION), ([, quoted, bare = '']) => {
    const word = (quoted ?? bare).replace(/[.:]+$/, '')
    // Korean and Japanese attach a particle straight to the name.
    const spellings = [word, word.replace(/[^\p{ASCII}]+$/u, '')].flatMap((each) => [
      each,
      each.replace(/^agent-/, ''),
    ])
    return spellings
      .flatMap((name) => lookUpDefinition(name, session.profile.definitions)?.name ?? [])
      .slice(0, 1)
  })
  const mentions = [...new Set(names.flat())]
  if (mentions.length === 0) return message
  const { content } = systemMessage(
    `The user asked for these agents by name: ${mentions.join(', ')}. Start each one with the Agent tool, and write its brief yourself.`,
  )
  return { ...message, content: [...message.content, ...content], display: typed, mentions }
}

/** No request can force a tool call, so a named agent that the model passed over is started for it. */
export function owedRun({ conversation }: AgentRun): EntryBody[] | undefined {
  const [owed] = conversation.owedRuns
  if (!owed) return undefined
  const [name, prompt] = owed
  return [
    systemMessage(
      `The user asked for the ${name} agent, so it now runs on their message. Take its report into account.`,
    ),
    ownCall({ name: 'Agent', input: { subagent_type: name, description: oneLine(prompt, 60), prompt } }),
  ]
}
