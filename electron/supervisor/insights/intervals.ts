export interface Interval {
  start: number
  end: number
}

/** Sorts the intervals and merges those that overlap, or lie within `bridge` of each other. */
export function union(intervals: readonly Interval[], bridge = 0): Interval[] {
  const joined: Interval[] = []
  for (const { start, end } of intervals.toSorted((a, b) => a.start - b.start)) {
    if (end <= start) continue
    const last = joined.at(-1)
    if (last && start <= last.end + bridge) last.end = Math.max(last.end, end)
    else joined.push({ start, end })
  }
  return joined
}

export function overlap(these: readonly Interval[], those: readonly Interval[]): Interval[] {
  const [left, right] = [union(these), union(those)]
  const shared: Interval[] = []
  for (let i = 0, j = 0; ;) {
    const [a, b] = [left[i], right[j]]
    if (!a || !b) return shared
    const [start, end] = [Math.max(a.start, b.start), Math.min(a.end, b.end)]
    if (start < end) shared.push({ start, end })
    if (a.end < b.end) i++
    else j++
  }
}

export function without(these: readonly Interval[], those: readonly Interval[]): Interval[] {
  const taken = union(those)
  const free = [...taken, { start: Infinity }].map(({ start }, index) => ({
    start: taken[index - 1]?.end ?? -Infinity,
    end: start,
  }))
  return overlap(these, free)
}

export function lengthOf(intervals: readonly Interval[]): number {
  return intervals.reduce((sum, { start, end }) => sum + end - start, 0)
}
