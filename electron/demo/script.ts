import type { Call } from '#shared/tool-calls'
import type { HttpError } from './api/errors'
import { isToolResult, textIn, type Block, type Message, type MessagesRequest } from './api/request'

/** What the scripted model answers. Blocks are sent in the order thinking, `blocks`, text, calls. */
export interface Reply {
  /** Sent only if the request asks for summarized thinking. The block is there, and signed, either way. */
  thinking?: string
  /** Sent as they are: `redacted_thinking`, `server_tool_use`, a type that nobody knows. */
  blocks?: Block[]
  text?: string
  calls?: Call[]
  /** By default `tool_use` with calls, `max_tokens` with `cutCall`, else `end_turn`. */
  stopReason?: string
  /** The category of a `refusal`. */
  refusalCategory?: string
  /** The last call's input breaks off halfway through its JSON. */
  cutCall?: boolean
  /** An HTTP error in place of the reply. */
  error?: HttpError
  /** After the content, an `error` event of this type, such as `overloaded_error`. */
  streamError?: string
  /** After the content, the body ends early or the connection is reset. */
  cut?: 'end' | 'reset'
  /** The stream stays open after the text, before any call, until this settles. */
  hold?: Promise<unknown>
  /** Milliseconds between words, for a person to watch. */
  pace?: number
}

export interface ToolResult {
  text: string
  isError: boolean
}

export interface Turn {
  request: MessagesRequest
  /** All the text of the last user message, tool results included. */
  lastUserText: string
  /** The tool results in the last user message. */
  results: ToolResult[]
  /** Aborts when the client hangs up. */
  signal: AbortSignal
}

export type Step = Reply | ((turn: Turn) => Reply | Promise<Reply>)

export interface Script {
  (turn: Turn): Reply | Promise<Reply>
  /** The name under which the server records a request. */
  sceneOf?: (request: MessagesRequest) => string | undefined
}

/**
 * A conversation plays the scene whose key comes earliest in its first user message (the longest on a tie),
 * one step for each assistant message. Past the last step, or with no scene, the answer is "Done."
 */
export function scenes(stepsByKey: Record<string, Step[]>): Script {
  const sceneOf = (request: MessagesRequest): string | undefined => sceneKey(Object.keys(stepsByKey), request)
  const script = (turn: Turn): Reply | Promise<Reply> => {
    const key = sceneOf(turn.request)
    const played = turn.request.messages.filter(({ role }) => role === 'assistant').length
    return play((key === undefined ? undefined : stepsByKey[key]?.[played]) ?? say('Done.'), turn)
  }
  return Object.assign(script, { sceneOf })
}

export function sceneKey(keys: string[], { messages }: MessagesRequest): string | undefined {
  const opening = textIn(userTurns(messages)[0] ?? [])
  return keys
    .filter((key) => opening.includes(key))
    .sort((a, b) => opening.indexOf(a) - opening.indexOf(b) || b.length - a.length)[0]
}

export function say(text: string): Reply {
  return { text }
}

export function call(name: string, input: Call['input']): Reply {
  return calls([name, input])
}

export function calls(...pairs: [name: string, input: Call['input']][]): Reply {
  return { calls: pairs.map(([name, input]) => ({ name, input })) }
}

/** One step that answers differently each time it is asked, as when a fault passes. The last one repeats. */
export function attempts(first: Step, ...later: Step[]): Step {
  let next = first
  return (turn) => {
    const step = next
    next = later.shift() ?? step
    return play(step, turn)
  }
}

export function turnOf(request: MessagesRequest, signal: AbortSignal): Turn {
  const blocks = userTurns(request.messages).at(-1) ?? []
  const results = blocks
    .filter(isToolResult)
    .map((result) => ({ text: textIn([result]), isError: result.is_error === true }))
  return { request, lastUserText: textIn(blocks), results, signal }
}

function play(step: Step, turn: Turn): Reply | Promise<Reply> {
  return typeof step === 'function' ? step(turn) : step
}

/** The API reads adjacent user messages as one. */
function userTurns(messages: Message[]): Block[][] {
  const turns: Block[][] = []
  for (const [index, { role, content }] of messages.entries()) {
    if (role !== 'user') continue
    if (messages[index - 1]?.role === 'user') turns.at(-1)?.push(...content)
    else turns.push([...content])
  }
  return turns
}
