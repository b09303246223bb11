// A day is a date on the local calendar, written YYYY-MM-DD.

const DAY_MS = 24 * 60 * 60 * 1000

export function dayOf(time: number): string {
  const date = new Date(time)
  return [date.getFullYear(), date.getMonth() + 1, date.getDate()]
    .map((part) => String(part).padStart(2, '0'))
    .join('-')
}

/** Its local midnight. Without a time, a date would be read as UTC. */
export function startOf(day: string): number {
  return Date.parse(`${day}T00:00`)
}

// These two count in UTC, where no change of the clocks makes a day longer or shorter.

export function addDays(day: string, count: number): string {
  return new Date(Date.parse(day) + count * DAY_MS).toISOString().replace(/T.*/, '')
}

/** Both ends included. */
export function countDays(since: string, until: string): number {
  return (Date.parse(until) - Date.parse(since)) / DAY_MS + 1
}
