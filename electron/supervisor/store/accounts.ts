import { createHash } from 'node:crypto'
import type { RetryCause } from '#shared/faults'
import { Table } from './table'

interface RetryAfter {
  cause: RetryCause
  until: number
}

/** What is known of API accounts. Keys, and the routes that hold them, are stored only as digests. */
export class AccountTable extends Table {
  workspaceOf(key: string): string | undefined {
    return this.db.value('SELECT workspace FROM keyWorkspaces WHERE digest = ?', digestOf(key))
  }

  setWorkspace(key: string, workspace: string): void {
    this.db.run('REPLACE INTO keyWorkspaces (digest, workspace) VALUES (?, ?)', digestOf(key), workspace)
  }

  /** The wait that the API asked for, if it still lasts. */
  retryAfterOf(route: string): RetryAfter | undefined {
    const sql = 'SELECT cause, until FROM retryAfters WHERE digest = ? AND until > ?'
    return this.db.get(sql, digestOf(route), Date.now())
  }

  clearRetryAfter(route: string): void {
    this.db.run('DELETE FROM retryAfters WHERE digest = ?', digestOf(route))
  }

  /** It never shortens a wait. */
  setRetryAfter(route: string, { cause, until }: RetryAfter): void {
    this.db.run('DELETE FROM retryAfters WHERE until <= ?', Date.now())
    this.db.run(
      `INSERT INTO retryAfters (digest, cause, until) VALUES (?, ?, ?)
       ON CONFLICT DO UPDATE SET cause = excluded.cause, until = excluded.until WHERE excluded.until > until`,
      digestOf(route),
      cause,
      until,
    )
  }
}

function digestOf(secret: string): string {
  return createHash('sha256').update(secret).digest('hex')
}
