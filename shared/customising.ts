import { z } from 'zod'
import type { ConfigReport, Problem, Scope } from './definitions'
import type { Coded } from './language/coded'
import type { Verdict } from './permissions'

export const openTargetSchema = z.enum(['editor', 'terminal', 'file-manager'])
export type OpenTarget = z.infer<typeof openTargetSchema>

export const editableScopeSchema = z.enum(['project', 'user'])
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
  /** A rule's `fault` is its `why` in English. */
  rules: { verdict: Verdict; text: string; fault?: string; why?: Coded; awaitsTrust: boolean }[]
  /** Faults that are no single rule's. */
  problems: Problem[]
}
