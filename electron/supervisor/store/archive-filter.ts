import type { ArchiveFilter } from '#shared/archive'

// SQL about a row of `filings`.

export const LAST_ACTIVE = '(SELECT max(updatedAt) FROM agents WHERE sessionId = filings.sessionId)'

const anyAgent = (condition: string): string =>
  `EXISTS (SELECT 1 FROM agents WHERE sessionId = filings.sessionId AND ${condition})`
const anyDenial = (condition: string): string =>
  `EXISTS (SELECT 1 FROM items WHERE sessionId = filings.sessionId AND kind = 'denial' AND ${condition})`

export const STATE = `CASE
  WHEN ${anyAgent("phase IN ('active', 'waiting')")} THEN 'running'
  WHEN ${anyDenial("status = 'open'")} THEN 'denied'
  ELSE (SELECT phase FROM agents WHERE sessionId = filings.sessionId AND kind = 'lead')
END`

export const SOURCE = "iif(imported = 'null', 'treeline', 'claude-code')"

const CONDITIONS: Record<keyof ArchiveFilter, string> = {
  project: 'project = ?',
  from: `${LAST_ACTIVE} >= ?`,
  to: '(SELECT createdAt FROM sessions WHERE id = filings.sessionId) <= ?',
  state: `${STATE} = ?`,
  agentType: anyAgent('type = ?'),
  model: anyAgent('model = ?'),
  source: `${SOURCE} = ?`,
  hadDenials: `${anyDenial('TRUE')} = ?`,
  archived: 'archived = ?',
}

/** A condition and its parameters. Without any parameter, it lets every session pass. */
export function conditionOf(filter: ArchiveFilter): { sql: string; params: unknown[] } {
  const keys = (Object.keys(CONDITIONS) as (keyof ArchiveFilter)[]).filter((key) => filter[key] !== undefined)
  return {
    sql: keys.map((key) => CONDITIONS[key]).join(' AND ') || 'TRUE',
    params: keys
      .map((key) => filter[key])
      .map((value) => (typeof value === 'boolean' ? Number(value) : value)),
  }
}
