import { useEffect, useState } from 'react'

/** Longer than it takes to hold back a press that is already on its way. */
const HOLD_MS = 500

/**
 * False for a moment after `shown` appears or changes, when a press was meant for what was there before.
 * Typing prolongs that moment, so the rest of a sentence never turns into commands.
 */
export function useSteady(shown = ''): boolean {
  const [steady, setSteady] = useState<string | null>(null)
  const isSteady = steady === shown
  if (steady !== null && !isSteady) setSteady(null)

  useEffect(() => {
    if (isSteady) return
    let timer = setTimeout(setSteady, HOLD_MS, shown)
    const prolong = ({ key }: KeyboardEvent): void => {
      if (key.length > 1) return
      clearTimeout(timer)
      timer = setTimeout(setSteady, HOLD_MS, shown)
    }
    document.addEventListener('keydown', prolong)
    return () => {
      clearTimeout(timer)
      document.removeEventListener('keydown', prolong)
    }
  }, [shown, isSteady])
  return isSteady
}
