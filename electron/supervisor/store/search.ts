import type { ArchiveFilter, SearchHit } from '#shared/archive'
import type { SessionId } from '#shared/ids'
import { foldedMatches } from '#shared/search-text'
import type { EntryBody } from '#shared/transcript'
import { conditionOf, LAST_ACTIVE } from './archive-metadata'
import { Table } from './table'
import { entryText, parseQuery, searchTerms, type Query } from './search-terms'

const SNIPPET_BEFORE = 50
const SNIPPET_AFTER = 130
const MAX_MATCH = 200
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
      const body = this.db.json<EntryBody>('SELECT body FROM entries WHERE id = ?', id)
      if (body) entries.push({ id, terms: searchTerms(body) })
      if ((room -= size) < 0) break
    }
    this.db.transaction(() => this.add(entries))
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

  /** Sessions that match by their title alone come first. */
  find(typed: string, filter: ArchiveFilter, limit: number): SearchHit[] {
    const query = parseQuery(typed)
    if (!query) return []
    const titles = this.#findTitles(query, filter, limit)
    const entries = this.#findEntries(query, filter, limit)
    // Each title hit displaces an entry hit, which may have been the only hit of another matching title's session.
    for (let room = entries.length; ; room--) {
      const shown = new Set(entries.slice(0, room).map(({ sessionId }) => sessionId))
      const missing = titles.filter(({ sessionId }) => !shown.has(sessionId))
      if (missing.length + room <= limit) return [...missing, ...entries.slice(0, room)]
    }
  }

  /**
   * Titles are short and can change, so they are scanned, not indexed. A hit is dated by its session's last
   * entry in range.
   */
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
        machine: null,
        seq: 1,
        kind: 'title',
        ...snippetOf(place.sessionTitle, query.pattern),
      }))
  }

  /** The newest matches, which the index finds without ranking all the others. */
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
        return { ...place, machine: null, kind: entry.kind, ...snippetOf(text, query.pattern) }
      })
  }

  /** A common word is not treated as a prefix, since a prefix search would load all its occurrences. */
  #isCommon(word: string): boolean {
    return this.db.exists('SELECT 1 FROM search WHERE search MATCH ? LIMIT 1 OFFSET ?', word, COMMON_ENTRIES)
  }

  #match(expression: string, { from, to, ...filter }: ArchiveFilter, limit: number): number[] {
    const session = conditionOf(filter)
    const agents = `SELECT id FROM agents WHERE sessionId IN (SELECT sessionId FROM filings WHERE ${session.sql})`
    const inSession =
      session.params.length > 0 ? `+agentId IN (${agents})` : '+agentId NOT IN (SELECT id FROM deletedAgents)'
    // A deleted session's entries stay in the index for a moment.
    const isFiltered =
      session.params.length > 0 ||
      (from ?? to) !== undefined ||
      this.db.exists('SELECT 1 FROM deletedAgents LIMIT 1')
    const inFilter = isFiltered
      ? `EXISTS (SELECT 1 FROM entries WHERE id = search.rowid AND at BETWEEN ? AND ? AND ${inSession})`
      : 'TRUE'
    const params = isFiltered ? [from ?? -Infinity, to ?? Infinity, ...session.params] : []
    const sql = `SELECT rowid FROM search WHERE search MATCH ? AND ${inFilter} ORDER BY rowid DESC LIMIT ?`
    return this.db.column(sql, expression, ...params, limit)
  }
}

/** One line of the text around its first match. */
function snippetOf(text: string, pattern: RegExp): Pick<SearchHit, 'snippet' | 'highlights'> {
  const [[start, end] = [0, 0]] = foldedMatches(text, pattern, 1)
  const from = Math.max(0, start - SNIPPET_BEFORE)
  const to = Math.min(end, start + MAX_MATCH) + SNIPPET_AFTER
  // Cut words, and the halves of cut characters, are dropped from both ends.
  const before = from > 0 ? text.slice(from, start).replace(/^\S{0,15}\s|^\p{Cs}/u, '') : text.slice(0, start)
  const rest =
    to < text.length ? text.slice(start, to).replace(/\s\S{0,15}$|\p{Cs}$/u, '') : text.slice(start)
  const line = (before + rest).replace(/[\s\p{Cc}]+/gu, ' ').trim()
  const snippet = `${from > 0 ? '…' : ''}${line}${to < text.length ? '…' : ''}`
  return { snippet, highlights: foldedMatches(snippet, pattern) }
}
