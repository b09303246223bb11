import type Anthropic from '@anthropic-ai/sdk'
import type { Draft } from '#shared/transcript'
import type { Host } from '../host'

const BATCH_MS = 40

/** Passes streamed text on a few times a second rather than a token at a time. */
export class DeltaBatcher {
  readonly #host: Host
  #pending: Draft = { thinking: '', text: '' }
  #timer: NodeJS.Timeout | undefined

  constructor(host: Host) {
    this.#host = host
  }

  add(delta: Anthropic.RawContentBlockDelta): void {
    if (delta.type === 'text_delta') this.#add('text', delta.text)
    if (delta.type === 'thinking_delta') this.#add('thinking', delta.thinking)
  }

  /** The whole reply is about to be committed, or is lost. Either way the rest of its draft is of no use. */
  discard(): void {
    clearTimeout(this.#timer)
  }

  #add(part: keyof Draft, text: string): void {
    this.#pending[part] += text
    this.#timer ??= setTimeout(() => {
      // It fails only for a run that was stopped, which the request itself is about to find out.
      this.#host.stream(this.#pending).catch(() => undefined)
      this.#pending = { thinking: '', text: '' }
      this.#timer = undefined
    }, BATCH_MS)
  }
}
