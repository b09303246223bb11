import { randomUUID } from 'node:crypto'
import { setImmediate } from 'node:timers/promises'
import { countsMore, type BilledPart } from '#shared/billing'
import type { AgentId, SessionId } from '#shared/ids'
import { costOf, describeModel, type ModelTable } from '#shared/models'
import { addUsage, NO_USAGE, type Tokens, type Usage } from '#shared/usage'
import { withoutNullPlan } from './spending'
import { Table, type AgentRef } from './table'

const PAGE = 500
const QUARTER_HOUR_MS = 15 * 60 * 1000

/** A cost that the runtime reported is kept, even an unknown one. Any other is worked out from the model's prices. */
export type ChargedPart = BilledPart & { costUsd?: number | null; billed?: boolean; isSum?: true }

type Billing = 'priced' | 'reported' | 'plan'

function billingOf({ costUsd, billed }: ChargedPart): Billing {
  if (billed === false) return 'plan'
  return costUsd === undefined ? 'priced' : 'reported'
}

export interface RequestRecord {
  /** The same wherever the request turns up: in a fork, in an export, or in a file that is read again. */
  key: string
  agentId: AgentId
  parts: ChargedPart[]
  startedAt: number
  endedAt: number
  /** For an imported request, the total in its session's `Provenance` that it counts toward. */
  share: 'inheritedUsage' | 'compactionUsage' | null
}

export interface ImportedRequest extends RequestRecord {
  /** The session that made it, if Treeline may have written the file. */
  madeIn?: string
}

/** One billed part of a request. Rows from before format 5 have no key. */
interface PartRow extends Omit<BilledPart, 'isFast' | 'isUsOnly'>, Omit<RequestRecord, 'key' | 'parts'> {
  id: number
  key: string | null
  isFast: number
  isUsOnly: number
  isCopy: number
  part: number
  costUsd: number | null
  billing: Billing
}

/** Bound by position, which is faster than by name, since an import runs it for every other line. */
const INSERT = `INSERT INTO requests
  (key, part, agentId, agentType, share, isCopy, startedAt, endedAt, model, costUsd, inputTokens, outputTokens,
    cacheReadTokens, cacheWriteTokens, cacheWrite1hTokens, webSearches, isFast, isUsOnly, billing)
  VALUES (?, ?, ?, (SELECT type FROM agents WHERE id = ?), ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`

const TOKEN_SUMS = `sum(inputTokens) inputTokens, sum(outputTokens) outputTokens,
  sum(cacheReadTokens) cacheReadTokens, sum(cacheWriteTokens) cacheWriteTokens`
/** A cost that is not Treeline's to work out stays unknown. */
const PRICEABLE = "billing = 'priced'"
const USAGE_SUMS = `${TOKEN_SUMS}, iif(count(costUsd) = count(*), sum(costUsd), NULL) costUsd,
  sum(coalesce(costUsd, 0)) FILTER (WHERE billing = 'plan') notBilledUsd`
const IN_SESSION = 'agentId IN (SELECT id FROM agents WHERE sessionId = @sessionId)'

function partOf(row: PartRow): BilledPart {
  const { model, inputTokens, outputTokens, cacheReadTokens, cacheWriteTokens } = row
  return {
    ...{ model, inputTokens, outputTokens, cacheReadTokens, cacheWriteTokens },
    cacheWrite1hTokens: row.cacheWrite1hTokens,
    webSearches: row.webSearches,
    isFast: row.isFast === 1,
    isUsOnly: row.isUsOnly === 1,
  }
}

/** As it was charged, given its place among its request's parts. */
function chargedPartOf(row: PartRow, index: number): ChargedPart {
  const { costUsd, billing, part } = row
  return {
    ...partOf(row),
    ...(billing !== 'priced' && { costUsd, billed: billing !== 'plan' }),
    ...(part > index && { isSum: true }),
  }
}

function hasSameTokens(row: PartRow, { parts: [answer] }: RequestRecord): boolean {
  const fields = ['model', 'inputTokens', 'outputTokens', 'cacheReadTokens', 'cacheWriteTokens'] as const
  return fields.every((field) => row[field] === answer?.[field])
}

/**
 * Every request, and the totals that follow from them. A session's own `usage` covers all of its requests, but
 * `spend` has each once: a request that is counted in another session is marked as a copy.
 */
export class RequestTable extends Table {
  /** Records a request that Treeline made, adds it to the agent's total, and returns its priced parts. */
  charge(
    agent: AgentRef,
    parts: ChargedPart[],
    startedAt: number,
    models: ModelTable,
  ): (BilledPart & Usage)[] {
    const { id: agentId, sessionId } = agent
    const endedAt = Date.now()
    const key = `${sessionId}:${randomUUID()}`
    const priced = this.#insert({ key, agentId, parts, startedAt, endedAt, share: null }, false, models)
    this.db.update('agents', agentId, { usage: this.#usageWith(agentId, priced), updatedAt: endedAt })
    this.announce({ sessionId, agentId })
    return priced
  }

  /** Records imported requests. One that is stored already is replaced only if it now counts more tokens. */
  import(sessionId: SessionId, requests: readonly ImportedRequest[], models: ModelTable): void {
    /** The agents that lost rows. Only these are recounted, since recounting all would slow a long import. */
    const agentIds = new Set<AgentId>()
    const added = new Map<AgentId, Usage>()
    /** For each session, the time from which its rows in `spend` are out of date. */
    const stale = new Map<SessionId, number>()
    const markStale = (id: SessionId, since: number): void => {
      stale.set(id, Math.min(since, stale.get(id) ?? Infinity))
    }
    // Files are always read from the top, so these requests replace the ones that have no key.
    for (const id of new Set(requests.map(({ agentId }) => agentId))) {
      const sql = 'DELETE FROM requests WHERE agentId = ? AND key IS NULL RETURNING 1'
      if (!this.db.exists(sql, id)) continue
      agentIds.add(id)
      markStale(sessionId, 0)
    }
    const known = this.#withKeys(requests.map(({ key }) => key))
    const unkeyed = this.#withoutKeys(requests.map(({ startedAt }) => startedAt))
    const spentHere = new Set(
      [...new Set(requests.map(({ madeIn }) => madeIn))].filter((id) => this.#wasSpentHere(id)),
    )
    for (const request of requests) {
      const rows = known.get(request.key) ?? []
      const stored = rows.filter((row) => row.sessionId === sessionId)
      const sameUnkeyed = unkeyed.get(request.startedAt)?.filter((row) => hasSameTokens(row, request)) ?? []
      const counted = [...rows, ...sameUnkeyed].find((row) => row.sessionId !== sessionId && !row.isCopy)
      if (stored[0]) {
        if (!countsMore(request.parts, stored.map(partOf))) continue
        for (const { id } of stored) this.db.run('DELETE FROM requests WHERE id = ?', id)
        agentIds.add(stored[0].agentId)
        markStale(sessionId, stored[0].endedAt)
      }
      // A fork that was imported first hands the request over to the session that made it.
      const takesOver = counted?.share === 'inheritedUsage' && request.share !== 'inheritedUsage'
      if (takesOver) {
        this.db.run('UPDATE requests SET isCopy = 1 WHERE key = ? OR id = ?', request.key, counted.id)
        markStale(counted.sessionId, counted.endedAt)
      }
      const priced = this.#insert(request, counted ? !takesOver : spentHere.has(request.madeIn), models)
      if (request.share === 'compactionUsage') continue
      added.set(request.agentId, priced.reduce(addUsage, added.get(request.agentId) ?? NO_USAGE))
    }
    for (const [id, usage] of added) this.db.update('agents', id, { usage: this.#usageWith(id, [usage]) })
    for (const [id, since] of stale) this.#recountSpend(id, { since })
    if (agentIds.size > 0 || requests.some(({ share }) => share)) this.#recountUsage(sessionId, agentIds)
    this.announce({ sessionId })
  }

  /** Prices the unpriced requests whose model now has a price. Returns whether there were any. */
  reprice(models: ModelTable): boolean {
    const priced = this.db
      .all<{ model: string }>(
        `SELECT model FROM spend WHERE NOT isPriced AND ${PRICEABLE}
        UNION SELECT model FROM requests WHERE costUsd IS NULL AND ${PRICEABLE}`,
      )
      .filter(({ model }) => describeModel(model, models).price)
    this.db.transaction(() => {
      for (const { model } of priced) {
        this.#repriceRequests(model, models)
        this.#repriceDeleted(model, models)
      }
    })
    return priced.length > 0
  }

  /** The agents for which any usage has been recorded. */
  chargedIn(sessionId: SessionId): Set<AgentId> {
    const sql =
      'SELECT id FROM agents WHERE sessionId = ? AND EXISTS (SELECT 1 FROM requests WHERE agentId = agents.id)'
    return new Set(this.db.column(sql, sessionId))
  }

  /** Whether the session's last request was billed or, before its first, the last one on its runtime. */
  wasBilled(sessionId: SessionId): boolean | undefined {
    const sql = `SELECT billing FROM sessions JOIN requests ON agentId = leadId
      WHERE runtime = (SELECT runtime FROM sessions WHERE id = @sessionId)
      ORDER BY sessions.id = @sessionId DESC, requests.id DESC LIMIT 1`
    const billing = this.db.value<Billing>(sql, { sessionId })
    return billing && billing !== 'plan'
  }

  lastId(): number {
    return this.db.value('SELECT max(id) FROM requests') ?? 0
  }

  /** Oldest first, up to the row `last`. It yields to the event loop between pages. */
  async ofAgent({ id, sessionId }: AgentRef, last: number): Promise<RequestRecord[]> {
    const sql = `SELECT * FROM requests WHERE agentId = ? AND id > ? AND id <= ? ORDER BY id LIMIT ${PAGE}`
    const requests = new Map<string, RequestRecord>()
    for (let after = 0; after < last;) {
      const rows = this.db.all<PartRow>(sql, id, after, last)
      for (const row of rows) {
        const { agentId, startedAt, endedAt, share } = row
        const key = row.key ?? `${sessionId}:${row.id}`
        const parts = requests.get(key)?.parts ?? []
        parts.push(chargedPartOf(row, parts.length))
        requests.set(key, { key, agentId, parts, startedAt, endedAt, share })
      }
      after = rows[PAGE - 1]?.id ?? last
      await setImmediate()
    }
    return [...requests.values()]
  }

  #insert(request: RequestRecord, isCopy: boolean, models: ModelTable): (BilledPart & Usage)[] {
    const { key, agentId, share, startedAt, endedAt } = request
    return request.parts.map((part, index) => {
      const costUsd =
        part.costUsd === undefined ? costOf(part, describeModel(part.model, models)) : part.costUsd
      const billing = billingOf(part)
      // Only a part numbered 0 counts as a request.
      const number = part.isSum ? index + 1 : index
      this.db.run(
        INSERT,
        ...[key, number, agentId, agentId, share, isCopy, startedAt, endedAt, part.model, costUsd],
        ...[part.inputTokens, part.outputTokens, part.cacheReadTokens, part.cacheWriteTokens],
        ...[part.cacheWrite1hTokens, part.webSearches, part.isFast, part.isUsOnly, billing],
      )
      return { ...part, costUsd, ...(billing === 'plan' && { notBilledUsd: costUsd ?? 0 }) }
    })
  }

  /** The agent's total plus `more`, as the JSON for its column. */
  #usageWith(agentId: AgentId, more: readonly Usage[]): string {
    const usage = this.db.json<Usage>('SELECT usage FROM agents WHERE id = ?', agentId)
    return JSON.stringify(more.reduce(addUsage, usage ?? NO_USAGE))
  }

  #withKeys(keys: string[]): Map<string | null, (PartRow & { sessionId: SessionId })[]> {
    const rows = this.db.all<PartRow & { sessionId: SessionId }>(
      `SELECT requests.*, sessionId FROM requests JOIN agents ON agents.id = agentId
      WHERE requests.key IN (SELECT value FROM json_each(?))`,
      JSON.stringify(keys),
    )
    return Map.groupBy(rows, ({ key }) => key)
  }

  /**
   * Grouped by start time. Format 4 did not record which requests a fork inherited, so all of a fork's count as
   * such.
   */
  #withoutKeys(starts: number[]): Map<number, (PartRow & { sessionId: SessionId })[]> {
    const rows = this.db.all<PartRow & { sessionId: SessionId; isFork: number }>(
      `SELECT requests.*, sessionId, imported ->> 'forkedFrom' IS NOT NULL isFork
      FROM requests INDEXED BY requestsByStart JOIN agents ON agents.id = agentId JOIN filings USING (sessionId)
      WHERE requests.key IS NULL AND startedAt IN (SELECT value FROM json_each(?))`,
      JSON.stringify(starts),
    )
    for (const row of rows) if (row.isFork) row.share = 'inheritedUsage'
    return Map.groupBy(rows, ({ startedAt }) => startedAt)
  }

  /** `spend` remembers a session of Treeline's own even after it is deleted. */
  #wasSpentHere(sessionId: string | undefined): boolean {
    return this.db.exists('SELECT 1 FROM spend WHERE sessionId = ? LIMIT 1', sessionId ?? null)
  }

  #repriceRequests(model: string, models: ModelTable): void {
    const rows = this.db.all<PartRow & { sessionId: SessionId }>(
      `SELECT requests.*, sessionId FROM requests JOIN agents ON agents.id = agentId
      WHERE requests.model = ? AND costUsd IS NULL AND ${PRICEABLE}`,
      model,
    )
    const described = describeModel(model, models)
    for (const [sessionId, own] of Map.groupBy(rows, (row) => row.sessionId)) {
      const agentIds = new Set<AgentId>()
      for (const row of own) {
        const costUsd = costOf(partOf(row), described)
        if (costUsd === null) continue
        this.db.run('UPDATE requests SET costUsd = ? WHERE id = ?', costUsd, row.id)
        agentIds.add(row.agentId)
      }
      if (agentIds.size === 0) continue
      this.#recountSpend(sessionId, { model })
      this.#recountUsage(sessionId, agentIds)
    }
  }

  /** Only totals are left of a deleted session, so each of its requests is priced as their average. */
  #repriceDeleted(model: string, models: ModelTable): void {
    const rows = this.db.all<Tokens & { requests: number }>(
      `DELETE FROM spend WHERE model = ? AND NOT isPriced AND ${PRICEABLE}
        AND sessionId NOT IN (SELECT id FROM sessions) RETURNING *`,
      model,
    )
    for (const row of rows) {
      const described = describeModel(model, models)
      const long = described.longPrompt
      const longPrompt = long && { ...long, above: long.above * Math.max(1, row.requests) }
      this.db.run(
        `INSERT INTO spend VALUES (@at, @sessionId, @model, @agentType, TRUE, @billing, @source, @project, @requests,
          @inputTokens, @outputTokens, @cacheReadTokens, @cacheWriteTokens, @knownCostUsd)
        ON CONFLICT DO UPDATE SET requests = requests + @requests, knownCostUsd = knownCostUsd + @knownCostUsd,
          inputTokens = inputTokens + @inputTokens, outputTokens = outputTokens + @outputTokens,
          cacheReadTokens = cacheReadTokens + @cacheReadTokens,
          cacheWriteTokens = cacheWriteTokens + @cacheWriteTokens`,
        { ...row, knownCostUsd: costOf(row, { ...described, longPrompt }) },
      )
    }
  }

  /** A trigger adds new requests to `spend`. After any other change, the rows are made afresh. */
  #recountSpend(sessionId: SessionId, { since = 0, model }: { since?: number; model?: string }): void {
    const params = { sessionId, since: since - (since % QUARTER_HOUR_MS), model: model ?? null }
    const condition = 'sessionId = @sessionId AND at >= @since AND model = coalesce(@model, model)'
    this.db.run(`DELETE FROM spend WHERE ${condition}`, params)
    this.db.run(
      `INSERT INTO spend
      SELECT at, sessionId, model, agentType, isPriced, billing, source, project, sum(requests), ${TOKEN_SUMS},
        sum(knownCostUsd)
      FROM requestSpend WHERE ${condition} GROUP BY at, model, agentType, isPriced, billing`,
      params,
    )
  }

  #recountUsage(sessionId: SessionId, agentIds: ReadonlySet<AgentId>): void {
    for (const agentId of agentIds) {
      const [usage = NO_USAGE] = this.db.all<Usage>(
        `SELECT ${USAGE_SUMS} FROM requests WHERE agentId = ? AND share IS NOT 'compactionUsage' GROUP BY agentId`,
        agentId,
      )
      this.db.update('agents', agentId, { usage: JSON.stringify(withoutNullPlan(usage)) })
    }
    const shares = this.db.all<Usage & { share: string }>(
      `SELECT share, ${USAGE_SUMS} FROM requests WHERE ${IN_SESSION} AND share IS NOT NULL GROUP BY share`,
      { sessionId },
    )
    for (const { share, ...usage } of shares) {
      const sql = 'UPDATE filings SET imported = json_set(imported, ?, json(?)) WHERE sessionId = ?'
      this.db.run(sql, `$.${share}`, JSON.stringify(withoutNullPlan(usage)), sessionId)
    }
    this.announce({ sessionId })
  }
}
