import { randomUUID } from 'node:crypto'
import type { AgentId, ItemId, SessionId } from '#shared/ids'
import type { Item, ItemStatus } from '#shared/inbox'
import { codec, type Row } from './rows'
import { Table, type AgentRef } from './table'

export type NewItem = Pick<Item, 'kind' | 'callId' | 'tool' | 'input' | 'reason'> &
  Partial<Pick<Item, 'cause' | 'diff' | 'grants'>>

type Json = 'input' | 'grants'
const { encode, decode } = codec<Item, Json>(['input', 'grants'])

export class ItemTable extends Table {
  open(agent: AgentRef, { kind, callId, tool, input, reason, cause, diff, grants }: NewItem): Item {
    const item: Item = {
      id: randomUUID() as ItemId,
      kind,
      status: 'open',
      sessionId: agent.sessionId,
      agentId: agent.id,
      callId,
      tool,
      input,
      reason,
      cause: cause ?? null,
      diff: diff ?? null,
      grants: grants ?? [],
      reply: null,
      createdAt: Date.now(),
      resolvedAt: null,
    }
    this.db.insert('items', encode(item))
    this.announce({ sessionId: item.sessionId, agentId: item.agentId, itemId: item.id })
    return item
  }

  resolve(item: Item, status: Exclude<ItemStatus, 'open'>, fields: Partial<Item> = {}): void {
    this.db.update('items', item.id, encode({ ...fields, status, resolvedAt: Date.now() }))
    this.announce({ sessionId: item.sessionId, agentId: item.agentId, itemId: item.id })
  }

  reopen(item: Item): void {
    this.db.update('items', item.id, { status: 'open', resolvedAt: null })
    this.announce({ sessionId: item.sessionId, agentId: item.agentId, itemId: item.id })
  }

  get(id: ItemId): Item {
    const [item] = this.#select('id = ?', id)
    if (!item) throw new Error(`There is no item ${id}.`)
    return item
  }

  /** Those of the live view. */
  allOpen(): Item[] {
    return this.#select("status = 'open' AND sessionId IN (SELECT sessionId FROM filings WHERE archived = 0)")
  }

  openInSession(id: SessionId): Item[] {
    return this.#select("status = 'open' AND sessionId = ?", id)
  }

  ofAgent(id: AgentId): Item[] {
    return this.#select('agentId = ?', id)
  }

  denialCounts(id: SessionId): Map<AgentId, number> {
    const rows = this.db.all<{ agentId: AgentId; count: number }>(
      "SELECT agentId, count(*) count FROM items WHERE sessionId = ? AND kind = 'denial' GROUP BY agentId",
      id,
    )
    return new Map(rows.map(({ agentId, count }) => [agentId, count]))
  }

  #select(condition: string, ...params: unknown[]): Item[] {
    return this.db
      .all<Row<Item, Json>>(`SELECT * FROM items WHERE ${condition} ORDER BY rowid`, ...params)
      .map(decode)
  }
}
