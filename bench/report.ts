export interface Target {
  text: string
  isMet: boolean
}

export async function time(work: () => Promise<unknown>): Promise<number> {
  const start = performance.now()
  await work()
  return performance.now() - start
}

/** Measures `count` times, one after another. */
export async function repeat(count: number, measure: () => Promise<number>): Promise<number[]> {
  const values: number[] = []
  while (values.length < count) values.push(await measure())
  return values
}

export function percentile(values: readonly number[], share: number): number {
  return values.toSorted((a, b) => a - b)[Math.ceil(share * values.length) - 1] ?? NaN
}

export function show(name: string, figure: string, target?: Target): void {
  const verdict = target ? `  (target ${target.text}: ${target.isMet ? 'met' : 'MISSED'})` : ''
  console.log(`${name.padEnd(36)}${figure}${verdict}`)
}

export function showTimes(name: string, times: number[], targetMs?: number): void {
  const at = (share: number): number => percentile(times, share)
  const figure = `p50 ${at(0.5).toFixed(1)} ms, p95 ${at(0.95).toFixed(1)} ms, max ${at(1).toFixed(1)} ms`
  show(name, figure, targetMs ? { text: `p95 < ${targetMs} ms`, isMet: at(0.95) < targetMs } : undefined)
}
