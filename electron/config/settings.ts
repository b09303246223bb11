import { dirname, join } from 'node:path'
import type { Problem, Scope } from '#shared/definitions'
import type { Rule } from '#shared/permissions'
import type { SessionOptions } from '#shared/session-options'
import { holdForTrust, inMainCheckout, ownOrBorrowed, type Context } from './context'
import { SETTINGS_FLAG } from './given-settings'
import { hookText, variableTexts } from './grants'
import { isWithin, resolveWritten } from '../platform/paths'
import { holderOfWorktree } from '../git/project'
import { Field } from './reading/field'
import { listFolder } from './reading/folders'
import { looseningTexts, mergeSandbox, onlyTightening } from './sandbox-settings'
import {
  readRules,
  readSettingsFile,
  type ListValues,
  type SettingsFile,
  type SettingsPlace,
  type SingleValues,
} from './settings-file'
import type { Profile } from './profile'

/** Every scope's settings, merged. */
export interface Settings
  extends
    SingleValues,
    ListValues,
    Pick<Profile, 'projectRoot' | 'sandbox' | 'settingsFiles' | 'unreadableSettings'> {
  /** Only managed settings can turn off managed hooks. */
  runsHooksOf: (scope: Scope) => boolean
}

export async function loadSettings(options: SessionOptions, context: Context): Promise<Settings> {
  const places = await settingsPlaces(context)
  const found = await Promise.all(
    withGiven(places, options, context).map((place) => readSettingsFile(place, context)),
  )
  const files = found.flatMap((file) =>
    file?.scope === 'project' ? asProjectFile(file, context) : (file ?? []),
  )
  const lowestFirst = files.toReversed()
  const values = merge(lowestFirst.map((file) => file.values))
  const bypassDisabled = files.some((file) => file.bypassDisabled)
  const managed = files.filter(({ scope }) => scope === 'managed')
  const others = files.filter(({ scope }) => scope !== 'managed')
  const allHooksOff = managed.find((file) => 'disableAllHooks' in file.values)?.values.disableAllHooks
  const runsHooksOf = (scope: Scope): boolean => !(scope === 'managed' ? allHooksOff : values.disableAllHooks)
  const addDirs = (options.addDirs ?? []).map((folder) => resolveWritten(folder, context.cwd, context.home))

  return {
    ...values,
    defaultMode:
      bypassDisabled && values.defaultMode === 'bypassPermissions' ? undefined : values.defaultMode,
    model: defaultModelOver(files, context) ?? values.model,
    projectRoot: files.find(({ scope }) => scope === 'project')?.root ?? context.root,
    rules: [
      ...managed.flatMap((file) => file.rules),
      ...optionRules(options, context),
      ...others.flatMap((file) => file.rules),
    ],
    settingsFiles: places.map(({ path }) => path),
    unreadableSettings: files.filter((file) => file.unreadable).map((file) => file.path),
    extraFolders: [...new Set([...addDirs, ...files.flatMap((file) => file.extraFolders)])],
    hooks: files.flatMap((file) => (runsHooksOf(file.scope) ? file.hooks : [])),
    runsHooksOf,
    sandbox: mergeSandbox(
      managed.map((file) => file.sandbox),
      others.map((file) => file.sandbox),
      options.sandbox,
    ),
    env: merge(lowestFirst.map((file) => file.env)),
    plugins: merge(lowestFirst.map((file) => file.plugins)),
    servers: {
      enableAll: files.find((file) => file.servers.enableAll !== undefined)?.servers.enableAll,
      enabled: files.flatMap((file) => file.servers.enabled),
      disabled: files.flatMap((file) => file.servers.disabled),
    },
    bypassDisabled,
  }
}

/** `--settings` are the user's own word, so they need no trust, and only managed settings go before them. */
function withGiven(
  places: SettingsPlace[],
  { settings: text, settingsFile }: SessionOptions,
  { cwd }: Context,
): SettingsPlace[] {
  if (text === undefined) return places
  const root = settingsFile ? dirname(settingsFile) : cwd
  const index = places.findIndex(({ scope }) => scope !== 'managed')
  return places.toSpliced(index, 0, { path: settingsFile ?? SETTINGS_FLAG, scope: 'user', root, text })
}

/** Treeline's own default goes before the one that the user keeps for Claude Code, but not before a project's. */
function defaultModelOver(files: SettingsFile[], { models }: Context): string | undefined {
  if (files.some(({ scope, text, values }) => (scope !== 'user' || text) && values.model)) return undefined
  return Object.keys(models).find((id) => models[id]?.isDefault)
}

function merge<Values extends object>(layers: Values[]): Values {
  return Object.assign({}, ...layers) as Values
}

/** Highest priority first. */
export async function settingsPlaces(context: Context): Promise<SettingsPlace[]> {
  const { managedFolder, configFolder, userFolders, root, projectFolders } = context
  const unlisted: Problem[] = []
  const dropIns = await listFolder(join(managedFolder, 'managed-settings.d'), unlisted)
  const managedPaths = [
    // What could not be listed may hold deny rules. Reading it fails too, and says so.
    ...unlisted.map(({ path }) => path),
    ...dropIns
      .map(({ path }) => path)
      .filter((path) => path.endsWith('.json'))
      .reverse(),
    join(managedFolder, 'managed-settings.json'),
  ]
  const userPath = join(configFolder, 'settings.json')
  const userFiles = userFolders.map((folder) => join(folder, 'settings.json'))
  const inProject = await Promise.all(projectFolders.map((folder) => projectPlaces(folder, context)))
  const project = inProject.flat().filter(({ path }) => !userFiles.includes(path))
  return [
    ...managedPaths.map((path): SettingsPlace => ({ path, scope: 'managed', root })),
    ...project,
    { path: userPath, scope: 'user', root: configFolder },
  ]
}

export function localSettingsOf(project: string): string {
  return join(project, '.claude', 'settings.local.json')
}

/** A worktree goes by its main checkout's local settings and its own shared ones. The other two only restrict. */
async function projectPlaces(root: string, context: Context): Promise<SettingsPlace[]> {
  const local = localSettingsOf(root)
  const shared = join(root, '.claude', 'settings.json')
  const inForce = [inMainCheckout(local, context), await ownOrBorrowed(shared, context)]
  const all = new Set([...inForce, local, shared, inMainCheckout(shared, context)])
  return Array.from(all, (path) => ({
    path,
    scope: 'project',
    root,
    ...(!inForce.includes(path) && { onlyRestricts: true }),
  }))
}

function asProjectFile(file: SettingsFile, context: Context): SettingsFile {
  const mainRoot = inMainCheckout(file.root, context)
  // In a worktree, a rule such as Read(/secrets/**) must go on guarding the main checkout's copy too.
  const alsoInMain = (rule: Rule): boolean =>
    mainRoot !== file.root && rule.verdict !== 'allow' && /^\w+\(\/(?!\/)/.test(rule.text)
  // An uncommitted settings file's hooks run from the main checkout, where their scripts probably are.
  const isBorrowed =
    holderOfWorktree(context.root) === context.trustFolder && !isWithin(file.path, context.root)
  const rooted = {
    ...file,
    rules: file.rules.flatMap((rule) => (alsoInMain(rule) ? [rule, { ...rule, root: mainRoot }] : rule)),
    hooks: file.hooks.map((hook) => ({ ...hook, projectRoot: isBorrowed ? mainRoot : file.root })),
  }
  if (file.onlyRestricts)
    return { ...withoutGrants(rooted), values: {}, servers: { enabled: [], disabled: file.servers.disabled } }
  return context.trusted ? rooted : withholdUntilTrusted(rooted, context)
}

function withoutGrants(file: SettingsFile): SettingsFile {
  const rules = file.rules.filter(({ verdict }) => verdict !== 'allow')
  const sandbox = onlyTightening(file.sandbox)
  return { ...file, rules, sandbox, extraFolders: [], hooks: [], env: {}, plugins: {} }
}

/** Keeps what only restricts. Turning hooks or plugins off waits too, since they may be the user's guards. */
function withholdUntilTrusted(file: SettingsFile, context: Context): SettingsFile {
  const { defaultMode, disableAllHooks, worktreeSetup, mergeCheck, ...values } = file.values
  holdForTrust(
    {
      rule: file.rules.filter(({ verdict }) => verdict === 'allow').map(({ text }) => text),
      folder: file.extraFolders,
      sandbox: looseningTexts(file.sandbox),
      hook: file.hooks.map(hookText),
      variable: variableTexts(file.env),
      plugin: Object.entries(file.plugins).map(([id, isOn]) => `${id}: ${isOn}`),
      mode: defaultMode && [defaultMode],
      setup: worktreeSetup && [worktreeSetup.command],
      check: mergeCheck && [mergeCheck.command],
      'hooks-off': disableAllHooks ? ['disableAllHooks'] : [],
    },
    file.path,
    context,
  )
  return { ...withoutGrants(file), values }
}

function optionRules({ allowedTools, disallowedTools }: SessionOptions, { cwd, problems }: Context): Rule[] {
  return [
    ...readRules(new Field(disallowedTools, { path: '--disallowedTools', problems }), 'deny', cwd),
    ...readRules(new Field(allowedTools, { path: '--allowedTools', problems }), 'allow', cwd),
  ]
}
