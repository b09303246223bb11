// `secure_delete` zeroes a deleted row, but not the copies that SQLite left when it moved the row between pages.
// Those lie in the gap between a page's cell pointers and its cells. VACUUM would drop them, but holds up every
// write while it copies the whole database. This zeroes the gaps in place. It changes no byte that SQLite reads,
// so a crash or a power cut in the middle harms nothing. The layout is in https://sqlite.org/fileformat2.html.
import { closeSync, fsync, openSync, readSync, statSync, writeSync } from 'node:fs'
import { setTimeout as delay, setImmediate } from 'node:timers/promises'
import { promisify } from 'node:util'
import Sqlite from 'better-sqlite3'
import type { Database } from './database'

/** A few milliseconds' worth. */
const STEP_PAGES = 500
/** After this many, the rest is done in one step, however fast others write. */
const MAX_ROUNDS = 5
const RETRY_MS = 50
const MAX_TRIES = 600

/** The size of a b-tree page's header, by its first byte. Any other page starts with a page number or zero. */
const HEADER_BYTES: Partial<Record<number, number>> = { 2: 12, 5: 12, 10: 8, 13: 8 }
/** From here on, a page number could start with such a byte. That is 137 GB. */
const MAX_PAGES = 2 ** 25
/** SQLite locks the page at this offset, and never uses it. */
const LOCK_OFFSET = 2 ** 30
const LOG_HEADER_BYTES = 32
const FRAME_HEADER_BYTES = 24

/** Clears what is left of the rows deleted so far out of the file and its log, while writing goes on. */
export async function scrub(db: Database): Promise<void> {
  const [pageSize, checkpointPages] = [db.pragma('page_size'), db.pragma('wal_autocheckpoint')]
  if (db.pragma('page_count') >= MAX_PAGES || db.pragma('auto_vacuum') !== 0)
    throw new Error('The pages of this database cannot be told apart.')
  let pages = new Set<number>()
  const reader = new Sqlite(db.path, { readonly: true })
  db.pragma('wal_autocheckpoint = 0')
  try {
    // A page that is written during a round may have been read before it, so the next round takes it again.
    for (let round = 1, tries = 0; ;) {
      if (round > 1) for (const page of pagesInLog(db.path, pageSize)) pages.add(page)
      if (!freeze(db, reader)) {
        if (++tries === MAX_TRIES) throw new Error('Another program is reading the database.')
        await delay(RETRY_MS)
        continue
      }
      const count = round === 1 ? db.pragma('page_count') : pages.size
      const isLast = round > 1 && (count <= STEP_PAGES || round === MAX_ROUNDS)
      const page = Buffer.alloc(pageSize)
      let done = 0
      for (const number of round === 1 ? upTo(count) : pages) {
        zeroGap(db.file, number, page)
        if (++done % STEP_PAGES === 0 && !isLast) await setImmediate()
      }
      // SQLite would write the gaps back from the pages in its cache.
      db.pragma('shrink_memory')
      await promisify(fsync)(db.file)
      if (isLast) return
      pages = new Set()
      round++
    }
  } finally {
    reader.close()
    db.pragma(`wal_autocheckpoint = ${checkpointPages}`)
  }
}

/**
 * Empties the log into the file, and then has `reader` keep the file as it is: no checkpoint passes a reader.
 * False if another reader is in the way.
 */
function freeze(db: Database, reader: Sqlite.Database): boolean {
  if (reader.inTransaction) reader.exec('COMMIT')
  const patience = db.pragma('busy_timeout')
  db.pragma('busy_timeout = 0')
  try {
    db.pragma('wal_checkpoint(TRUNCATE)')
  } finally {
    db.pragma(`busy_timeout = ${patience}`)
  }
  reader.exec('BEGIN; SELECT 1 FROM sqlite_schema LIMIT 1')
  if (statSync(`${db.path}-wal`).size === 0) return true
  reader.exec('COMMIT')
  return false
}

function* upTo(last: number): Generator<number> {
  for (let number = 1; number <= last; number++) yield number
}

function* pagesInLog(path: string, pageSize: number): Generator<number> {
  const log = openSync(`${path}-wal`, 'r')
  const number = Buffer.alloc(4)
  try {
    for (
      let at = LOG_HEADER_BYTES;
      readSync(log, number, 0, 4, at) === 4;
      at += FRAME_HEADER_BYTES + pageSize
    )
      yield number.readUInt32BE()
  } finally {
    closeSync(log)
  }
}

const ZEROS = Buffer.alloc(2 ** 16)

/** The first page is passed over like any that is no b-tree's, and holds only the schema. */
function zeroGap(file: number, number: number, page: Buffer): void {
  const offset = (number - 1) * page.length
  if (offset < 0 || offset === LOCK_OFFSET || readSync(file, page, 0, page.length, offset) < page.length)
    return
  const header = HEADER_BYTES[page.readUInt8()]
  if (header === undefined) return
  const start = header + 2 * page.readUInt16BE(3)
  const gap = page.subarray(start, page.readUInt16BE(5) || page.length)
  if (!gap.equals(ZEROS.subarray(0, gap.length))) writeSync(file, ZEROS, 0, gap.length, offset + start)
}
