import { Table } from './table'

const KEPT_MS = 24 * 60 * 60 * 1000

/** The results of recent commands, so that one sent twice is answered twice but acts once. */
export class CommandTable extends Table {
  record(id: string, result: unknown): void {
    this.db.insert('commands', { id, result: JSON.stringify(result), at: Date.now() })
  }

  find(id: string): { result: unknown } | undefined {
    const row = this.db.get<{ result: string }>('SELECT result FROM commands WHERE id = ?', id)
    return row && { result: JSON.parse(row.result) }
  }

  prune(): void {
    this.db.run('DELETE FROM commands WHERE at < ?', Date.now() - KEPT_MS)
  }
}
