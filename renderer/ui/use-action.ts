import { useRef, useState } from 'react'

export interface Action {
  /** Does nothing while an earlier run is under way. */
  run: (work: () => Promise<unknown>) => void
  pending: boolean
  error: Error | null
}

/** The state of a command that the user set off, to show beside its control. */
export function useAction(): Action {
  const [pending, setPending] = useState(false)
  const [error, setError] = useState<Error | null>(null)
  // Two events can come before the render that shows `pending`.
  const isRunning = useRef(false)

  const run = (work: () => Promise<unknown>): void => {
    if (isRunning.current) return
    isRunning.current = true
    setPending(true)
    setError(null)
    void work()
      .catch(setError)
      .finally(() => {
        isRunning.current = false
        setPending(false)
      })
  }
  return { run, pending, error }
}
