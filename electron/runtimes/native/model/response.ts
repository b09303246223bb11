import type Anthropic from '@anthropic-ai/sdk'
import { apiUsageSchema, tokensOf, type ApiUsage } from '#shared/billing'
import { TreelineError } from '#shared/errors'
import { coded } from '#shared/language/coded'
import type { Tokens } from '#shared/usage'

/** The stream ended before the model had finished. */
export class BrokenStream extends TreelineError {}

/**
 * A model's answer, put together from its stream. The SDK's own helper is not used, because it completes
 * cut-off JSON into an input that looks valid, and throws on a gateway that leaves usage out.
 */
export class ModelResponse {
  id = ''
  /** Each block as it was sent, whatever its type. */
  readonly content: Anthropic.ContentBlock[] = []
  stopReason: string | null = null
  stopDetails: Anthropic.RefusalStopDetails | null = null
  /** Null until the response has begun. */
  usage: ApiUsage | null = null
  /** The input of one of its calls is not complete JSON. */
  hasCutCall = false
  readonly #inputs = new Map<Anthropic.ContentBlock, string>()
  readonly #counted: Record<string, unknown> = {}
  #isOver = false

  get tokens(): Tokens | null {
    return this.usage && tokensOf(this.usage)
  }

  get text(): string {
    return this.content.map((block) => (block.type === 'text' ? block.text : '')).join('')
  }

  take(event: Anthropic.RawMessageStreamEvent): void {
    if (event.type === 'message_start') {
      this.id = event.message.id
      this.#count(event.message.usage)
    } else if (event.type === 'content_block_start') {
      this.content.push(event.content_block)
    } else if (event.type === 'content_block_delta') {
      const block = this.content[event.index]
      if (block) this.#extend(block, event.delta)
    } else if (event.type === 'message_delta') {
      this.stopReason = event.delta.stop_reason
      this.stopDetails = event.delta.stop_details
      this.#count(event.usage)
    } else if (event.type === 'message_stop') {
      this.#isOver = true
    }
  }

  /** To be called when the stream has ended, which it does silently even if it was cut. */
  finish(): void {
    if (!this.#isOver) throw new BrokenStream('conflict', coded('network.brokeOff'))
    for (const [block, json] of this.#inputs) {
      try {
        if (json !== '') Object.assign(block, { input: JSON.parse(json) as unknown })
      } catch {
        this.hasCutCall = true
      }
    }
  }

  #extend(block: Anthropic.ContentBlock, delta: Anthropic.RawContentBlockDelta): void {
    if (delta.type === 'input_json_delta') {
      this.#inputs.set(block, (this.#inputs.get(block) ?? '') + delta.partial_json)
    } else if (block.type === 'text') {
      if (delta.type === 'text_delta') block.text += delta.text
      if (delta.type === 'citations_delta') block.citations = [...(block.citations ?? []), delta.citation]
    } else if (block.type === 'thinking') {
      if (delta.type === 'thinking_delta') block.thinking += delta.thinking
      if (delta.type === 'signature_delta') block.signature = delta.signature
    }
  }

  /** Counts are cumulative, and an event may leave out any of them. */
  #count(usage: object | undefined): void {
    for (const [name, value] of Object.entries(usage ?? {}))
      this.#counted[name] = value ?? this.#counted[name]
    this.usage = apiUsageSchema.parse(this.#counted)
  }
}
