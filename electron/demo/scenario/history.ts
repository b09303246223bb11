import { isDeepStrictEqual } from 'node:util'
import type { Call } from '#shared/tool-calls'
import { isToolResult, isToolUse, textIn, type Block, type Message } from '../api/request'
import type { ToolResult } from '../script'

/** What has really happened in one conversation, whatever its script expected. */
export class History {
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

  /** Whether a person has typed something since the last reply. Treeline signs its own messages, and a relayed answer or task. */
  get visitorSpoke(): boolean {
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
