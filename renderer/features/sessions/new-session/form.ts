import { DEFAULT_RUNTIME } from '#shared/capabilities'
import type { Effort } from '#shared/models'
import type { PermissionMode } from '#shared/permissions'
import type { RuntimeInfo, RuntimeOption } from '#shared/runtimes'
import { messageSchema, type NewSession } from '#shared/session-options'
import { agentNameSchema, isReservedName } from '#shared/teams'
import { describeIssue } from '#shared/validation'
import { say, t } from '../../../ui/language'
import { isAbsolute, typedPath } from '../../../ui/paths'
import { typedNumber } from '../../../ui/typed-number'

export interface RosterRow {
  name: string
  agent: string
  model: string
}

export interface TryRow {
  runtime: string
  model: string
}

/** An empty choice is left to the project's settings. */
export interface Form {
  prompt: string
  /** The last one chosen, or null for this one. */
  machine: string | null
  /** Null until the user touches it, when the last session's folder stands in. */
  folder: string | null
  /** The last one chosen, which outlasts its session. Null until there is one. */
  runtime: string | null
  name: string
  model: string
  permissionMode: PermissionMode | ''
  effort: Effort | ''
  agent: string
  /** In USD, as typed. */
  budget: string
  /** Null until the user touches it, when it is on if another session works in the repository. */
  worktree: boolean | null
  /** Null until the user touches it, when the folder's settings decide. */
  sandbox: boolean | null
  /** Where the worktree starts, as typed. */
  base: string
  roster: RosterRow[]
  /** The tries after the first, which is the form's own runtime and model. */
  tries: TryRow[]
  fallbackModel: string
  maxTurns: string
  appendSystemPrompt: string
  /** Only a file, since the form is stored and settings may hold secrets. */
  settingsFile: string
}

export const EMPTY_FORM: Form = {
  prompt: '',
  machine: null,
  folder: null,
  runtime: null,
  name: '',
  model: '',
  permissionMode: '',
  effort: '',
  agent: '',
  budget: '',
  worktree: null,
  sandbox: null,
  base: '',
  roster: [],
  tries: [],
  fallbackModel: '',
  maxTurns: '',
  appendSystemPrompt: '',
  settingsFile: '',
}

/** The chosen runtime if it is still listed, or else the first that works or is nearest to working. */
export function runtimeOf({ runtime }: Form, runtimes: readonly RuntimeInfo[] | undefined): string {
  if (!runtimes) return runtime ?? DEFAULT_RUNTIME
  const found =
    runtimes.find(({ name }) => name === runtime) ??
    runtimes.find(({ available }) => available) ??
    runtimes.find(({ lacks }) => lacks === 'adapter')
  return found?.name ?? DEFAULT_RUNTIME
}

/** Until the runtime is known every option is sent, so that it is refused and not dropped. */
export function takes(runtime: RuntimeInfo | undefined, option: RuntimeOption): boolean {
  return runtime?.options.includes(option) ?? true
}

/** The form as it is shown for a runtime. What that lacks stays stored, in case the user switches back. */
export function shownFor(runtime: RuntimeInfo | undefined, form: Form): Form {
  const { modes, efforts } = runtime?.choices ?? {}
  const offered = <Value extends string>(value: Value, values: readonly string[] | undefined): Value | '' =>
    values?.includes(value) === false ? '' : value
  return {
    ...form,
    permissionMode: offered(form.permissionMode, modes),
    effort: takes(runtime, 'effort') ? offered(form.effort, efforts) : '',
    budget: takes(runtime, 'maxBudgetUsd') ? form.budget : '',
    agent: takes(runtime, 'agent') ? form.agent : '',
    roster: takes(runtime, 'team') ? form.roster : [],
    fallbackModel: takes(runtime, 'fallbackModels') ? form.fallbackModel : '',
    maxTurns: takes(runtime, 'maxTurns') ? form.maxTurns : '',
    appendSystemPrompt: takes(runtime, 'appendSystemPrompt') ? form.appendSystemPrompt : '',
    settingsFile: takes(runtime, 'settings') ? form.settingsFile : '',
  }
}

export function promptFault(prompt: string): string | undefined {
  const [issue] = messageSchema.safeParse(prompt).error?.issues ?? []
  return issue && say(describeIssue(issue))
}

export function folderFault(cwd: string): string | undefined {
  if (cwd === '') return t('Choose a folder to work in.')
  return isAbsolute(cwd) ? undefined : t('Give the folder’s full path, or start it with ~.')
}

export function budgetFault(budget: string): string | undefined {
  if (budget.trim() === '' || typedNumber(budget) > 0) return undefined
  return t('Give an amount above zero, such as 2.50.')
}

export function turnsFault(turns: string): string | undefined {
  const count = typedNumber(turns)
  if (turns.trim() === '' || (Number.isSafeInteger(count) && count > 0)) return undefined
  return t('Give a whole number above zero.')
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

function settingsPath(typed: string, cwd: string, home: string): string | undefined {
  const path = typedPath(typed, home)
  if (path === '') return undefined
  return isAbsolute(path) ? path : `${cwd}/${path}`
}

/** The session, and a copy of it for each further try. */
export function withTries(session: NewSession, tries: readonly TryRow[]): NewSession[] {
  return [session, ...tries.map(({ runtime, model }) => ({ ...session, runtime, model: model || undefined }))]
}

export function toNewSession(form: Form, cwd: string, home: string): NewSession {
  const team = form.roster.map(({ name, agent, model }) => ({
    name,
    agent: agent || undefined,
    model: model || undefined,
  }))
  return {
    prompt: form.prompt,
    cwd,
    runtime: form.runtime ?? undefined,
    name: form.name.trim() || undefined,
    model: form.model || undefined,
    permissionMode: form.permissionMode || undefined,
    effort: form.effort || undefined,
    agent: form.agent || undefined,
    maxBudgetUsd: form.budget.trim() ? typedNumber(form.budget) : undefined,
    worktree: form.worktree ? true : undefined,
    sandbox: form.sandbox ?? undefined,
    base: (form.worktree && form.base.trim()) || undefined,
    team: team.length > 0 ? team : undefined,
    fallbackModels: form.fallbackModel ? [form.fallbackModel] : undefined,
    maxTurns: form.maxTurns.trim() ? typedNumber(form.maxTurns) : undefined,
    appendSystemPrompt: form.appendSystemPrompt.trim() || undefined,
    settings: settingsPath(form.settingsFile, cwd, home),
  }
}
