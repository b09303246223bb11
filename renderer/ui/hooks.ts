import {
  useCallback,
  useEffect,
  useEffectEvent,
  useMemo,
  useRef,
  useState,
  useSyncExternalStore,
} from 'react'
import { describeActivity } from '#shared/activity'
import type { Agent } from '#shared/sessions'
import { say } from './language'

export interface Action {
  /** Does nothing while an earlier run is under way. */
  run: (work: () => unknown) => void
  pending: boolean
  error: Error | null
}

/** Tracks a command that the user started, to show its progress and its error beside the control. */
export function useAction(): Action {
  const [pending, setPending] = useState(false)
  const [error, setError] = useState<Error | null>(null)
  // Two events can come before the render that shows `pending`.
  const isRunning = useRef(false)

  const run = (work: () => unknown): void => {
    if (isRunning.current) return
    isRunning.current = true
    setPending(true)
    setError(null)
    void new Promise((resolve) => resolve(work())).catch(setError).finally(() => {
      isRunning.current = false
      setPending(false)
    })
  }
  return { run, pending, error }
}

/** A null interval stops it. */
export function useInterval(tick: () => void, intervalMs: number | null): void {
  const onTick = useEffectEvent(tick)
  useEffect(() => {
    if (intervalMs === null) return
    const timer = setInterval(onTick, intervalMs)
    return () => clearInterval(timer)
  }, [intervalMs])
}

/** The time, renewed at the given interval. Null holds it still. */
export function useNow(intervalMs: number | null): number {
  const [now, setNow] = useState(Date.now)
  useInterval(() => setNow(Date.now()), intervalMs)
  return now
}

export function useMediaQuery(query: string): boolean {
  const media = useMemo(() => matchMedia(query), [query])
  const subscribe = useCallback(
    (onChange: () => void) => {
      media.addEventListener('change', onChange)
      return () => media.removeEventListener('change', onChange)
    },
    [media],
  )
  return useSyncExternalStore(subscribe, () => media.matches)
}

/** What the agent is doing, in the window's language. A wait for the API counts down. */
export function useActivity({ doing }: Pick<Agent, 'doing'>): string {
  useNow(doing.kind === 'backing-off' && doing.at !== null ? 1000 : null)
  return say(describeActivity(doing)).trim()
}
