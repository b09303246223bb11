import { ALL_CAPABILITIES, only } from '#shared/capabilities'
import type { AgentId, SessionId } from '#shared/ids'
import type { Offer } from '#shared/offer'
import type { Environment, SessionOptions } from '#shared/session-options'
import type { Session } from '#shared/sessions'
import { codec, Table, type Row } from './table'

export interface SessionRecord extends Pick<
  Session,
  'title' | 'runtime' | 'capabilities' | 'cwd' | 'source' | 'sourceId' | 'createdAt'
> {
  id: SessionId
  leadId: AgentId
  options: SessionOptions
  /** Not recorded for an imported session, nor before format 5. */
  repository?: string | null
  /** The part of its environment that is safe to keep. */
  env: Environment
  /** Rules that the user allowed for the whole session. */
  grants: string[]
  /** Its own limits. Without one, the setting holds. */
  budgetUsd: number | null
  agentLimit?: number | null
  /** Both are set for one of several tries at a task. */
  tryGroup?: string | null
  tryNumber?: number | null
}

type Json = 'options' | 'env' | 'grants' | 'capabilities'
const json = codec<SessionRecord, Json>(['options', 'env', 'grants', 'capabilities'])

/** Stored in place of a full table, so that such a session gains the capabilities that later releases add. */
const ALL = '"all"'

function encode(fields: Partial<SessionRecord>): Record<string, unknown> {
  const hasAll = fields.capabilities && Object.values(fields.capabilities).every(Boolean)
  return { ...json.encode(fields), ...(hasAll && { capabilities: ALL }) }
}

function decode(row: Row<SessionRecord, Json>): SessionRecord {
  const session = json.decode(row)
  const capabilities = row.capabilities === ALL ? ALL_CAPABILITIES : { ...only(), ...session.capabilities }
  return { ...session, capabilities }
}

export class SessionTable extends Table {
  insert(session: SessionRecord): void {
    this.db.insert('sessions', encode(session))
    this.announce({ sessionId: session.id })
  }

  update(id: SessionId, fields: Partial<SessionRecord>): void {
    this.db.update('sessions', id, encode(fields))
    this.announce({ sessionId: id })
  }

  get(id: SessionId): SessionRecord {
    const row = this.db.get<Row<SessionRecord, Json>>('SELECT * FROM sessions WHERE id = ?', id)
    if (!row) throw new Error(`There is no session ${id}.`)
    return decode(row)
  }

  grants(id: SessionId): string[] {
    return this.db.json('SELECT grants FROM sessions WHERE id = ?', id) ?? []
  }

  /** Oldest first. */
  ids(): SessionId[] {
    return this.db.column('SELECT id FROM sessions ORDER BY rowid')
  }

  /** The tries of the session's group, in order. None if it is no try. */
  tries({ tryGroup = null }: SessionRecord): { id: SessionId; leadId: AgentId; number: number }[] {
    return this.db.all(
      'SELECT id, leadId, tryNumber number FROM sessions WHERE tryGroup = ? ORDER BY tryNumber',
      tryGroup,
    )
  }

  /** Undefined until its outside agent has said, and for any other session. */
  offer(id: SessionId): Offer | undefined {
    return this.db.json('SELECT body FROM offers WHERE sessionId = ?', id)
  }

  /** That of the runtime's newest session that has one. */
  lastOffer(runtime: string): Offer | undefined {
    return this.db.json(
      'SELECT body FROM offers JOIN sessions ON id = sessionId WHERE runtime = ? ORDER BY createdAt DESC LIMIT 1',
      runtime,
    )
  }

  setOffer(id: SessionId, offer: Offer): void {
    this.db.run('REPLACE INTO offers VALUES (?, ?)', id, JSON.stringify(offer))
    this.announce({ sessionId: id })
  }

  /** By name, a short hash of each variable whose value is not stored. Undefined for a session before format 5. */
  fingerprints(id: SessionId): Record<string, string> | undefined {
    return this.db.json('SELECT body FROM fingerprints WHERE sessionId = ?', id)
  }

  setFingerprints(id: SessionId, fingerprints: Record<string, string>): void {
    this.db.run('REPLACE INTO fingerprints VALUES (?, ?)', id, JSON.stringify(fingerprints))
  }
}
