import type { SessionId } from '#shared/ids'
import type { Limit } from '#shared/inbox'
import type { UsageSource } from '#shared/insights'
import type { Cost, Plan, Totals, PlanLimit } from '#shared/usage'
import { Table } from './table'

interface Keys {
  /** The start of a quarter hour. */
  at: number
  project: string
  model: string
  agentType: string
  sessionId: SessionId
}

export interface Spent<Key> extends Totals {
  key: Key
  source: UsageSource
}

/** Times are midnights. */
export interface Scope {
  from: number
  before?: number
  source?: UsageSource
}

/** An outside agent that gives no cost may well be on a plan, so no guess at one counts against a budget. */
const BUDGETED = "(isPriced OR billing = 'priced')"

/** What all of Treeline's own sessions spent since a time, in the shape of `spend`. */
const OWN_SINCE = "(SELECT *, 'treeline' source FROM ownSpend WHERE at >= @from AND rowCount > 0)"

const DROP_RAISES: Record<Limit, string> = {
  session: "UPDATE sessions SET budgetUsd = NULL WHERE budgetUsd AND options ->> 'maxBudgetUsd' IS NULL",
  day: 'UPDATE spendingState SET raisedDay = NULL, raisedDailyUsd = NULL',
  agents: 'UPDATE sessions SET agentLimit = NULL WHERE agentLimit',
}

/** SQL has no absent value. */
export function withoutNullPlan<Row extends Cost>({ notBilledUsd, ...rest }: Row): Row {
  return { ...rest, ...(typeof notBilledUsd === 'number' && { notBilledUsd }) } as Row
}

/** What was spent, whether the user has paused spending, and the limits that they raised. */
export class SpendingTable extends Table {
  /** A key has a row for each source, for requests with and without a price, and for those on a plan. */
  totals<By extends keyof Keys>(by: By, { from, before = Infinity, source }: Scope): Spent<Keys[By]>[] {
    const rows = 'spend WHERE at >= @from AND at < @before AND source = coalesce(@source, source)'
    return this.#totals(by, rows, { from, before, source: source ?? null })
  }

  /** Whether the period has no more than this many rows. */
  isWithin({ from, before = Infinity }: Scope, rows: number): boolean {
    return !this.db.exists(
      'SELECT 1 FROM spend WHERE at >= ? AND at < ? LIMIT 1 OFFSET ?',
      from,
      before,
      rows,
    )
  }

  /** What the session's budget is held against, by model. */
  ofSession(sessionId: SessionId): Spent<string>[] {
    return this.#totals('model', `spend WHERE sessionId = @sessionId AND ${BUDGETED}`, { sessionId })
  }

  /** The same for the daily budget. Imported sessions were paid for elsewhere. */
  since(from: number): Spent<string>[] {
    return this.#totals('model', `${OWN_SINCE} WHERE ${BUDGETED}`, { from })
  }

  /** Whether any cost since then is left out of the budgets because it is unknown. */
  hasUnknownCost(from: number): boolean {
    return this.db.exists(`SELECT 1 FROM ${OWN_SINCE} WHERE NOT isPriced AND billing = 'reported'`, { from })
  }

  plans(): Plan[] {
    const rows = this.db.all<{ runtime: string; limits: string }>('SELECT * FROM plans ORDER BY runtime')
    return rows.map(({ runtime, limits }) => ({ runtime, limits: JSON.parse(limits) as PlanLimit[] }))
  }

  setPlan({ runtime, limits }: Plan): void {
    this.db.run('REPLACE INTO plans VALUES (?, ?)', runtime, JSON.stringify(limits))
  }

  get isPaused(): boolean {
    return this.db.exists('SELECT 1 FROM spendingState WHERE paused')
  }

  setPaused(paused: boolean): void {
    this.db.run('UPDATE spendingState SET paused = ?', paused)
  }

  raisedBudget(day: number): number | undefined {
    return this.db.value('SELECT raisedDailyUsd FROM spendingState WHERE raisedDay = ?', day)
  }

  raiseBudget(day: number, usd: number): void {
    this.db.run('UPDATE spendingState SET raisedDay = ?, raisedDailyUsd = ?', day, usd)
  }

  /** Forgets what the user allowed beyond a setting. A session with a budget of its own keeps that. */
  dropRaises(limit: Limit): void {
    this.db.run(DROP_RAISES[limit])
  }

  /** The limits that were in the settings when the current raises and budget items were made. */
  get appliedLimits(): Record<Limit, number> | undefined {
    return this.db.json('SELECT limits FROM spendingState')
  }

  setAppliedLimits(limits: Record<Limit, number>): void {
    this.db.run('UPDATE spendingState SET limits = ?', JSON.stringify(limits))
  }

  #totals<Key>(by: keyof Keys, rows: string, params: object): Spent<Key>[] {
    const sql = `SELECT ${by} key, source, sum(requests) requests,
        sum(inputTokens) inputTokens, sum(outputTokens) outputTokens,
        sum(cacheReadTokens) cacheReadTokens, sum(cacheWriteTokens) cacheWriteTokens,
        sum(knownCostUsd) knownCostUsd, iif(isPriced, sum(knownCostUsd), NULL) costUsd,
        sum(knownCostUsd) FILTER (WHERE billing = 'plan') notBilledUsd
      FROM ${rows} GROUP BY 1, source, isPriced, billing = 'plan'`
    return this.db.all<Spent<Key>>(sql, params).map(withoutNullPlan)
  }
}
