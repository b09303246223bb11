import { readFileSync, statSync } from 'node:fs'
import { z } from 'zod'
import { messageOf, TreelineError } from '#shared/errors'
import { BUILT_IN_MODELS, describeModel, MODEL_ALIASES, type ModelTable } from '#shared/models'

const MAX_BYTES = 1024 * 1024

const rate = z.number().nonnegative()
const count = z.number().int().positive()

const modelSchema = z
  .object({
    alias: z.enum(MODEL_ALIASES),
    price: z.object({ input: rate, output: rate, cacheWrite: rate, cacheRead: rate }),
    longPrompt: z.object({ above: count, factor: rate }),
    contextTokens: count,
    maxOutputTokens: count,
    adaptive: z.boolean(),
  })
  .partial()

const settingsSchema = z.object({
  maxConcurrentRequests: count.default(32),
  maxWorkers: count.optional(),
  sessionBudgetUsd: z.number().positive().default(20),
  dailyBudgetUsd: z.number().positive().default(100),
  maxAgentsPerSession: count.default(50),
  cleanupPeriodDays: z.number().nonnegative().default(30),
  deleteAfterDays: z.number().positive().optional(),
  backgroundPrompts: z.enum(['deny', 'ask']).default('deny'),
  editorCommand: z.string().trim().optional(),
  terminalCommand: z.string().trim().optional(),
  models: z
    .record(z.string(), modelSchema)
    .default({})
    .transform((overrides): ModelTable => {
      const merged = Object.entries(overrides).map(
        ([id, model]) => [id, { ...describeModel(id, BUILT_IN_MODELS), ...model }] as const,
      )
      return { ...BUILT_IN_MODELS, ...Object.fromEntries(merged) }
    }),
})

export type Settings = z.infer<typeof settingsSchema>

/** Treeline's own settings.json. It is read at the start and before new sessions are made. */
export class SettingsFile {
  current: Settings = settingsSchema.parse({})
  readonly #path: string

  constructor(path: string) {
    this.#path = path
  }

  /** Throws what is wrong with the file, and then keeps the last good settings. */
  reload(): void {
    const checked = settingsSchema.safeParse(this.#read())
    if (!checked.success) {
      const faults = checked.error.issues.map(
        ({ path, message }) => `${path.join('.') || 'the file'}: ${message}`,
      )
      throw new TreelineError('invalid', `${this.#path} has a wrong value. ${faults.join('; ')}.`)
    }
    this.current = checked.data
  }

  #read(): unknown {
    const stats = statSync(this.#path, { throwIfNoEntry: false })
    if (!stats) return {}
    try {
      if (!stats.isFile() || stats.size > MAX_BYTES) throw new Error('it must be a file of at most 1 MB')
      const text = new TextDecoder().decode(readFileSync(this.#path))
      return text.trim() === '' ? {} : JSON.parse(text)
    } catch (error) {
      throw new TreelineError('invalid', `${this.#path} cannot be read as UTF-8 JSON: ${messageOf(error)}.`)
    }
  }
}
