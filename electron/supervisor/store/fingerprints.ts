import type { SessionId } from '#shared/ids'
import { Table } from './table'

/** A short hash of each variable's value, by the variable's name. */
export type Fingerprints = Record<string, string>

/** How to recognise the variables of a session that are not stored. */
export class FingerprintTable extends Table {
  /** Undefined for a session from before format 5. */
  find(id: SessionId): Fingerprints | undefined {
    const [row] = this.db.all<{ body: string }>('SELECT body FROM fingerprints WHERE sessionId = ?', id)
    return row && (JSON.parse(row.body) as Fingerprints)
  }

  set(id: SessionId, fingerprints: Fingerprints): void {
    this.db.run('REPLACE INTO fingerprints VALUES (?, ?)', id, JSON.stringify(fingerprints))
  }
}
