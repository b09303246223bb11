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
  /** Present, if only empty, when the agent's transcript or mail changed. */
  entries?: Entry[]
}

/** The queries of one table. Each write announces itself, and is heard once it has committed. */
export abstract class Table {
  protected readonly db: Database
  protected readonly announce: (change: StoreChange) => void

  constructor(db: Database, announce: (change: StoreChange) => void) {
    this.db = db
    this.announce = announce
  }
}
