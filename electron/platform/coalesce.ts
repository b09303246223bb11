/**
 * Lets callers with equal arguments share a read. None gets one that began before it asked, since that could miss
 * a change that it must see: those who come during a read all share the next.
 */
export function coalesce<Args extends unknown[], Result>(
  read: (...args: Args) => Promise<Result>,
): (...args: Args) => Promise<Result> {
  const reads = new Map<string, { current: Promise<Result>; next?: Promise<Result> }>()

  function begin(key: string, args: Args): Promise<Result> {
    const entry: { current: Promise<Result>; next?: Promise<Result> } = {
      current: read(...args).finally(() => {
        if (!entry.next) reads.delete(key)
      }),
    }
    reads.set(key, entry)
    return entry.current
  }

  return (...args) => {
    const key = JSON.stringify(args)
    const entry = reads.get(key)
    if (!entry) return begin(key, args)
    entry.next ??= Promise.allSettled([entry.current]).then(() => begin(key, args))
    return entry.next
  }
}
