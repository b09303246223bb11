import type { Environment } from '#shared/session-options'

const DEFAULT_HANG_SECONDS = 30
const BEATS = 6

export function hangSecondsIn(env: Environment): number {
  const seconds = Number(env.TREELINE_HANG_SECONDS)
  return seconds > 0 ? seconds : DEFAULT_HANG_SECONDS
}

/**
 * Calls `onHang` if a ping stays unanswered, and returns the function that stops watching. It counts its own
 * beats and not the clock, so the time for which the computer slept is one beat at most.
 */
export function watchForHang(
  ping: () => Promise<unknown>,
  seconds: number,
  onHang: (how: string) => void,
): () => void {
  let missed = 0
  const heard = (): void => {
    missed = 0
  }
  const beat = (): void => {
    if (missed === 0) ping().then(heard, heard)
    if (missed++ === BEATS) onHang(`it did not answer for ${seconds} s`)
  }
  const timer = setInterval(beat, (seconds * 1000) / BEATS).unref()
  return () => clearInterval(timer)
}
