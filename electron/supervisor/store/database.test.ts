import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs'
import { tmpdir } from 'node:os'
import { dirname, join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { Database } from './database'
import { StorageError } from './safeguards'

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

test('writes that come together share a commit, are announced after it, and fail alone', async () => {
  const path = scratchPath()
  const [db, reader] = [open(path, [FIRST]), open(path, [FIRST])]
  const heard: string[] = []
  const write = (text: string) =>
    db.grouped(() => {
      db.insert('notes', { text })
      db.afterCommit(() => heard.push(`${text} with ${reader.column('SELECT text FROM notes').join('')}`))
      if (text === 'x') throw new Error('Refused.')
      return text
    })
  expect(await Promise.all(['a', 'b'].map(write))).toEqual(['a', 'b'])
  expect(await Promise.allSettled(['c', 'x', 'd'].map(write))).toMatchObject([
    { value: 'c' },
    { reason: { message: 'Refused.' } },
    { value: 'd' },
  ])
  expect(heard).toEqual(['a with ab', 'b with ab', 'c with abc', 'd with abcd'])
})

test('a query has one plan for all values, so that it is not planned again at each call', () => {
  const db = open(scratchPath(), [FIRST, "CREATE INDEX oaks ON notes (text) WHERE text >= 'oak'"])
  const planOf = (sql: string, ...params: unknown[]) =>
    db.all(`EXPLAIN SELECT * FROM notes ${sql}`, ...params)
  expect(planOf('WHERE text >= ?', 'oak')).toEqual(planOf('WHERE text >= ?', 'ash'))
  expect(planOf('WHERE text >= @text', { text: 'oak' })).toEqual(
    planOf('WHERE text >= @text', { text: 'ash' }),
  )
  expect(planOf('LIMIT ?', 1n)).toEqual(planOf('LIMIT ?', 2n))
  // Without the space, the parameter is left bare.
  expect(planOf('WHERE text >=?', 'oak')).not.toEqual(planOf('WHERE text >=?', 'ash'))
  expect(planOf('LIMIT  ?', 1n)).not.toEqual(planOf('LIMIT  ?', 2n))
})

test('a migration that fails leaves the database at its old version', () => {
  const path = scratchPath()
  open(path, [FIRST])
  expect(() => open(path, [FIRST, 'DROP TABLE notes; nonsense'])).toThrow('left as it is')
  expect(open(path, [FIRST]).all('SELECT * FROM notes')).toEqual([])
})

test('a migration is preceded by a private copy, with what was only in the log', () => {
  const path = scratchPath()
  open(path, [FIRST]).insert('notes', { text: 'kept' })
  open(path, [FIRST])
  expect(readdirSync(dirname(path)).filter((name) => name.includes('backup'))).toEqual([])
  writeFileSync(`${path}.v1.backup.partial`, 'left by a crash', { mode: 0o600 })
  open(path, [FIRST, 'DROP TABLE notes'])
  expect(statSync(`${path}.v1.backup`).mode & 0o777).toBe(0o600)
  expect(open(`${path}.v1.backup`, [FIRST]).all('SELECT * FROM notes')).toEqual([{ text: 'kept' }])
})

test('a backup that fails stops the migration', () => {
  const path = scratchPath()
  open(path, [FIRST]).insert('notes', { text: 'kept' })
  mkdirSync(`${path}.v1.backup`)
  expect(() => open(path, [FIRST, 'DROP TABLE notes'])).toThrow('Could not back up')
  expect(open(path, [FIRST]).all('SELECT * FROM notes')).toEqual([{ text: 'kept' }])
  expect(existsSync(`${path}.v1.backup.partial`)).toBe(false)
})

test('a write with no room is refused whole, and goes through once there is some', () => {
  const db = open(scratchPath(), [FIRST])
  const write = () =>
    db.transaction(() => {
      for (const text of ['small', 'x'.repeat(100_000)]) db.insert('notes', { text })
    })
  db.all('PRAGMA max_page_count = 5')
  expect(write).toThrow(StorageError)
  expect(write).toThrow('The disk is full')
  expect(db.all('SELECT * FROM notes')).toEqual([])
  db.all('PRAGMA max_page_count = 1000')
  write()
  expect(db.all('SELECT * FROM notes')).toHaveLength(2)
})

test.each([
  ['a small database is found at the start', 1],
  ['a large one is found on reading, ends all writing, and is found at the next start', 40],
])('damage in %s', (_name, megabytes) => {
  const path = scratchPath()
  const whole = new Database(path, [FIRST])
  for (let count = 0; count < megabytes; count++) whole.insert('notes', { text: 'x'.repeat(1_000_000) })
  whole.close()
  const sound = readFileSync(path)
  const damaged = Buffer.from(sound).fill(0xff, 20 * 4096, 22 * 4096)
  writeFileSync(path, damaged)

  if (megabytes > 32) {
    const db = new Database(path, [FIRST])
    expect(() => db.all('SELECT * FROM notes')).toThrow('is damaged')
    expect(() => db.insert('notes', { text: 'more' })).toThrow('is damaged')
    db.close()
  }
  expect(() => open(path, [FIRST])).toThrow(`${path} is damaged`)
  expect(readFileSync(path).equals(damaged)).toBe(true)
  writeFileSync(path, sound)
  open(path, [FIRST]).insert('notes', { text: 'restored' })
  expect(existsSync(`${path}.damaged`)).toBe(false)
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

test('a secret is blanked in every kind of write, also inside JSON and where a title cut it short', () => {
  const db = open(scratchPath(), [FIRST])
  const [key, password] = ['sk-ant-0123456789abcdefghij', 'a "quoted" pass\\word\\']
  db.secrets.add(key)
  db.secrets.add(password, 'password')
  for (const short of ['ollama', 'not-needed', '123456', 'sk-1234', 'llama3', 'NotNeeded'])
    db.secrets.add(short)
  db.secrets.addHeaders({ 'x-portkey-aws-region': 'us-east-1', 'x-portkey-api-key': 'k7-Qp2x' })
  db.insert('notes', { text: 'llama3 NotNeeded us-east-1 k7-Qp2x' })
  db.insert('notes', { text: `named ${key}` })
  db.run('INSERT INTO notes VALUES (?)', JSON.stringify({ password }))
  db.all('INSERT INTO notes VALUES (?) RETURNING 1', `cut ${key.slice(0, 20)}…`)
  db.run('INSERT INTO notes VALUES (?)', `ollama and ${key.slice(0, 20)}-another`)
  db.run('INSERT INTO notes VALUES (?)', JSON.stringify([123456, 'not-needed task-1234 sk-12345\nsk-1234']))
  expect(db.all<{ text: string }>('SELECT text FROM notes').map(({ text }) => text)).toEqual([
    'llama3 NotNeeded us-east-1 [header withheld]',
    'named [API key withheld]',
    '{"password":"[password withheld]"}',
    'cut [API key withheld]',
    'ollama and sk-ant-0123456789abc-another',
    '[123456,"not-needed task-1234 sk-12345\\n[API key withheld]"]',
  ])
  expect(db.secrets.blankDiff(`@@ -9 +9 @@ key = "${key.slice(0, 20)}\n+${key}`)).toBe(
    '@@ -9 +9 @@ key = "[API key withheld]\n+[API key withheld]',
  )
})
