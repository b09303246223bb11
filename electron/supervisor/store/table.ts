import type { AgentId, ItemId, SessionId } from '#shared/ids'
import type { Entry } from '#shared/transcript'
import type { Database } from './database'

export interface AgentRef {
  id: AgentId
  sessionId: SessionId
}

/** What a commit changed. Without `agentId`, it may concern any agent of the session. */
export interface StoreChange {
  sessionId: SessionId
  agentId?: AgentId
  itemId?: ItemId
  /** That item has just been opened. */
  isNewItem?: true
  /** Present, if only empty, when the agent's transcript or mail changed. */
  entries?: Entry[]
}

/** The queries of one table. Each write calls `announce`, and listeners hear of it after the commit. */
export abstract class Table {
  protected readonly db: Database
  protected readonly announce: (change: StoreChange) => void

  constructor(db: Database, announce: (change: StoreChange) => void) {
    this.db = db
    this.announce = announce
  }
}

/** A record as SQLite holds it: the fields in `Json` are JSON text. */
export type Row<T, Json extends keyof T> = Omit<T, Json> & Record<Json, string>

interface Codec<T, Json extends keyof T> {
  encode: (record: Partial<T>) => Record<string, unknown>
  decode: (row: Row<T, Json>) => T
}

/** Converts between records and rows, given the fields that are stored as JSON. */
export function codec<T, Json extends keyof T & string>(fields: readonly Json[]): Codec<T, Json> {
  const convert = (source: object, each: (value: unknown) => unknown): Record<string, unknown> => {
    const converted: Record<string, unknown> = { ...source }
    for (const field of fields) if (field in converted) converted[field] = each(converted[field])
    return converted
  }
  return {
    encode: (record) => convert(record, JSON.stringify),
    decode: (row) => convert(row, (text) => JSON.parse(String(text))) as T,
  }
}
