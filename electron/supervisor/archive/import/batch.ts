import { createHash } from 'node:crypto'
import type { ImportProblem } from '#shared/archive'
import type { AgentId, SessionId } from '#shared/ids'
import type { ImportedEntry } from '../../store/imports'

/** What reading has come across, whether or not it gave a batch. */
export interface Tally {
  bytes: number
  problems: ImportProblem[]
}

/** What writing a row costs, however short, as a number of characters. */
const ENTRY_WEIGHT = 500

/** A measure of the work that it takes to write them. */
export function weightOf(entries: readonly ImportedEntry[]): number {
  return entries.reduce((total, { body }) => total + body.length + ENTRY_WEIGHT, 0)
}

/** The same source always gives the same ids, so no table has to pair them. */
function derivedId(...parts: string[]): string {
  const hex = createHash('sha256').update(JSON.stringify(parts)).digest('hex')
  return hex.replace(/^(.{8})(.{4}).(.{3}).(.{3})(.{12}).*/, '$1-$2-8$3-8$4-$5')
}

export function sessionIdOf(sourceId: string): SessionId {
  return derivedId(sourceId) as SessionId
}

export function agentIdOf(sourceId: string, key: string): AgentId {
  return derivedId(sourceId, key) as AgentId
}
