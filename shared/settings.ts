import { z } from 'zod'
import type { Coded } from './language/coded'
import { EFFORTS, MODEL_ALIASES } from './models'
import { because } from './validation'

const rate = z.number().nonnegative()
const count = z.number().int().positive()

const modelSchema = z
  .object({
    alias: z.enum(MODEL_ALIASES),
    price: z.object({
      input: rate,
      output: rate,
      cacheWrite: rate,
      cacheWrite1h: rate.optional(),
      cacheRead: rate,
    }),
    longPrompt: z.object({ above: count, factor: rate, outputFactor: rate.optional() }),
    fastFactor: rate,
    contextTokens: count,
    maxOutputTokens: count,
    adaptive: z.boolean(),
    efforts: z.array(z.enum(EFFORTS)),
  })
  .partial()

const runtimeSchema = z.object({
  command: z.array(z.string()).min(1).optional(),
  env: z.record(z.string(), z.string()).optional(),
})

/** Treeline's own settings.json. */
export const settingsSchema = z.object({
  maxConcurrentRequests: count.default(32),
  maxWorkers: count.optional(),
  sessionBudgetUsd: z.number().positive().default(20),
  dailyBudgetUsd: z.number().positive().default(100),
  maxAgentsPerSession: count.default(50),
  gitTimeoutSeconds: z.number().positive().max(86_400).default(600),
  machineTimeoutSeconds: count.max(3600).default(20),
  cleanupPeriodDays: z.number().nonnegative().default(30),
  deleteAfterDays: z.number().positive().optional(),
  backgroundPrompts: z.enum(['deny', 'ask']).default('deny'),
  handBackSeconds: count.max(86_400).default(120),
  unreadHandBackSeconds: count.max(86_400).default(10),
  editorCommand: z.string().trim().optional(),
  terminalCommand: z.string().trim().optional(),
  baseUrl: z.url({ protocol: /^https?$/, error: 'It must start with https:// or http://' }).optional(),
  defaultModel: z.string().trim().min(1).optional(),
  models: z.record(z.string(), modelSchema).default({}),
  runtimes: z
    .record(z.string(), runtimeSchema)
    .refine((runtimes) => !('treeline' in runtimes || 'imported' in runtimes), because('agent.reservedName'))
    .default({}),
})

export type StoredSettings = z.output<typeof settingsSchema>

/** A JSON merge patch (RFC 7396): objects merge, and null removes a key. */
export const settingsPatchSchema = z.partialRecord(settingsSchema.keyof(), z.unknown())
export type SettingsPatch = z.infer<typeof settingsPatchSchema>

export interface SettingsReport {
  path: string
  /** With the defaults filled in. A value that is wrong in the file shows as its default. */
  values: StoredSettings
  /** What is wrong with the file. While there is something, the last good settings stay in force. */
  fault: string | null
  /** `fault` as a code. */
  why?: Coded
  /** Where new sessions from the window send their requests. */
  baseUrl: { url: string; source: 'environment' | 'settings' | 'default' }
  /** The workspace that was given for the window's key. */
  workspace: string | null
}
