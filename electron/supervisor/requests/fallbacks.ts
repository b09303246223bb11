import { coded } from '#shared/language/coded'
import { notice, type NoticeEntry } from '#shared/transcript'
import type { Run } from '../agents/runs'

/** Each change of model writes the whole conversation to the cache again, so a run keeps its fallback for a while. */
const KEEP_MINUTES = 10

interface Substitution {
  model: string
  fallback: string
  until: number
}

/** Which runs are being answered by a fallback model. A new run, and so a new turn, starts with its own model. */
export class Fallbacks {
  readonly #substitutions = new WeakMap<Run, Substitution>()

  /** The models to try for a request, the preferred one first. */
  order(run: Run, model: string, fallbacks: string[]): string[] {
    const kept = this.#kept(run, model, Date.now())
    return [...new Set([...fallbacks.filter((each) => each === kept), model, ...fallbacks])]
  }

  /** What the transcript says before a reply of `answering`, where `model` was wanted. */
  notices(run: Run, model: string, answering: string): NoticeEntry[] {
    const last = this.#substitutions.get(run)
    if (answering === (last?.model === model ? last.fallback : model)) return []
    return [
      answering === model
        ? notice('info', coded('fallback.over', { model }))
        : notice(
            'warning',
            coded('fallback.tookOver', { model, fallback: answering, minutes: KEEP_MINUTES }),
          ),
    ]
  }

  /** The time is renewed only by a request that began after it was up, and so has tried the first model. */
  answered(run: Run, model: string, answering: string, startedAt: number): void {
    if (answering === model) this.#substitutions.delete(run)
    else if (answering !== this.#kept(run, model, startedAt))
      this.#substitutions.set(run, { model, fallback: answering, until: Date.now() + KEEP_MINUTES * 60_000 })
  }

  #kept(run: Run, model: string, at: number): string | undefined {
    const last = this.#substitutions.get(run)
    return last?.model === model && at < last.until ? last.fallback : undefined
  }
}
