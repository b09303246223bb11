import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { Database } from './database'

const FIRST = 'CREATE TABLE notes (text TEXT)'

function scratchPath(): string {
  const folder = mkdtempSync(join(tmpdir(), 'treeline-db-'))
  onTestFinished(() => rmSync(folder, { recursive: true }))
  return join(folder, 'test.db')
}

function open(path: string, migrations: string[]): Database {
  const db = new Database(path, migrations)
  onTestFinished(() => db.close())
  return db
}

test('a database is in WAL mode, and gets only the migrations that it lacks', () => {
  const path = scratchPath()
  open(path, [FIRST]).insert('notes', { text: 'kept' })
  const db = open(path, [FIRST, 'ALTER TABLE notes ADD COLUMN stars INTEGER DEFAULT 3'])
  expect(db.all('SELECT * FROM notes')).toEqual([{ text: 'kept', stars: 3 }])
  expect(db.all('PRAGMA journal_mode')).toEqual([{ journal_mode: 'wal' }])
})

test('a migration that fails leaves the database at its old version', () => {
  const path = scratchPath()
  open(path, [FIRST])
  expect(() => open(path, [FIRST, 'DROP TABLE notes; nonsense'])).toThrow('left as it is')
  expect(open(path, [FIRST]).all('SELECT * FROM notes')).toEqual([])
})

test('a file that is no database is refused by name, and not overwritten', () => {
  const path = scratchPath()
  writeFileSync(path, 'precious '.repeat(200))
  expect(() => open(path, [FIRST])).toThrow(path)
  expect(readFileSync(path, 'utf8')).toBe('precious '.repeat(200))
})

test('an effect waits for the outermost commit, and is dropped with a rollback', () => {
  const db = open(scratchPath(), [FIRST])
  const log: string[] = []
  const announce = (text: string) => db.transaction(() => db.afterCommit(() => log.push(text)))
  expect(() =>
    db.transaction(() => {
      announce('lost')
      throw new Error('undone')
    }),
  ).toThrow('undone')
  db.transaction(() => {
    announce('published')
    log.push('still inside')
  })
  expect(log).toEqual(['still inside', 'published'])
})
