import { readdirSync, readFileSync } from 'node:fs'

const TICKS_PER_SECOND = 100

function withDescendants(pid: number): number[] {
  const children = readdirSync(`/proc/${pid}/task`).flatMap(
    (task) => readFileSync(`/proc/${pid}/task/${task}/children`, 'utf8').match(/\d+/g) ?? [],
  )
  return [pid, ...children.map(Number).flatMap(withDescendants)]
}

function total(roots: readonly number[], measure: (pid: number) => number): number {
  return roots.flatMap(withDescendants).reduce((sum, pid) => sum + measure(pid), 0)
}

function megabytesOf(pid: number, field: string): number {
  const rollup = readFileSync(`/proc/${pid}/smaps_rollup`, 'utf8')
  return (Number(new RegExp(`^${field}:\\s*(\\d+)`, 'm').exec(rollup)?.[1]) * 1024) / 1e6
}

/** PSS of these processes and all below them, which counts a shared page once. */
export function megabytes(roots: readonly number[]): number {
  return total(roots, (pid) => megabytesOf(pid, 'Pss'))
}

/** Without the agents' processes, or mapped files: Treeline's share of Node's falls as more agents run on it. */
export function ownMegabytes(roots: readonly number[], agents: readonly number[]): number {
  return total(roots, (pid) => (agents.includes(pid) ? 0 : megabytesOf(pid, 'Pss_Anon')))
}

export function processorSeconds(roots: readonly number[]): number {
  return total(roots, (pid) => {
    const fields = readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ')[1]?.split(' ') ?? []
    return (Number(fields[11]) + Number(fields[12])) / TICKS_PER_SECOND
  })
}
