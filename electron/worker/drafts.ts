import type { Draft } from '#shared/transcript'
import type { RunRef } from './protocol'

const BATCH_MS = 40

/** Gathers the text that all of a worker's runs stream, so that a hundred streams cost no more messages than one. */
export function draftBatcher(
  send: (drafts: [RunRef, Draft][]) => void,
): (run: RunRef, delta: Draft | null) => void {
  const unsent = new Map<RunRef, Draft>()
  let timer: NodeJS.Timeout | undefined
  const flush = (): void => {
    timer = undefined
    if (unsent.size > 0) send([...unsent])
    unsent.clear()
  }
  return (run, delta) => {
    if (!delta) {
      unsent.delete(run)
      return
    }
    const { thinking = '', text = '' } = unsent.get(run) ?? {}
    unsent.set(run, { thinking: thinking + delta.thinking, text: text + delta.text })
    timer ??= setTimeout(flush, BATCH_MS)
  }
}
