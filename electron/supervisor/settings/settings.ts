import { EventEmitter } from 'node:events'
import { unwatchFile, watchFile } from 'node:fs'
import { isDeepStrictEqual } from 'node:util'
import type { z } from 'zod'
import { codedOf, conflict, invalid, messageOf, TreelineError } from '#shared/errors'
import { coded, joined, verbatim, type Coded } from '#shared/language/coded'
import { BUILT_IN_MODELS, describeModel, resolveModel, type ModelTable } from '#shared/models'
import {
  settingsSchema,
  type SettingsPatch,
  type SettingsReport,
  type StoredSettings,
} from '#shared/settings'
import { because, describeIssue, describeValue, isRecord } from '#shared/validation'
import { editJsonFile, mergeEdits, plainText, readWritten } from '../../config/writing/files'

/** The file is polled, since a watch on its folder would fire at every commit. */
const POLL_MS = 1000

export type Settings = Omit<StoredSettings, 'models'> & { models: ModelTable }

const fileSchema = settingsSchema.refine(
  (stored) =>
    stored.defaultModel === undefined || Object.values(tableOf(stored)).some((model) => model.isDefault),
  { path: ['defaultModel'], ...because('settings.unknownModel') },
)

function tableOf({ models, defaultModel }: StoredSettings): ModelTable {
  const merged = Object.entries(models).map(
    ([id, model]) => [id, { ...describeModel(id, BUILT_IN_MODELS), ...model }] as const,
  )
  const table = { ...BUILT_IN_MODELS, ...Object.fromEntries(merged) }
  const id = defaultModel && resolveModel(defaultModel, table)
  return id ? { ...table, [id]: { ...describeModel(id, table), isDefault: true } } : table
}

interface Fault {
  key: string
  why: Coded
}

function describeSetting(issue: z.core.$ZodIssue): Coded {
  const key = issue.path.join('.') || coded('settings.wholeFile')
  return issue.code === 'custom'
    ? describeIssue(issue)
    : coded('named-fault', { name: key, fault: describeValue(issue) })
}

function faultsIn(content: unknown): Fault[] {
  const wrongValues = (fileSchema.safeParse(content).error?.issues ?? []).map((issue) => ({
    key: String(issue.path[0]),
    why: describeSetting(issue),
  }))
  return [...misspeltKeys(content), ...wrongValues]
}

/** Unknown keys are ignored, for other versions' sake. But ignoring `dailyBudgetUSD` would drop a limit silently. */
function misspeltKeys(content: unknown): Fault[] {
  const letters = (key: string): string => key.toLowerCase().replace(/[\s_-]/g, '')
  return Object.keys(isRecord(content) ? content : {}).flatMap((key) => {
    const meant = Object.keys(settingsSchema.shape).find((known) => letters(known) === letters(key)) ?? key
    return meant === key ? [] : [{ key, why: coded('settings.misspelt', { key, meant }) }]
  })
}

/** Treeline's own settings.json. It emits `read` after each successful load, and `change` if the values differ. */
export class SettingsFile extends EventEmitter<{ change: []; read: [] }> {
  current: Settings = { ...settingsSchema.parse({}), models: BUILT_IN_MODELS }
  /** False while `current` is only the defaults, which may spend more than the file allows, or at another address. */
  hasBeenRead = false
  readonly #path: string

  constructor(path: string) {
    super()
    this.#path = path
    // Every agent may be waiting for the first successful load.
    this.setMaxListeners(0)
  }

  /** Reads the file now, and whenever it is edited. */
  follow(onFault: (error: unknown) => void): void {
    const read = (): void => {
      try {
        this.reload()
      } catch (error) {
        onFault(error)
      }
    }
    watchFile(this.#path, { interval: POLL_MS, persistent: false }, read)
    read()
  }

  stopFollowing(): void {
    unwatchFile(this.#path)
  }

  /** Throws what is wrong with the file, and then keeps the last good settings. */
  reload(): void {
    const content = this.#read()
    const faults = faultsIn(content).map(({ why }) => why)
    if (faults.length > 0) throw invalid('settings.fault', { path: this.#path, faults: joined(faults, '; ') })
    const stored = settingsSchema.parse(content)
    const before = this.current
    this.current = { ...stored, models: tableOf(stored) }
    if (!isDeepStrictEqual(before, this.current)) this.emit('change')
    this.hasBeenRead = true
    this.emit('read')
  }

  /** Reloads, and says what the file holds even if some of it is wrong. */
  inspect(): Omit<SettingsReport, 'baseUrl' | 'workspace'> {
    let sound = {}
    try {
      const content = this.#read()
      const wrong = faultsIn(content).map(({ key }) => key)
      const entries = Object.entries(isRecord(content) ? content : {})
      sound = Object.fromEntries(entries.filter(([key]) => !wrong.includes(key)))
      this.reload()
      return { path: this.#path, values: settingsSchema.parse(sound), fault: null }
    } catch (error) {
      return {
        path: this.#path,
        values: settingsSchema.parse(sound),
        fault: messageOf(error),
        why: codedOf(error),
      }
    }
  }

  /** Refuses a patch that adds a fault. Faults that the file already has can be fixed one at a time. */
  async save(patch: SettingsPatch): Promise<void> {
    let known: string[] = []
    try {
      await editJsonFile(
        this.#path,
        (content) => {
          known = faultsIn(content).map(({ key }) => key)
          return mergeEdits(content, patch)
        },
        (content) => {
          const fault = faultsIn(content).find(({ key }) => key in patch || !known.includes(key))
          if (fault) throw new TreelineError('invalid', joined([fault.why, verbatim('.')], ''))
        },
      )
    } catch (error) {
      if (error instanceof TreelineError && error.code === 'invalid') throw error
      throw conflict('settings.unwritable', { path: this.#path, cause: codedOf(error) })
    }
  }

  #read(): unknown {
    try {
      const text = plainText(readWritten(this.#path) ?? '')
      return text.trim() === '' ? {} : JSON.parse(text)
    } catch (error) {
      throw invalid('settings.notJson', { path: this.#path, cause: codedOf(error) })
    }
  }
}
