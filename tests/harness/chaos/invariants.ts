import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import Sqlite from 'better-sqlite3'
import { execa } from 'execa'
import { callsOf, textOf, type EntryBody, type ResultEntry, type ToolCall } from '#shared/transcript'
import type { TestSandbox } from '../sandbox'
import { EFFECTS_FILE } from './workloads'

interface AgentRow {
  id: string
  parentId: string | null
  callId: string | null
  kind: string
  background: number
  phase: string
  result: string | null
}

/** What the chaos run knows of a session, to compare with the database. */
export interface Expected {
  id: string
  tag: string
  /** The tags of the user's messages that were acknowledged. */
  sent: string[]
  /** A process that it may have been running on was killed. */
  wasHit: boolean
  /** It runs on the outside agent. */
  isOutside: boolean
  /** That agent's own process was killed, which fails its session. */
  lostAgent?: boolean
}

export function ensure(holds: boolean, violation: string): void {
  if (!holds) throw new Error(`An invariant is broken: ${violation}`)
}

/** Checks the design's invariants from outside: in the database file, and in what commands really did. */
export class Invariants {
  readonly #db: Sqlite.Database
  readonly #effectsFile: string
  readonly #transcripts = new Map<string, string[]>()

  constructor({ dataFolder, project }: TestSandbox) {
    this.#db = new Sqlite(join(dataFolder, 'treeline.db'), { readonly: true })
    this.#effectsFile = join(project, EFFECTS_FILE)
  }

  /** Throws on the first broken invariant, and says whether the session is over. */
  check(session: Expected): boolean {
    return this.#db.transaction(() => {
      const agents = this.#all<AgentRow>('SELECT * FROM agents WHERE sessionId = ?', session.id)
      ensure(agents.length > 0, `the session ${session.tag} is lost`)
      const entries = new Map(agents.map(({ id }) => [id, this.#entriesOf(id)]))
      const unread = agents.flatMap(({ id }) => this.#bodies('SELECT body FROM mail WHERE agentId = ?', id))
      const letters = [...[...entries.values()].flat(), ...unread].filter((entry) => entry.kind === 'message')
      const copiesOf = (tag: string) => letters.filter(({ content }) => textOf(content).includes(tag)).length
      // Read after the database, so that it has the effect of every result there.
      const effects = this.effects()

      for (const tag of session.sent)
        ensure(copiesOf(tag) === 1, `the user's message ${tag} came ${copiesOf(tag)} times`)
      for (const agent of agents) {
        const own = entries.get(agent.id)!
        const children = agents.filter(({ parentId }) => parentId === agent.id)
        ensure(
          agent.phase !== 'failed' || session.lostAgent === true,
          `an agent of ${session.tag} failed: ${agent.result}`,
        )
        ensure(
          agent.phase !== 'waiting' || children.some(isRunning),
          `an agent of ${session.tag} waits for nobody`,
        )
        if (
          !session.isOutside &&
          agent.background &&
          agent.kind !== 'teammate' &&
          agent.phase === 'completed'
        ) {
          const reports = letters.filter(
            ({ origin, from }) => origin === 'report' && from === agent.id,
          ).length
          // The end of a background command may wake it, to report again.
          const turns = own.filter((entry) => entry.kind === 'reply' && callsOf(entry).length === 0).length
          ensure(reports >= 1 && reports <= turns, `a child in ${session.tag} reported ${reports} times`)
        }
        for (const call of own.flatMap((entry) => (entry.kind === 'reply' ? callsOf(entry) : []))) {
          const result = this.#resultOf(agent, call, own)
          const tag = /<[^>]+>/.exec(JSON.stringify(call.input))?.[0] ?? ''
          const what = `${call.name} ${tag || `in ${session.tag}`}`
          ensure(result?.status !== 'interrupted' || session.wasHit, `${what} noticed another worker's crash`)
          const counts: Record<string, () => number> = {
            Agent: () => children.filter(({ callId }) => callId === call.id).length,
            SendMessage: () => copiesOf(tag),
            TaskCreate: () => this.#all('SELECT 1 FROM tasks WHERE subject = ?', tag).length,
          }
          if (tag)
            checkCount(
              what,
              call,
              result,
              counts[call.name]?.() ?? effects.filter((line) => line === tag).length,
            )
        }
      }
      const hasCommands = agents.some(
        ({ id }) => this.#all('SELECT 1 FROM commandOwners WHERE agentId = ?', id).length > 0,
      )
      return !agents.some(isRunning) && !hasCommands
    })()
  }

  /** Oldest first, less those of the given sessions. */
  openPrompts(except: Expected[] = []): string[] {
    const sql = "SELECT id, sessionId FROM items WHERE kind = 'permission' AND status = 'open' ORDER BY rowid"
    return this.#all<{ id: string; sessionId: string }>(sql)
      .filter(({ sessionId }) => !except.some(({ id }) => id === sessionId))
      .map(({ id }) => id)
  }

  wasCancelledIn(sessions: Expected[], prompt: string): boolean {
    const sql = "SELECT sessionId FROM items WHERE id = ? AND status = 'cancelled'"
    const [item] = this.#all<{ sessionId: string }>(sql, prompt)
    return sessions.some(({ id }) => id === item?.sessionId)
  }

  checkStillOpen(prompts: string[]): void {
    const open = this.openPrompts()
    for (const id of prompts) ensure(open.includes(id), `the prompt ${id} is no longer pending`)
  }

  async checkErased(sessions: Expected[]): Promise<void> {
    // Another process reads the files, since closing them here would drop this connection's locks.
    const input = sessions.map(({ tag }) => `<${tag}.`).join('\n')
    const files = [this.#db.name, `${this.#db.name}-wal`]
    const { exitCode, stdout } = await execa('grep', ['-aoFf', '-', ...files], { input, reject: false })
    ensure(exitCode === 1, `deleted text is left: ${stdout}`)
  }

  checkFile(): void {
    ensure(this.#db.pragma('integrity_check', { simple: true }) === 'ok', 'the database is damaged')
    ensure(this.#all('SELECT 1 FROM openCalls').length === 0, 'a call is still open at the end')
    ensure(this.count('restorations') === 0, 'a rewind is still unfinished at the end')
    ensure(this.count('gitOperations') === 0, 'a git operation is still unsettled at the end')
  }

  /** The agents of a session whose worktrees are on disk. */
  worktreeOwners(sessionId: string): string[] {
    const sql = "SELECT id FROM agents WHERE sessionId = ? AND worktree ->> 'removed' = 0 ORDER BY rowid"
    return this.#all<{ id: string }>(sql, sessionId).map(({ id }) => id)
  }

  rewindsOf(sessionId: string): number {
    const sql = `SELECT 1 FROM entries WHERE agentId = (SELECT leadId FROM sessions WHERE id = ?)
      AND body ->> 'kind' = 'rewind'`
    return this.#all(sql, sessionId).length
  }

  /** The files that agents were told they had written. */
  writtenFiles(): string[] {
    return this.#all<{ id: string }>('SELECT id FROM agents').flatMap(({ id }) => {
      const entries = this.#entriesOf(id)
      const done = entries.flatMap((entry) =>
        entry.kind === 'result' && entry.status === 'ok' ? entry.callId : [],
      )
      return entries
        .flatMap((entry) => (entry.kind === 'reply' ? callsOf(entry) : []))
        .filter((call) => call.name === 'Write' && done.includes(call.id))
        .map(({ input }) => String(input.file_path))
    })
  }

  effects(): string[] {
    return existsSync(this.#effectsFile) ? readFileSync(this.#effectsFile, 'utf8').trim().split('\n') : []
  }

  count(table: string, condition = 'true'): number {
    return this.#all(`SELECT 1 FROM ${table} WHERE ${condition}`).length
  }

  close(): void {
    this.#db.close()
  }

  #entriesOf(agentId: string): EntryBody[] {
    const rows = this.#all<{ body: string }>(
      'SELECT body FROM entries WHERE agentId = ? ORDER BY seq',
      agentId,
    )
    const before = this.#transcripts.get(agentId) ?? []
    ensure(
      before.every((body, index) => rows[index]?.body === body),
      `the transcript of ${agentId} has changed`,
    )
    this.#transcripts.set(
      agentId,
      rows.map(({ body }) => body),
    )
    return rows.map(({ body }) => JSON.parse(body))
  }

  #resultOf(agent: AgentRow, { id, name }: ToolCall, entries: EntryBody[]): ResultEntry | undefined {
    const results = entries.filter((entry) => entry.kind === 'result').filter(({ callId }) => callId === id)
    const open = this.#all('SELECT 1 FROM openCalls WHERE agentId = ? AND id = ?', agent.id, id).length
    const items = this.#all('SELECT 1 FROM items WHERE agentId = ? AND callId = ?', agent.id, id).length
    ensure(results.length + open === 1, `a ${name} call has ${results.length} results`)
    ensure(open === 0 || agent.phase === 'active', `a ${name} call is open in an agent that does not run`)
    ensure(items <= 1, `a ${name} call was put to the user ${items} times`)
    return results[0]
  }

  #bodies(sql: string, id: string): EntryBody[] {
    return this.#all<{ body: string }>(sql, id).map(({ body }) => JSON.parse(body))
  }

  #all<Row>(sql: string, ...params: string[]): Row[] {
    return this.#db.prepare(sql).all(...params) as Row[]
  }
}

function isRunning({ phase }: AgentRow): boolean {
  return phase === 'active' || phase === 'waiting'
}

function checkCount(what: string, call: ToolCall, result: ResultEntry | undefined, count: number): void {
  // A background command may be ended before its first line.
  const isDone = result?.status === 'ok' && !(call.name === 'Bash' && call.input.run_in_background)
  const isRefused = result?.status === 'denied' || result?.status === 'error'
  const allowed = isDone ? [1] : isRefused ? [0] : [0, 1]
  ensure(
    allowed.includes(count),
    `${what} took effect ${count} times, with the result ${JSON.stringify(result?.content)}`,
  )
}
