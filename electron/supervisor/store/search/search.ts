import type { ArchiveFilter, SearchHit } from '#shared/archive'
import type { SessionId } from '#shared/ids'
import type { EntryBody } from '#shared/transcript'
import { entryText } from './entry-text'
import { snippetOf } from './snippet'
import { parseQuery, searchTerms, type Query } from './terms'
import { conditionOf, LAST_ACTIVE } from '../archive-filter'
import { Table } from '../table'

const COMMON_ENTRIES = 5000
const STEP_ENTRIES = 200
const STEP_CHARS = 256 * 1024

const LAST_ENTRY_BETWEEN = `(SELECT max(at) FROM agents JOIN entries ON agentId = agents.id
  WHERE sessionId = filings.sessionId AND at BETWEEN ? AND ?)`

/** An entry's id, with its text as `searchTerms` gives it. */
export interface Indexable {
  id: number
  terms: string
}

type HitRow = Omit<SearchHit, 'kind' | 'snippet' | 'highlights'> & { body: string }

/** The full-text index. It trails the entries, so that a live turn's commit does not wait for it. */
export class SearchTable extends Table {
  /** Indexes a few milliseconds' worth of entries, and says whether there were any. */
  indexSome(): boolean {
    const rows = this.db.all<{ id: number; size: number }>(
      'SELECT id, octet_length(body) size FROM entries WHERE id > (SELECT indexedUpTo FROM archiveState) ORDER BY id LIMIT ?',
      STEP_ENTRIES,
    )
    if (rows.length === 0) return false
    let room = STEP_CHARS
    const entries: Indexable[] = []
    for (const { id, size } of rows) {
      const [row] = this.db.all<{ body: string }>('SELECT body FROM entries WHERE id = ?', id)
      if (row) entries.push({ id, terms: searchTerms(JSON.parse(row.body) as EntryBody) })
      if ((room -= size) < 0) break
    }
    this.db.transaction(() => {
      this.add(entries)
    })
    return true
  }

  /** `entries` are in order, and every entry before them is indexed. */
  add(entries: readonly Indexable[]): void {
    for (const { id, terms } of entries) {
      if (terms !== '') this.db.run('INSERT INTO search (rowid, terms) VALUES (?, ?)', id, terms)
    }
    const last = entries.at(-1)
    if (last) this.db.run('UPDATE archiveState SET indexedUpTo = ?', last.id)
  }

  /** Call it before the session's entries are deleted, in the same transaction. */
  forget(sessionId: SessionId): void {
    const agents = '(SELECT id FROM agents WHERE sessionId = ?)'
    this.db.run(
      `DELETE FROM search WHERE rowid IN (SELECT id FROM entries WHERE agentId IN ${agents})`,
      sessionId,
    )
    // SQLite gives the ids of the last entries out again once they are gone.
    const lastKept = `SELECT id FROM entries WHERE +agentId NOT IN ${agents} ORDER BY id DESC LIMIT 1`
    this.db.run(
      `UPDATE archiveState SET indexedUpTo = min(indexedUpTo, coalesce((${lastKept}), 0))`,
      sessionId,
    )
  }

  /** Sessions that match by their title alone come first. */
  find(typed: string, filter: ArchiveFilter, limit: number): SearchHit[] {
    const query = parseQuery(typed)
    if (!query) return []
    const titles = this.#findTitles(query, filter, limit)
    const entries = this.#findEntries(query, filter, limit)
    // Each title takes an entry's place, which may have been all that showed another of these sessions.
    for (let room = entries.length; ; room--) {
      const shown = new Set(entries.slice(0, room).map(({ sessionId }) => sessionId))
      const missing = titles.filter(({ sessionId }) => !shown.has(sessionId))
      if (missing.length + room <= limit) return [...missing, ...entries.slice(0, room)]
    }
  }

  /** Titles change and are short, so they are read and not indexed. One is dated by its last entry within the dates. */
  #findTitles(query: Query, { from, to, ...filter }: ArchiveFilter, limit: number): SearchHit[] {
    const matching = this.db
      .all<{ id: SessionId; title: string }>(
        'SELECT id, title FROM sessions WHERE title LIKE ? OR length(title) != octet_length(title)',
        `%${query.longestWord}%`,
      )
      .filter(({ title }) => query.matches(title))
    const { sql, params } = conditionOf(filter)
    const dates = (from ?? to) === undefined ? [] : [from ?? -Infinity, to ?? Infinity]
    return this.db
      .all<Pick<SearchHit, 'sessionId' | 'sessionTitle' | 'agentId' | 'agentType' | 'at'>>(
        `SELECT sessionId, title sessionTitle, leadId agentId, ${dates.length > 0 ? LAST_ENTRY_BETWEEN : LAST_ACTIVE} at,
          (SELECT type FROM agents WHERE id = leadId) agentType
        FROM sessions CROSS JOIN filings ON sessionId = id
        WHERE id IN (SELECT value FROM json_each(?)) AND ${sql} AND at IS NOT NULL
        ORDER BY at DESC LIMIT ?`,
        ...dates,
        JSON.stringify(matching.map(({ id }) => id)),
        ...params,
        limit,
      )
      .map((place): SearchHit => ({
        ...place,
        seq: 1,
        kind: 'title',
        ...snippetOf(place.sessionTitle, query.pattern),
      }))
  }

  /** Those that were stored last, which the index gives without ranking all the others. */
  #findEntries(query: Query, filter: ArchiveFilter, limit: number): SearchHit[] {
    const { expression, openEnd } = query
    const ids = new Set(this.#match(expression, filter, limit))
    if (ids.size < limit && openEnd && !this.#isCommon(openEnd)) {
      for (const id of this.#match(`${expression}*`, filter, limit)) ids.add(id)
    }
    return this.db
      .all<HitRow>(
        `SELECT sessionId, title sessionTitle, agentId, type agentType, seq, at, body
        FROM entries JOIN agents ON agents.id = agentId JOIN sessions ON sessions.id = sessionId
        WHERE entries.id IN (SELECT value FROM json_each(?)) ORDER BY at DESC, entries.id DESC`,
        JSON.stringify([...ids].slice(0, limit)),
      )
      .map(({ body, ...place }) => {
        const entry = JSON.parse(body) as EntryBody
        const shown = entry.kind === 'message' ? entry.display : undefined
        const text = shown !== undefined && query.matches(shown) ? shown : entryText(entry)
        return { ...place, kind: entry.kind, ...snippetOf(text, query.pattern) }
      })
  }

  /** Such a word is whole already, and completing it would load every place where it stands. */
  #isCommon(word: string): boolean {
    return (
      this.db.all('SELECT 1 FROM search WHERE search MATCH ? LIMIT 1 OFFSET ?', word, COMMON_ENTRIES).length >
      0
    )
  }

  #match(expression: string, { from, to, ...filter }: ArchiveFilter, limit: number): number[] {
    const session = conditionOf(filter)
    const agents = `SELECT id FROM agents WHERE sessionId IN (SELECT sessionId FROM filings WHERE ${session.sql})`
    const inSession = session.params.length > 0 ? `+agentId IN (${agents})` : 'TRUE'
    const isFiltered = session.params.length > 0 || (from ?? to) !== undefined
    const inFilter = isFiltered
      ? `EXISTS (SELECT 1 FROM entries WHERE id = search.rowid AND at BETWEEN ? AND ? AND ${inSession})`
      : 'TRUE'
    const params = isFiltered ? [from ?? -Infinity, to ?? Infinity, ...session.params] : []
    return this.db
      .all<{ id: number }>(
        `SELECT rowid id FROM search WHERE search MATCH ? AND ${inFilter} ORDER BY rowid DESC LIMIT ?`,
        expression,
        ...params,
        limit,
      )
      .map(({ id }) => id)
  }
}
