import type { MachineAddress } from '#shared/machines'
import type { PeerOverview } from '#shared/protocol'
import { Table } from './table'

/** A machine's overview when its connection ended. */
export interface LastSeen {
  at: number
  overview: PeerOverview
}

export class MachineTable extends Table {
  all(): MachineAddress[] {
    return this.db.all('SELECT name, destination, command FROM machines ORDER BY rowid')
  }

  save({ name, destination, command }: MachineAddress): void {
    this.db.run(
      'INSERT INTO machines (name, destination, command) VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET command = excluded.command',
      name,
      destination,
      command,
    )
  }

  remove(name: string): void {
    this.db.run('DELETE FROM machines WHERE name = ?', name)
  }

  lastSeen(name: string): LastSeen | undefined {
    return this.db.json<LastSeen | null>('SELECT lastSeen FROM machines WHERE name = ?', name) ?? undefined
  }

  setLastSeen(name: string, lastSeen: LastSeen | null): void {
    this.db.run('UPDATE machines SET lastSeen = ? WHERE name = ?', JSON.stringify(lastSeen), name)
  }
}
