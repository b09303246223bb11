import { closeSync, openSync } from 'node:fs'
import Sqlite from 'better-sqlite3'
import { codedOf, conflict, TreelineError } from '#shared/errors'
import { coded } from '#shared/language/coded'
import { MIGRATIONS } from './migrations'
import { backUp, checkHealth, markDamaged, storageErrorOf, type StorageError } from './safeguards'
import { Secrets } from './secrets'

interface Write {
  work: () => unknown
  resolve: (result: unknown) => void
  reject: (error: unknown) => void
}

const FIRST_FORMAT_THAT_OVERWRITES = 5

/** The connection, its transactions, and the effects that wait for them. It knows no table. */
export class Database {
  readonly path: string
  readonly secrets: Secrets
  readonly #sqlite: Sqlite.Database
  readonly #atomically: (work: () => unknown) => unknown
  readonly #statements = new Map<string, Sqlite.Statement>()
  #effects: (() => void)[] = []
  #group: Write[] = []
  #file: number | undefined
  /** Once set, nothing more is written. */
  #damage: StorageError | undefined

  constructor(
    path: string,
    migrations: readonly string[] | 'read-only' = MIGRATIONS,
    secrets = new Secrets(),
  ) {
    this.secrets = secrets
    this.path = path
    let sqlite: Sqlite.Database | undefined
    try {
      const readonly = migrations === 'read-only'
      if (!readonly) checkHealth(path, migrations.length)
      this.#sqlite = sqlite = new Sqlite(path, { readonly })
      this.#atomically = sqlite.transaction((work: () => unknown) => work())
      if (!readonly) this.#migrate(migrations)
    } catch (error) {
      sqlite?.close()
      if (error instanceof TreelineError) throw error
      throw (
        storageErrorOf(error, path) ??
        new TreelineError('internal', coded('database.unopenable', { path, cause: codedOf(error) }))
      )
    }
  }

  run(sql: string, ...params: unknown[]): void {
    try {
      this.#prepare(sql).run(...this.#bindable(params))
    } catch (error) {
      throw this.#explain(error)
    }
  }

  all<Row>(sql: string, ...params: unknown[]): Row[] {
    try {
      const statement = this.#prepare(sql)
      return statement.all(...(statement.readonly ? params : this.#bindable(params))) as Row[]
    } catch (error) {
      throw this.#explain(error)
    }
  }

  /* oxlint-disable typescript/no-unnecessary-type-parameters -- only the caller knows what its SQL gives */
  get<Row>(sql: string, ...params: unknown[]): Row | undefined {
    return this.all<Row>(sql, ...params)[0]
  }

  /** Whether the statement gives any row. */
  exists(sql: string, ...params: unknown[]): boolean {
    return this.all(sql, ...params).length > 0
  }

  /** The first column of every row. */
  column<Value>(sql: string, ...params: unknown[]): Value[] {
    return this.all<object>(sql, ...params).map((row) => Object.values(row)[0] as Value)
  }

  /** The first column of the first row. Undefined if there is no row, or it is NULL. */
  value<Value>(sql: string, ...params: unknown[]): Value | undefined {
    return this.column<Value | null>(sql, ...params)[0] ?? undefined
  }

  /** As `value`, for a column of JSON text. */
  json<Value>(sql: string, ...params: unknown[]): Value | undefined {
    const text = this.value<string>(sql, ...params)
    return text === undefined ? undefined : (JSON.parse(text) as Value)
  }

  /* oxlint-enable typescript/no-unnecessary-type-parameters */

  /** Not through `run`, since some take effect as they are prepared, and so only once. */
  pragma(text: string): number {
    try {
      return Number(this.#sqlite.pragma(text, { simple: true }))
    } catch (error) {
      throw this.#explain(error)
    }
  }

  /** Writes a whole row. Its keys are column names, and never come from outside. */
  insert(table: string, row: Record<string, unknown>): void {
    const columns = Object.keys(row)
    this.run(
      `INSERT INTO ${table} (${columns.join()}) VALUES (${columns.map((key) => `@${key}`).join()})`,
      row,
    )
  }

  update(table: string, id: string, columns: Record<string, unknown>): void {
    const assignments = Object.keys(columns).map((key) => `${key} = @${key}`)
    this.run(`UPDATE ${table} SET ${assignments.join()} WHERE id = @id`, { ...columns, id })
  }

  /** Runs `work` atomically, as part of the transaction under way if there is one. */
  transaction<T>(work: () => T): T {
    if (this.#sqlite.inTransaction) return work()
    const result = this.#commit(work)
    for (const effect of this.#effects.splice(0)) effect()
    return result
  }

  /**
   * As `transaction`, but it shares one commit with the others that are asked for in this turn of the event loop,
   * and runs in that order. If any fails, each is run again by itself, so `work` must be safe to repeat.
   */
  grouped<T>(work: () => T): Promise<T> {
    if (this.#group.length === 0) setImmediate(() => this.#commitGroup(this.#group.splice(0)))
    return new Promise((resolve, reject) => {
      this.#group.push({ work, resolve: resolve as Write['resolve'], reject })
    })
  }

  /** Holds `effect` until the transaction under way has committed, and drops it if that fails. */
  afterCommit(effect: () => void): void {
    if (this.#sqlite.inTransaction) this.#effects.push(effect)
    else effect()
  }

  close(): void {
    this.#commitGroup(this.#group.splice(0))
    this.#sqlite.close()
    if (this.#file !== undefined) closeSync(this.#file)
    this.#file = undefined
  }

  /** The file's descriptor. It lasts as long as the connection, since closing it would drop SQLite's locks too. */
  get file(): number {
    if (this.#damage) throw this.#damage
    if (!this.#sqlite.open) throw new Error('The database is closed.')
    return (this.#file ??= openSync(this.path, 'r+'))
  }

  #commit<T>(work: () => T): T {
    try {
      return this.#atomically(work) as T
    } catch (error) {
      this.#effects = []
      throw this.#explain(error)
    }
  }

  #commitGroup(writes: Write[]): void {
    if (writes.length === 0) return
    let done: (Write & { result: unknown; effects: (() => void)[] })[]
    try {
      done = this.#commit(() =>
        writes.map((write) => ({ ...write, result: write.work(), effects: this.#effects.splice(0) })),
      )
    } catch (error) {
      if (writes.length === 1) writes[0]?.reject(error)
      else for (const write of writes) this.#commitGroup([write])
      return
    }
    for (const { result, effects, resolve, reject } of done) {
      try {
        for (const effect of effects) effect()
        resolve(result)
      } catch (error) {
        reject(error)
      }
    }
  }

  #prepare(sql: string): Sqlite.Statement {
    const known = this.#statements.get(sql)
    if (known) return known
    // SQLite plans a query again for each value of a bare parameter, which takes many times as long as running it.
    const statement = this.#sqlite.prepare(sql.replace(/(?<=[=<>] |LIMIT )(?=[?@])/g, '+'))
    this.#statements.set(sql, statement)
    return statement
  }

  /** Blanks secrets, since all text enters the file as a parameter. SQLite stores a boolean as 0 or 1. */
  #bindable(params: unknown[]): unknown[] {
    const bind = (value: unknown): unknown => {
      if (typeof value === 'boolean') return Number(value)
      return typeof value === 'string' ? this.secrets.blank(value) : value
    }
    return params.map((param) =>
      param?.constructor === Object
        ? Object.fromEntries(Object.entries(param).map(([name, value]) => [name, bind(value)]))
        : bind(param),
    )
  }

  #explain(error: unknown): unknown {
    if (error instanceof Sqlite.SqliteError && error.code === 'SQLITE_READONLY') return this.#damage ?? error
    const explained = storageErrorOf(error, this.path)
    if (explained?.isDamage && !this.#damage) {
      this.#damage = explained
      this.#sqlite.pragma('query_only = ON')
      markDamaged(this.path)
    }
    return explained ?? error
  }

  #migrate(migrations: readonly string[]): void {
    const version = Number(this.#sqlite.pragma('user_version', { simple: true }))
    if (version > migrations.length)
      throw conflict('database.tooNew', { path: this.path, format: version, known: migrations.length })
    this.#sqlite.pragma('journal_mode = WAL')
    // In WAL mode this survives any crash of a process; a power cut may cost the last commits, never the file.
    this.#sqlite.pragma('synchronous = NORMAL')
    // What is deleted is overwritten at once.
    this.#sqlite.pragma('secure_delete = ON')
    // 16 MB. An import would otherwise wait for the disk every few transactions.
    this.#sqlite.pragma('wal_autocheckpoint = 4000')
    if (version === migrations.length) return
    if (version > 0) backUp(this.#sqlite, version)
    // What earlier formats deleted still lies in their free pages, where erasing does not look.
    if (version > 0 && version < FIRST_FORMAT_THAT_OVERWRITES) this.#sqlite.exec('VACUUM')
    // Lets a migration edit the schema's text.
    this.#sqlite.unsafeMode(true)
    this.transaction(() => {
      for (const migration of migrations.slice(version)) this.#sqlite.exec(migration)
      this.#sqlite.pragma(`user_version = ${migrations.length}`)
    })
    this.#sqlite.unsafeMode(false)
  }
}
