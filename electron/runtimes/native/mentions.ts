import { stat } from 'node:fs/promises'
import { resolve } from 'node:path'
import type { Definition } from '#shared/definitions'
import { coded } from '#shared/language/coded'
import { oneLine } from '#shared/text'
import type { Call } from '#shared/tool-calls'
import { systemMessage, textOf, type EntryBody, type MessageEntry } from '#shared/transcript'
import { expandHome } from './calls/paths'
import type { Conversation } from './conversation'
import { lookUpDefinition } from './delegation/definitions'
import { syntheticReply } from './tools/tool'

/** `@name`, `@agent-name` or `@"name (agent)"`, but not an e-mail address or a path. */
const AGENT_MENTION = /(?<![\p{L}\p{N}_@./-])@(?:"([^"\n]+?)(?: \(agent\))?"|([\p{L}\p{N}\p{M}_:./-]+))/gu
const CODE = /```[^]*?```|`[^`\n]*`/g

/** Tells the model which agents the user named, and marks the message so that each is sure to run. */
export function withAgentMentions(message: MessageEntry, definitions: readonly Definition[]): MessageEntry {
  const typed = message.display ?? textOf(message.content)
  const names = Array.from(typed.replace(CODE, ' ').matchAll(AGENT_MENTION), ([, quoted, bare = '']) => {
    const word = (quoted ?? bare).replace(/[.:]+$/, '')
    // Korean and Japanese attach a particle straight to the name.
    const spellings = [word, word.replace(/[^\p{ASCII}]+$/u, '')].flatMap((each) => [
      each,
      each.replace(/^agent-/, ''),
    ])
    return spellings.flatMap((name) => lookUpDefinition(name, definitions)?.name ?? []).slice(0, 1)
  })
  const mentions = [...new Set(names.flat())]
  if (mentions.length === 0) return message
  const { content } = systemMessage(
    `The user asked for these agents by name: ${mentions.join(', ')}. Start each one with the Agent tool, and write its brief yourself.`,
  )
  return { ...message, content: [...message.content, ...content], display: typed, mentions }
}

/** The model cannot be forced to call a tool, so Treeline starts a mentioned agent that it has ignored. */
export function startPendingMention({ pendingMentions }: Conversation): EntryBody[] | undefined {
  const [pending] = pendingMentions
  if (!pending) return undefined
  const [name, prompt] = pending
  return [
    systemMessage(coded('told.mentionRuns', { name })),
    syntheticReply({
      name: 'Agent',
      input: { subagent_type: name, description: oneLine(prompt, 60), prompt },
    }),
  ]
}

const MAX_FILES = 10
const MAX_CANDIDATES = 100
const FILE_MENTION = /(?<![^\s([（「])@(?:"([^"\n]+)"|(\S{1,1000}))/g
/** What a sentence puts straight after a name: punctuation, a line number, or a Korean or Japanese particle. */
const ENDINGS = [/[.,;:!?)\]]+$/, /(?:#L?|:)\d[\d:L-]*\P{L}*$/u, /(?<=\w)\P{ASCII}[^/]*$/u]

/** Read calls for the files that a prompt names with `@`. As calls, they pass the gate and the hooks like any other. */
export async function fileMentions(prompt: string, cwd: string, home: string): Promise<Call[]> {
  async function firstFile(spellings: string[]): Promise<string | undefined> {
    for (const written of new Set(spellings)) {
      // In full, since the agent's shell may be in another folder.
      const path = resolve(cwd, expandHome(written, home))
      if ((await stat(path).catch(() => undefined))?.isFile()) return path
    }
    return undefined
  }
  const mentions = Array.from(prompt.matchAll(FILE_MENTION)).slice(0, MAX_CANDIDATES)
  const found = await Promise.all(
    mentions.map(([, quoted, bare = '']) =>
      firstFile(quoted ? [quoted] : [bare, ...ENDINGS.map((ending) => bare.replace(ending, ''))]),
    ),
  )
  return [...new Set(found.flatMap((path) => path ?? []))]
    .slice(0, MAX_FILES)
    .map((file_path) => ({ name: 'Read', input: { file_path } }))
}
