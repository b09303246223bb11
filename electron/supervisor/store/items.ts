import { randomUUID } from 'node:crypto'
import type { AgentId, ItemId, SessionId } from '#shared/ids'
import { KINDS, type Item, type ItemOf, type ItemStatus, type ItemType } from '#shared/inbox'
import { coded, word } from '#shared/language/coded'
import { codec, Table, type Row, type AgentRef } from './table'

/** What the opener of an item must say, by its type. */
export type NewItem = {
  [T in ItemType]: Pick<ItemOf<T>, 'type' | 'input' | 'why'> &
    (ItemOf<T>['callId'] extends ''
      ? unknown
      : Pick<ItemOf<T>, 'callId' | 'tool'> & Partial<Pick<ItemOf<T>, 'diff' | 'grants' | 'sandbox'>>) &
    (T extends 'denial' ? Pick<ItemOf<T>, 'cause'> : unknown)
}[ItemType]

type Json = 'input' | 'why' | 'grants'
const { encode, decode } = codec<Item, Json>(['input', 'why', 'grants'])

/** The columns that follow from an item's type and reason. */
function derived({ type, why }: Pick<Item, 'type' | 'why'>): Pick<Item, 'kind' | 'reason'> {
  return { kind: KINDS[type], reason: word(why) }
}

export class ItemTable extends Table {
  open<New extends NewItem>(agent: AgentRef, fields: New): ItemOf<New['type']> {
    const given = Object.entries<unknown>(fields).filter(([, value]) => value !== undefined)
    const item = {
      id: randomUUID(),
      status: 'open',
      sessionId: agent.sessionId,
      agentId: agent.id,
      callId: '',
      tool: '',
      cause: null,
      diff: null,
      grants: [] as string[],
      sandbox: null,
      reply: null,
      createdAt: Date.now(),
      resolvedAt: null,
      ...Object.fromEntries(given),
      ...derived(fields),
    } as ItemOf<New['type']>
    this.db.insert('items', encode(item))
    this.announce({ sessionId: item.sessionId, agentId: item.agentId, itemId: item.id, isNewItem: true })
    return { ...item, machine: null }
  }

  resolve(item: Item, status: Exclude<ItemStatus, 'open'>, reply: string | null = null): void {
    this.#update(item, { status, reply, resolvedAt: Date.now() })
  }

  /** A prompt that the user refuses is a denial from then on. */
  refuse(prompt: ItemOf<'permission'>, reply: string | null): void {
    const denial = { type: 'denial', cause: 'user', why: coded('verdict.user') } as const
    this.#update(prompt, { ...denial, ...derived(denial), status: 'refused', reply, resolvedAt: Date.now() })
  }

  /** For a prompt that came before its call had been read. */
  attach(item: Item, callId: string): void {
    this.#update(item, { callId })
  }

  place(item: Item, sandbox: Item['sandbox']): void {
    this.#update(item, { sandbox })
  }

  reopen(item: Item): void {
    this.#update(item, { status: 'open', resolvedAt: null })
  }

  get(id: ItemId): Item {
    const item = this.find(id)
    if (!item) throw new Error(`There is no item ${id}.`)
    return item
  }

  find(id: ItemId): Item | undefined {
    return this.#select('id = ?', id)[0]
  }

  /** The open items of sessions that are not archived. */
  allOpen(): Item[] {
    return this.#select(
      "status = 'open' AND NOT (SELECT archived FROM filings WHERE sessionId = items.sessionId)",
    )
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

  #update({ id, sessionId, agentId }: Item, fields: Partial<Pick<Item, keyof Item>>): void {
    this.db.update('items', id, encode(fields as Partial<Item>))
    this.announce({ sessionId, agentId, itemId: id })
  }

  #select(condition: string, ...params: unknown[]): Item[] {
    return this.db
      .all<Row<Item, Json>>(`SELECT *, NULL machine FROM items WHERE ${condition} ORDER BY rowid`, ...params)
      .map(decode)
  }
}
