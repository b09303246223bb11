import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { isDeepStrictEqual } from 'node:util'
import type { Client } from '#shared/client'
import { ensure, type Expected, type Invariants } from './invariants'
import { NOTES } from './workloads'

type Contents = Record<string, string>

/** Rewinds finished sessions, later undoes each rewind, and checks in the folder itself what that left. */
export class RewindChecks {
  rewound = 0
  undone = 0
  readonly #call: Client['call']
  readonly #invariants: Invariants
  /** The sessions with a step left, and the undoing of those that are rewound. */
  readonly #pending = new Map<Expected, { folder: string; undo?: { checkpoint: string; files: Contents } }>()

  constructor(call: Client['call'], invariants: Invariants) {
    this.#call = call
    this.#invariants = invariants
  }

  add(session: Expected, folder: string): void {
    this.#pending.set(session, { folder })
  }

  /** The next step of each session that is over. */
  steps(live: Set<Expected>): Promise<void>[] {
    return [...this.#pending.keys()].filter((each) => !live.has(each)).map((each) => this.#step(each))
  }

  async #step(session: Expected): Promise<void> {
    const { id, tag } = session
    const { folder, undo } = this.#pending.get(session)!
    const before = contentsOf(folder)
    const checkpoint = undo?.checkpoint ?? (await this.#call('checkpoints.list', { id }))[0]!.id
    const result = await this.#call('checkpoints.rewind', { id, checkpoint })
    // A repeated request is answered at once, but a preview waits for the files.
    await this.#call('checkpoints.preview', { id, checkpoint })

    // The script of a killed outside agent can write after its turn, as someone else would.
    const skipped = session.isOutside && session.wasHit ? result.skipped : []
    const wanted = undo?.files ?? NOTES
    const found = contentsOf(folder)
    const wrong = Object.keys({ ...wanted, ...found }).filter(
      (name) => found[name] !== (skipped.includes(name) ? before : wanted)[name],
    )
    ensure(wrong.length === 0, `${undo ? 'undoing' : 'rewinding'} ${tag} left ${wrong.join()} wrong`)
    const times = this.#invariants.rewindsOf(id)
    ensure(times === (undo ? 2 : 1), `${tag} was rewound ${times} times`)

    if (undo) {
      this.#pending.delete(session)
      this.undone++
    } else {
      ensure(session.wasHit || !isDeepStrictEqual(before, NOTES), `${tag} changed no file`)
      this.#pending.set(session, { folder, undo: { checkpoint: result.undo, files: before } })
      this.rewound++
    }
  }
}

function contentsOf(folder: string): Contents {
  return Object.fromEntries(
    readdirSync(folder).map((name) => [name, readFileSync(join(folder, name), 'utf8')]),
  )
}
