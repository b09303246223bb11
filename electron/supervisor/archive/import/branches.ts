import { parseCommand } from '#shared/slash-commands'
import type { EntryBody } from '#shared/transcript'
import type { Line } from './format'

/**
 * Follows one agent's `parentUuid`s, to find where the user rewound. Parallel calls and hooks also make the chain
 * fork, so only a line that passes over one of the user's prompts counts as a new branch.
 */
export class Branches {
  /** How many entries there are up to each line, by its uuid. */
  readonly #positions = new Map<string, number>()
  #count = 0
  /** The position of the user's latest prompt. */
  #prompt = 0
  #isChained = false

  /** Marks the line's entry if it starts a branch. */
  follow(line: Line, entries: EntryBody[]): void {
    const [first] = entries
    const named = this.#positions.get(line.parentUuid ?? '')
    const isPrompt = line.type === 'user' && first?.kind === 'message' && isTyped(first)
    // Rewinding to the very first prompt leaves the next one with no parent.
    const startsOver = line.parentUuid === null && isPrompt && this.#isChained
    const parent = named ?? (startsOver ? 0 : this.#count)
    this.#isChained ||= named !== undefined
    if (parent < this.#prompt && (first?.kind === 'reply' || first?.kind === 'message')) {
      first.skips = this.#count - parent
    }
    if (isPrompt) this.#prompt = this.#count + 1
    this.#count += entries.length
    const isInConversation = entries.some(({ kind }) => kind !== 'notice')
    if (line.uuid) this.#positions.set(line.uuid, isInConversation ? this.#count : parent)
  }
}

/** A compaction may carry on from the messages that it kept, which lie before its command. */
function isTyped({ origin, display }: Extract<EntryBody, { kind: 'message' }>): boolean {
  return origin === 'user' && parseCommand(display ?? '')?.builtIn !== 'compact'
}
