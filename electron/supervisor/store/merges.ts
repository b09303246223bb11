import type { AgentId, SessionId } from '#shared/ids'
import type { CheckResult, Merge, MergeChoices } from '#shared/merging'
import type { Scratch } from '../../git/scratch'
import { Table, type AgentRef } from './table'

export interface MergeRecord extends Omit<Merge, 'hasOutput'> {
  agent: AgentRef
  choices: MergeChoices
  /** The branch that it goes into, once that is known. Switching the main checkout later does not change it. */
  target?: string
  output: string
  /** Set for a picked try, until the others of its group have been dealt with. */
  pick?: { stopOthers: boolean }
}

interface MergeRow {
  position: number
  agentId: AgentId
  sessionId: SessionId
  body: string
}

const MERGES =
  'SELECT position, agentId, sessionId, merges.body FROM merges JOIN agents ON agents.id = agentId'

/** The merge queue, the checks of single worktrees, and the scratch checkouts that both use. */
export class MergeTable extends Table {
  /** Puts it at the end of the queue. */
  add({ agent, ...body }: Omit<MergeRecord, 'position'>): MergeRecord {
    const sql = 'INSERT OR REPLACE INTO merges (agentId, body) VALUES (?, ?) RETURNING position'
    const position = Number(this.db.value(sql, agent.id, JSON.stringify(body)))
    this.#changed(agent)
    return { ...body, agent, position }
  }

  /** Does nothing once the entry has been replaced or removed. */
  update({ agent, position }: MergeRecord, change: Partial<Omit<MergeRecord, 'agent' | 'position'>>): void {
    const body = this.db.json<object>('SELECT body FROM merges WHERE position = ?', position)
    if (!body) return
    this.db.run(
      'UPDATE merges SET body = ? WHERE position = ?',
      JSON.stringify({ ...body, ...change }),
      position,
    )
    this.#changed(agent)
  }

  remove(agent: AgentRef): void {
    if (this.db.exists('DELETE FROM merges WHERE agentId = ? RETURNING 1', agent.id)) this.#changed(agent)
  }

  of(id: AgentId): MergeRecord | undefined {
    return this.db.all<MergeRow>(`${MERGES} WHERE agentId = ?`, id).map(decode)[0]
  }

  /** As clients see it. */
  view(id: AgentId): Merge | undefined {
    const record = this.of(id)
    if (!record) return undefined
    const { position, state, why, canFix, output } = record
    return { position, state, why, canFix, hasOutput: output !== '' || state === 'checking' }
  }

  /** Those that have yet to end, in order. */
  open(): MergeRecord[] {
    const states = "('queued', 'preparing', 'checking', 'fixing')"
    return this.db
      .all<MergeRow>(`${MERGES} WHERE merges.body ->> 'state' IN ${states} ORDER BY position`)
      .map(decode)
  }

  setPick(id: AgentId, pick: MergeRecord['pick']): void {
    const record = this.of(id)
    if (record) this.update(record, { pick })
  }

  picks(): { id: AgentId; stopOthers: boolean }[] {
    return this.db
      .all<MergeRow>(`${MERGES} WHERE merges.body ->> 'pick' IS NOT NULL`)
      .map(decode)
      .flatMap(({ agent, pick }) => (pick ? { id: agent.id, ...pick } : []))
  }

  /** The last check of the agent's worktree by itself. It is forgotten when the agent resumes. */
  lastCheck(id: AgentId): CheckResult | undefined {
    return this.db.json('SELECT body FROM checks WHERE agentId = ?', id)
  }

  setLastCheck(agent: AgentRef, result: CheckResult | undefined): void {
    if (result) this.db.run('INSERT OR REPLACE INTO checks VALUES (?, ?)', agent.id, JSON.stringify(result))
    else this.db.run('DELETE FROM checks WHERE agentId = ?', agent.id)
    this.#changed(agent)
  }

  scratches(): Scratch[] {
    return this.db.all('SELECT path, mainCheckout FROM scratchCheckouts')
  }

  addScratch({ path, mainCheckout }: Scratch): void {
    this.db.insert('scratchCheckouts', { path, mainCheckout })
  }

  removeScratch({ path }: Scratch): void {
    this.db.run('DELETE FROM scratchCheckouts WHERE path = ?', path)
  }

  #changed({ id, sessionId }: AgentRef): void {
    this.announce({ sessionId, agentId: id })
  }
}

function decode({ position, agentId, sessionId, body }: MergeRow): MergeRecord {
  return { ...(JSON.parse(body) as MergeRecord), position, agent: { id: agentId, sessionId } }
}
