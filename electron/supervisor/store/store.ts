import { EventEmitter } from 'node:events'
import type { AgentId } from '#shared/ids'
import { isOfType, type ItemOf } from '#shared/inbox'
import { AccountTable } from './accounts'
import { AgentTable } from './agents'
import { CheckpointTable } from './checkpoints'
import { CommandTable } from './commands'
import { ConflictTable } from './conflicts'
import type { Database } from './database'
import { ErasureTable } from './erasure'
import { ArchiveMetadataTable } from './archive-metadata'
import { ImportTable } from './imports'
import { InsightTable } from './insights'
import { ItemTable } from './items'
import { LiveViewTable } from './live-view'
import { MachineTable } from './machines'
import { MailTable } from './mail'
import { MergeTable } from './merges'
import { PullTable } from './pulls'
import { RequestTable } from './requests'
import { SearchTable } from './search'
import type { Secrets } from './secrets'
import { SessionTable } from './sessions'
import { SpendingTable } from './spending'
import type { StoreChange } from './table'
import { TeamTable } from './teams'
import { TranscriptTable } from './transcripts'
import { TrustTable } from './trust'
import { WorktreeTable } from './worktrees'

/** Everything durable. It emits `change` for each write, after the commit and never before. */
export class Store extends EventEmitter<{ change: [StoreChange] }> {
  readonly secrets: Secrets
  readonly sessions: SessionTable
  readonly agents: AgentTable
  readonly transcripts: TranscriptTable
  readonly items: ItemTable
  readonly mail: MailTable
  readonly teams: TeamTable
  readonly pulls: PullTable
  readonly requests: RequestTable
  readonly spending: SpendingTable
  readonly commands: CommandTable
  readonly conflicts: ConflictTable
  readonly accounts: AccountTable
  readonly trust: TrustTable
  readonly archive: ArchiveMetadataTable
  readonly liveView: LiveViewTable
  readonly erasures: ErasureTable
  readonly search: SearchTable
  readonly imports: ImportTable
  readonly insights: InsightTable
  readonly worktrees: WorktreeTable
  readonly merges: MergeTable
  readonly checkpoints: CheckpointTable
  readonly machines: MachineTable
  readonly #db: Database

  constructor(db: Database) {
    super()
    this.setMaxListeners(0)
    this.#db = db
    this.secrets = db.secrets
    const announce = (change: StoreChange): void => db.afterCommit(() => this.emit('change', change))
    this.sessions = new SessionTable(db, announce)
    this.agents = new AgentTable(db, announce)
    this.transcripts = new TranscriptTable(db, (change) => {
      const { agentId: id, sessionId, entries = [] } = change
      if (id) this.teams.followReplies({ id, sessionId }, entries)
      announce(change)
    })
    this.items = new ItemTable(db, announce)
    this.mail = new MailTable(db, announce)
    this.teams = new TeamTable(db, announce)
    this.pulls = new PullTable(db, announce)
    this.requests = new RequestTable(db, announce)
    this.spending = new SpendingTable(db, announce)
    this.commands = new CommandTable(db, announce)
    this.conflicts = new ConflictTable(db, announce)
    this.accounts = new AccountTable(db, announce)
    this.trust = new TrustTable(db, announce)
    this.archive = new ArchiveMetadataTable(db, announce)
    this.liveView = new LiveViewTable(db, announce)
    this.erasures = new ErasureTable(db, announce)
    this.search = new SearchTable(db, announce)
    this.imports = new ImportTable(db, announce)
    this.insights = new InsightTable(db, announce)
    this.worktrees = new WorktreeTable(db, announce)
    this.merges = new MergeTable(db, announce)
    this.checkpoints = new CheckpointTable(db, announce)
    this.machines = new MachineTable(db, announce)
  }

  transaction<T>(work: () => T): T {
    return this.#db.transaction(work)
  }

  grouped<T>(work: () => T): Promise<T> {
    return this.#db.grouped(work)
  }

  afterCommit(effect: () => void): void {
    this.#db.afterCommit(effect)
  }

  /** The denials of the agent and its descendants, resolved ones too. */
  denialsBelow(id: AgentId): ItemOf<'denial'>[] {
    const items = this.agents.subtree(id).flatMap((agent) => this.items.ofAgent(agent.id))
    return items.filter(isOfType('denial'))
  }

  /** Whether it is the whole id of a session, an agent or an item. */
  hasId(id: string): boolean {
    return ['sessions', 'agents', 'items'].some((table) =>
      this.#db.exists(`SELECT 1 FROM ${table} WHERE id = ?`, id),
    )
  }

  /** The first few ids in a table that start with `prefix`. */
  idsStartingWith(table: 'sessions' | 'agents' | 'items', prefix: string): string[] {
    const sql = `SELECT id FROM ${table} WHERE id >= ? AND id < ? LIMIT 3`
    return this.#db.column(sql, prefix, `${prefix}\uffff`)
  }

  close(): void {
    this.#db.close()
  }
}
