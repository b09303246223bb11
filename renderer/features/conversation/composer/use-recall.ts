import { useRef, type KeyboardEvent } from 'react'
import { flushSync } from 'react-dom'
import type { AgentId } from '#shared/ids'
import { chordOf } from '../../../ui/keys'
import { supervisor } from '../../../data/supervisor'

const STEPS: Partial<Record<string, number>> = { arrowup: 1, arrowdown: -1 }

interface Position {
  /** Newest first. */
  messages: Promise<string[]>
  index: number
  shown: string
}

/**
 * A key handler that walks through the user's earlier messages. It starts only in an empty box, and ends
 * once the text is edited, so it never replaces anything that was typed.
 */
export function useRecall(
  id: AgentId,
  setText: (text: string) => void,
): (event: KeyboardEvent<HTMLTextAreaElement>) => void {
  const position = useRef<Position>(null)

  return (event) => {
    const step = STEPS[chordOf(event)]
    if (!step || event.shiftKey || event.nativeEvent.isComposing) return
    const box = event.currentTarget
    const { value, selectionStart } = box
    if (position.current?.shown !== value) position.current = null
    if (value === '' && step > 0) {
      const fetch = (): Promise<string[]> => supervisor.call('messages.recent', { id }).catch(() => [])
      position.current ??= { messages: fetch(), index: -1, shown: '' }
    }
    const at = position.current
    const ahead = step > 0 ? value.slice(0, selectionStart) : value.slice(selectionStart)
    if (!at || ahead.includes('\n')) return
    event.preventDefault()
    void at.messages.then((messages) => {
      if (box.value !== at.shown) return
      at.index = Math.min(at.index + step, messages.length - 1)
      // A text area has no other line ends.
      at.shown = messages[at.index]?.replace(/\r\n?/g, '\n') ?? ''
      if (at.index < 0) position.current = null
      flushSync(() => setText(at.shown))
    })
  }
}
