import type { Effort } from '#shared/models'
import type { PermissionMode } from '#shared/permissions'
import { messageSchema, type NewSession } from '#shared/session-options'
import { agentNameSchema, isReservedName } from '#shared/teams'
import { t } from '../../../ui/language'
import { isAbsolute } from '../../../ui/paths'
import { typedNumber } from '../../../ui/typed-number'

export interface RosterRow {
  name: string
  agent: string
  model: string
}

/** An empty choice is left to the project's settings. */
export interface Form {
  prompt: string
  /** Null until the user touches it, when the last session's folder stands in. */
  folder: string | null
  name: string
  model: string
  permissionMode: PermissionMode | ''
  effort: Effort | ''
  agent: string
  /** In USD, as typed. */
  budget: string
  /** Null until the user touches it, when it is on if another session works in the repository. */
  worktree: boolean | null
  roster: RosterRow[]
}

export const EMPTY_FORM: Form = {
  prompt: '',
  folder: null,
  name: '',
  model: '',
  permissionMode: '',
  effort: '',
  agent: '',
  budget: '',
  worktree: null,
  roster: [],
}

export function promptFault(prompt: string): string | undefined {
  if (prompt.trim() === '') return t('The prompt is empty. Say what the agent should do.')
  if (messageSchema.safeParse(prompt).success) return undefined
  return t('The prompt is over the limit of 1,000,000 characters. Put it in a file instead.')
}

export function folderFault(cwd: string): string | undefined {
  if (cwd === '') return t('Choose a folder to work in.')
  return isAbsolute(cwd) ? undefined : t('Give the folder’s full path, or start it with ~.')
}

export function budgetFault(budget: string): string | undefined {
  if (budget.trim() === '' || typedNumber(budget) > 0) return undefined
  return t('Give an amount above zero, such as 2.50.')
}

/** What is wrong with each teammate's name, if anything. */
export function rosterFaults(roster: readonly RosterRow[]): (string | undefined)[] {
  const keys = roster.map(({ name }) => name.trim().normalize().toLowerCase())
  return keys.map((key, index) => {
    if (key === '') return t('Give the teammate a name.')
    if (keys.indexOf(key) < index) return t('Another teammate has this name.')
    if (isReservedName(key)) return t('The names "lead", "team-lead" and "user" are taken.')
    if (agentNameSchema.safeParse(key).success) return undefined
    return t('A name takes up to 64 letters, digits, "_", "." and "-".')
  })
}

export function toNewSession(form: Form, cwd: string): NewSession {
  const team = form.roster.map(({ name, agent, model }) => ({
    name,
    agent: agent || undefined,
    model: model || undefined,
  }))
  return {
    prompt: form.prompt,
    cwd,
    name: form.name.trim() || undefined,
    model: form.model || undefined,
    permissionMode: form.permissionMode || undefined,
    effort: form.effort || undefined,
    agent: form.agent || undefined,
    maxBudgetUsd: form.budget.trim() ? typedNumber(form.budget) : undefined,
    worktree: form.worktree ? true : undefined,
    team: team.length > 0 ? team : undefined,
  }
}
