import { z } from 'zod'
import type { ConfigReport, Problem, Scope } from './definitions'
import type { Verdict } from './permissions'
import { settingsPatchSchema, type SettingsReport } from './settings'
import type { TrustReview } from './trust'

const openTargetSchema = z.enum(['editor', 'terminal', 'file-manager'])
export type OpenTarget = z.infer<typeof openTargetSchema>

const editableScopeSchema = z.enum(['project', 'user'])
export type EditableScope = z.infer<typeof editableScopeSchema>

/** What a form can say of a definition: these keys of the frontmatter, and the body as `prompt`. */
export const FORM_KEYS = [
  ...['name', 'description', 'tools', 'disallowedTools', 'model', 'effort', 'permissionMode', 'maxTurns'],
  ...['skills', 'memory', 'background', 'isolation', 'color', 'initialPrompt', 'omitClaudeMd', 'prompt'],
] as const
export type FormKey = (typeof FORM_KEYS)[number]

/** Each value as a person types it. An empty one is unset. */
export type DefinitionForm = Record<FormKey, string>

export interface DefinitionList extends ConfigReport {
  /** Where a new definition goes. The home folder has no project folder of its own. */
  folders: Partial<Record<EditableScope, string>>
  /** Files that are meant as definitions and do not load. */
  unloaded: { path: string; scope: Scope }[]
}

export interface DefinitionFile {
  /** With `\n` line ends and no byte-order mark. Saving puts the file's own back. */
  text: string
  /** Null if the frontmatter cannot be read. */
  form: DefinitionForm | null
  /** Null for a definition that cannot be changed here. */
  version: string | null
}

/** A draft with its changes made. */
export interface DefinitionPreview extends Pick<DefinitionFile, 'text' | 'form'> {
  /** The frontmatter's keys that the form has no field for. */
  otherKeys: string[]
  /** The name that it would load under, or null if it would not load. */
  name: string | null
  problems: (Problem & { key?: FormKey })[]
}

/** One of Claude Code's settings files that bears on a folder. It may not exist yet. */
export interface RuleFile {
  path: string
  scope: Extract<Scope, 'managed' | 'project' | 'user'>
  rules: { verdict: Verdict; text: string; fault?: string; awaitsTrust: boolean }[]
  /** Faults that are no single rule's. */
  problems: Problem[]
}

const path = z.string().min(1, 'The path is empty.')
const cwd = path
const none = z.object({})
const draft = {
  cwd,
  text: z.string().max(1024 * 1024, 'The definition is over the limit of 1 MB. Shorten it.'),
  changes: z.partialRecord(z.enum(FORM_KEYS), z.string()).default({}),
}
const rule = z.object({
  cwd,
  path,
  verdict: z.enum(['allow', 'ask', 'deny']),
  rule: z.string().trim().min(1, 'The rule is empty.'),
})

export const CUSTOMISING_QUERIES = {
  'definitions.list': z.object({ cwd }),
  /** A built-in has no file, and goes by its name. */
  'definitions.read': z.union([z.object({ cwd, path }), z.object({ cwd, builtIn: z.string() })]),
  'definitions.preview': z.object(draft),
  'permissions.listRules': z.object({ cwd }),
  'settings.get': none,
  'trust.list': none,
  'trust.review': z.object({ path }),
}

export const CUSTOMISING_COMMANDS = {
  'definitions.create': z.object({ ...draft, scope: editableScopeSchema }),
  /** Refused with `conflict` unless the file is still at `version`, as is a deletion. */
  'definitions.update': z.object({ ...draft, path, version: z.string() }),
  'definitions.delete': z.object({ cwd, path, version: z.string() }),
  /** Starts the program on the supervisor's machine. */
  'folders.open': z.object({ path, target: openTargetSchema }),
  /** With `shown`, the digest of a `trust.review`, it is refused with `conflict` if that no longer holds. */
  'folders.trust': z.object({ path, trusted: z.boolean().default(true), shown: z.string().optional() }),
  /** Forgets a key that was typed. One in the environment takes over. */
  'key.remove': none,
  'permissions.addRule': rule,
  'permissions.removeRule': rule,
  'settings.update': z.object({ patch: settingsPatchSchema }),
  /** Takes a folder as `trust.list` gives it, whether or not it still exists. */
  'trust.revoke': z.object({ path }),
}

export interface CustomisingResults {
  'definitions.list': DefinitionList
  'definitions.read': DefinitionFile
  'definitions.preview': DefinitionPreview
  'definitions.create': { path: string }
  'definitions.update': DefinitionFile
  'definitions.delete': null
  'folders.open': null
  'folders.trust': { folder: string; trusted: boolean }
  'key.remove': null
  'permissions.listRules': RuleFile[]
  'permissions.addRule': null
  'permissions.removeRule': null
  'settings.get': SettingsReport
  'settings.update': SettingsReport
  'trust.list': string[]
  'trust.review': TrustReview
  'trust.revoke': null
}
