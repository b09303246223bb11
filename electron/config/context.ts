import { homedir } from 'node:os'
import { basename, dirname, join, relative } from 'node:path'
import type { Problem, Scope } from '#shared/definitions'
import { resolveModel, unknownModel, type ModelTable } from '#shared/models'
import { PERMISSION_MODES, type PermissionMode } from '#shared/permissions'
import type { Environment } from '#shared/session-options'
import type { Grant } from '#shared/trust'
import { gitIn } from '../git/git'
import { findProject, realPathOf, type Project } from '../git/project'
import { exists } from '../git/worktree'
import { isWithin, lineage, resolveWritten } from '../platform/paths'
import { grantsIn, type GrantTexts } from './grants'
import { fold, type Field } from './reading/field'
import { listFolder } from './reading/folders'

/** What every reader needs during one load: where to look, and where to put what it must tell the user. */
export interface Context extends Project {
  home: string
  configFolder: string
  /** The user's own `.claude`, which must not be taken for a project's when a project lies in the home folder. */
  userFolders: string[]
  managedFolder: string
  /** From `cwd` up to `root`. */
  projectFolders: string[]
  trusted: boolean
  env: Environment
  models: ModelTable
  problems: Problem[]
  awaitingTrust: Grant[]
}

export interface Plugin {
  name: string
  root: string
}

/** Where a definition or a skill comes from. */
export interface Origin {
  scope: Scope
  plugin?: Plugin
}

export interface ContextRequest {
  env: Environment
  /** Real paths, as `findProject` gives them. */
  trustedFolders: string[]
  models: ModelTable
}

export async function createContext(
  cwd: string,
  { env, trustedFolders, models }: ContextRequest,
): Promise<Context> {
  const home = setIn(env, 'HOME') ?? setIn(env, 'USERPROFILE') ?? homedir()
  const [project, realHome, configFolder] = await Promise.all([
    findProject(cwd),
    realPathOf(home),
    realPathOf(resolveWritten(setIn(env, 'CLAUDE_CONFIG_DIR') ?? '~/.claude', cwd, home)),
  ])
  return {
    ...project,
    home,
    configFolder,
    userFolders: [configFolder, join(realHome, '.claude')],
    managedFolder: setIn(env, 'TREELINE_MANAGED_DIR') ?? platformManagedFolder(),
    projectFolders: lineage(project.cwd).filter((folder) => isWithin(folder, project.root)),
    trusted: isTrusted(project, trustedFolders),
    env,
    models,
    problems: [],
    awaitingTrust: [],
  }
}

export function isTrusted({ trustFolder }: Project, trustedFolders: string[]): boolean {
  return trustedFolders.some((folder) => isWithin(trustFolder, folder))
}

/** An empty variable counts as unset. */
export function setIn(env: Environment, name: string): string | undefined {
  return env[name] === '' ? undefined : env[name]
}

function platformManagedFolder(): string {
  if (process.platform === 'darwin') return '/Library/Application Support/ClaudeCode'
  return process.platform === 'win32' ? 'C:\\Program Files\\ClaudeCode' : '/etc/claude-code'
}

/** A linked worktree's folder as it is in the main checkout. Elsewhere, the folder itself. */
export function inMainCheckout(folder: string, { root, trustFolder }: Project): string {
  return join(trustFolder, relative(root, folder))
}

/** Notes that these things in a project's file are ignored until the folder is trusted. */
export function holdForTrust(
  texts: GrantTexts,
  file: string,
  { root, trustFolder, awaitingTrust }: Pick<Context, 'root' | 'trustFolder' | 'awaitingTrust'>,
): void {
  const base = [root, trustFolder].find((folder) => isWithin(file, folder))
  awaitingTrust.push(...grantsIn(base === undefined ? file : relative(base, file), texts))
}

/**
 * The project's `.claude/<name>` folders, nearest first. The user's own folder is never one of them. A worktree
 * lacks whatever was not committed, so where it has no such folder, its main checkout's stands in.
 */
export async function projectFoldersNamed(name: string, context: Context): Promise<string[]> {
  const found = await Promise.all(
    context.projectFolders.map(async (folder) => {
      const main = inMainCheckout(folder, context)
      const isLacking = main !== folder && (await listFolder(join(folder, '.claude', name), [])).length === 0
      const claudeFolder = join(isLacking ? main : folder, '.claude')
      return context.userFolders.includes(claudeFolder) ? [] : [join(claudeFolder, name)]
    }),
  )
  return found.flat()
}

/**
 * Where to read a project's file. A worktree that lacks it borrows the main checkout's, unless that one is
 * committed, and so belongs to another branch.
 */
export async function ownOrBorrowed(path: string, project: Project & Pick<Context, 'env'>): Promise<string> {
  const main = inMainCheckout(path, project)
  if (main === path || (await exists(path)) || !(await exists(main))) return path
  const listing = gitIn(dirname(main), project.env)('ls-tree', 'HEAD', '--', basename(main))
  return (await listing.catch(() => '')) ? path : main
}

/** Divides things in order of priority into the first of each name, and the rest. */
export function firstOfEachName<Named extends { name: string }>(
  all: Named[],
): { kept: Named[]; hidden: Named[] } {
  const first = new Map(all.toReversed().map((item) => [item.name, item]))
  return {
    kept: all.filter((item) => first.get(item.name) === item),
    hidden: all.filter((item) => first.get(item.name) !== item),
  }
}

export function readPermissionMode(field: Field): PermissionMode | undefined {
  const mode = field.choice([...PERMISSION_MODES, 'manual'])
  return mode === 'manual' ? 'default' : mode
}

/** The model that a field names, unless it defers to another or, as reported, names none. */
export function readKnownModel(field: Field, { models, env }: Context): string | undefined {
  const name = field.text()
  if (name === undefined || ['inherit', 'default'].includes(fold(name))) return undefined
  if (resolveModel(name, models, env) !== undefined) return name
  field.warn(unknownModel(name).coded)
  return undefined
}
