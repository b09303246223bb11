import { oneLine } from '#shared/text'

/** Where a title can come from, best first. */
const RANKS = ['custom', 'generated', 'summary', 'prompt', 'command'] as const

/** Picks a session's title: the latest that Claude Code gave it, or else the first thing a person typed. */
export class Titles {
  readonly #found = new Map<(typeof RANKS)[number], string>()

  offer(rank: (typeof RANKS)[number], text: string | undefined): void {
    const keepsFirst = rank === 'prompt' || rank === 'command'
    if (text?.trim() && !(keepsFirst && this.#found.has(rank))) this.#found.set(rank, oneLine(text, 80))
  }

  get best(): string | undefined {
    return RANKS.map((rank) => this.#found.get(rank)).find(Boolean)
  }
}
