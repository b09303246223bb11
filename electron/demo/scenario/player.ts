import { setTimeout as delay } from 'node:timers/promises'
import { isDeepStrictEqual } from 'node:util'
import type { Call } from '#shared/tool-calls'
import {
  isToolResult,
  isToolUse,
  textIn,
  type Block,
  type Message,
  type MessagesRequest,
} from '../api/request'
import { sceneKey, type Reply, type Script, type ToolResult } from '../script'
import {
  agentCall,
  type AgentScript,
  type Lead,
  type ScriptStep,
  type Subagent,
  type Teammate,
} from './agent-script'

const MS_PER_WORD = 45

const REPLY_TO_USER =
  'Your message arrived, but the model in this demo is a script, so it cannot act on what you wrote.'

const NO_SCRIPT = `This is the demo, so there is no real model to take this on: the replies here come from a script, and the script has no answer for what you wrote. Nothing was read or changed.

Everything else is real. To see it at work, open **Move billing to v2 API**, find the denied \`test-runner\` and choose **Retry in foreground**.

For a real answer, start Treeline without \`--demo\` and give it an API key.`

const FORK_OPENING = '[Treeline] You are a fork'

/** Any agent's script. Only a lead has a team. */
type AnyScript = Omit<AgentScript, 'task'> & Pick<Lead, 'team'>
type NextReply = Pick<ScriptStep, 'thinking' | 'text' | 'pauseSeconds' | 'calls'>

/**
 * Answers each request from its agent's script. The reply follows from the results so far, not from a count of
 * turns, so a refusal, a retry, a stop or a user's message never leads to a claim that is untrue.
 */
export function playScripts(leads: Lead[], speed: number): Script {
  const teammates = leads.flatMap(({ team = [] }) => team)
  const agents = [...leads, ...[...leads, ...teammates].flatMap(subagentsBelow)]
  const agentByTask = new Map(agents.map((agent) => [agent.task, agent]))
  const instant = new Set<AnyScript | undefined>(leads.filter((lead) => lead.instant))

  return ({ request: whole, signal }): Reply => {
    const request = sinceFork(whole) ?? whole
    const teammate = request === whole ? teammateIn(request, teammates) : undefined
    const agent = teammate ?? agentByTask.get(sceneKey([...agentByTask.keys()], request) ?? '')
    const { pauseSeconds = 0, ...reply } = agent
      ? nextReply(agent, new History(request.messages))
      : { text: NO_SCRIPT }
    if (instant.has(agent)) return reply
    const hold = delay((pauseSeconds * 1000) / speed, undefined, { signal }).catch(() => undefined)
    return { ...reply, hold, pace: Math.floor(MS_PER_WORD / speed) }
  }
}

function subagentsBelow({ steps }: AnyScript): Subagent[] {
  return steps.flatMap(({ subagents = [] }) =>
    subagents.flatMap((child) => [child, ...subagentsBelow(child)]),
  )
}

/** A fork's request begins with its parent's conversation. This drops that, up to the fork's own task. */
function sinceFork(request: MessagesRequest): MessagesRequest | undefined {
  for (const [index, { role, content }] of request.messages.entries()) {
    const start = content.findIndex(
      (block) => block.type === 'text' && textIn([block]).startsWith(FORK_OPENING),
    )
    if (start === -1) continue
    return {
      ...request,
      messages: [{ role, content: content.slice(start) }, ...request.messages.slice(index + 1)],
    }
  }
  return undefined
}

function teammateIn({ system }: MessagesRequest, teammates: Teammate[]): Teammate | undefined {
  return teammates.find(({ name }) => textIn(system).includes(`You are ${name}, a teammate`))
}

function nextReply(agent: AnyScript, history: History): NextReply {
  const reply = advance(agent, history)
  if (!history.userWrote) return reply
  const isNew = reply.text !== undefined && !history.said(reply.text)
  return { ...reply, text: paragraphs(agent.replyToUser ?? REPLY_TO_USER, isNew && reply.text) }
}

function advance(agent: AnyScript, history: History): NextReply {
  const started: Subagent[] = []
  let output = ''
  for (const { waitFor, subagents = [], calls = [], ...words } of agent.steps) {
    if (waitFor?.words.some((each) => !history.heard(each))) return { text: waitFor.untilThen }
    const planned = [...calls, ...subagents.map(agentCall)]
    const results = planned.map((call) => history.resultOf(call))
    if (results.every((result) => !result)) return { ...words, calls: planned }

    // A subagent whose own call failed may still have been resumed, and have reported since.
    const reported = (index: number): boolean => {
      const subagent = subagents[index - calls.length]
      return subagent !== undefined && history.heard(subagent.success)
    }
    const failed = planned.filter((_, index) => results[index]?.isError !== false && !reported(index))
    // A message from the user has a refused or interrupted call tried again.
    if (failed.length > 0) return history.userWrote ? { calls: failed } : { text: agent.failure }

    started.push(...subagents)
    const blocking = started.filter(({ background }) => !background)
    const waiting = waitingReply(agent, blocking, history)
    if (waiting) return waiting
    output = results.at(-1)?.text ?? ''
  }
  const details = typeof agent.details === 'function' ? agent.details(output) : agent.details
  const team = (agent.team ?? []).map((member) => ({ ...member, description: member.name }))
  return waitingReply(agent, [...started, ...team], history) ?? { text: paragraphs(agent.success, details) }
}

/** What to say until every subagent and teammate has reported success. */
function waitingReply(
  agent: AnyScript,
  below: Pick<Subagent, 'description' | 'success' | 'failure'>[],
  history: History,
): NextReply | undefined {
  const missing = below.filter(({ success }) => !history.heard(success))
  if (missing.length === 0) return undefined
  const silent = missing.filter(({ failure }) => !history.heard(failure))
  const names = new Intl.ListFormat('en').format(silent.map(({ description }) => `“${description}”`))
  return {
    text: paragraphs(
      silent.length < missing.length && agent.failure,
      names && `No result yet from ${names}.`,
    ),
  }
}

function paragraphs(...texts: (string | false | undefined)[]): string {
  return texts.filter(Boolean).join('\n\n')
}

/** What has really happened in one conversation, whatever its script expected. */
class History {
  readonly #messages: Message[]
  readonly #blocks: Block[]

  constructor(messages: Message[]) {
    this.#messages = messages
    this.#blocks = messages.flatMap(({ content }) => content)
  }

  /** The result of the latest try at a call, if there was one. */
  resultOf({ name, input }: Call): ToolResult | undefined {
    const use = this.#blocks
      .filter(isToolUse)
      .findLast((block) => block.name === name && isDeepStrictEqual(block.input, input))
    const result = this.#blocks.filter(isToolResult).find((block) => block.tool_use_id === use?.id)
    return result && { text: textIn([result]), isError: result.is_error === true }
  }

  /** Whether the words came in a message or a result. */
  heard(words: string): boolean {
    return this.#includes('user', words)
  }

  said(words: string): boolean {
    return this.#includes('assistant', words)
  }

  /** Whether the user has written since the last reply. Text that starts with [Treeline] counts only if it quotes them. */
  get userWrote(): boolean {
    const lastReply = this.#messages.findLastIndex(({ role }) => role === 'assistant')
    const unanswered = lastReply === -1 ? [] : this.#messages.slice(lastReply + 1)
    return unanswered.some(
      ({ role, content }) =>
        role === 'user' &&
        content.some(
          (block) =>
            block.type === 'text' && !/^\[Treeline\](?! The user (answered|added))/.test(textIn([block])),
        ),
    )
  }

  #includes(speaker: Message['role'], words: string): boolean {
    return this.#messages.some(({ role, content }) => role === speaker && textIn(content).includes(words))
  }
}
