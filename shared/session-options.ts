import { z } from 'zod'
import { attachmentsSchema } from './attachments'
import { EFFORTS } from './models'
import { PERMISSION_MODES } from './permissions'
import { rosterSchema } from './teams'
import { atMost, because } from './validation'

const MAX_MESSAGE_CHARS = 1_000_000

export const EMPTY_PROMPT = because('request.noPrompt')

export const messageTextSchema = z
  .string({ error: 'The prompt must be text.' })
  .refine(atMost(MAX_MESSAGE_CHARS), because('request.longPrompt'))

export const messageSchema = messageTextSchema.refine((text) => text.trim() !== '', EMPTY_PROMPT)

export const permissionModeSchema = z.enum(PERMISSION_MODES, {
  error: `The permission mode must be one of ${PERMISSION_MODES.join(', ')}.`,
})

export const effortSchema = z.enum(EFFORTS, { error: `The effort must be one of ${EFFORTS.join(', ')}.` })

/** How a session is set up. Paths are absolute. */
export const sessionOptionsSchema = z.object({
  cwd: z.string().trim().min(1, 'Choose a folder to work in.'),
  model: z.string().optional(),
  effort: effortSchema.optional(),
  permissionMode: permissionModeSchema.optional(),
  /** Rules, one to an element. */
  allowedTools: z.array(z.string()).optional(),
  disallowedTools: z.array(z.string()).optional(),
  addDirs: z.array(z.string()).optional(),
  /** The definition that the lead runs as. */
  agent: z.string().optional(),
  /** Definitions by name, as in `--agents`. */
  agents: z.record(z.string(), z.unknown()).optional(),
  pluginDirs: z.array(z.string()).optional(),
  /** Each is a file's path or a JSON text. */
  mcpConfigs: z.array(z.string()).optional(),
  /** Work in a git worktree of this name, or of a generated one. */
  worktree: z.union([z.literal(true), z.string()]).optional(),
  /** The branch, tag or commit that the worktree starts from. It implies a worktree. */
  base: z.string().trim().min(1, 'The base is empty.').optional(),
  /** Left out, the folder's settings decide. A session that they put in the sandbox keeps `settings`, and stays there. */
  sandbox: z.union([z.boolean(), z.literal('settings')]).optional(),
  maxBudgetUsd: z.number().positive('The budget must be more than zero.').optional(),
  /** Tried in order while a model stays overloaded. */
  fallbackModels: z.array(z.string()).optional(),
  /** How many replies the lead may make to one message. */
  maxTurns: z.int().positive('The limit of turns must be at least 1.').optional(),
  appendSystemPrompt: z.string().refine(atMost(MAX_MESSAGE_CHARS), because('request.longPrompt')).optional(),
  /** A file's path or a JSON text, which goes before all but managed settings. */
  settings: z.string().optional(),
  /** What the lead's result must fit. */
  jsonSchema: z.record(z.string(), z.unknown()).optional(),
})
export type SessionOptions = z.infer<typeof sessionOptionsSchema> & {
  /** Set by the supervisor once it has replaced a path in `settings` with that file's text. */
  settingsFile?: string
}

export const newSessionSchema = sessionOptionsSchema.extend({
  prompt: messageSchema,
  attachments: attachmentsSchema.optional(),
  name: z.string().optional(),
  runtime: z.string().optional(),
  team: rosterSchema.optional(),
})
export type NewSession = z.infer<typeof newSessionSchema>

export const environmentSchema = z.record(z.string(), z.string())
export type Environment = Readonly<Record<string, string>>

export function isSwitchedOn(env: Environment, name: `CLAUDE_${string}`): boolean {
  return /^(1|true)$/i.test(env[name] ?? '')
}
