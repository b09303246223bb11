import { Table } from './table'

export class TrustTable extends Table {
  folders(): string[] {
    return this.db.column('SELECT path FROM trustedFolders')
  }

  set(path: string, trusted: boolean): void {
    if (trusted) this.db.run('INSERT OR IGNORE INTO trustedFolders (path) VALUES (?)', path)
    else this.db.run('DELETE FROM trustedFolders WHERE path = ?', path)
  }
}
