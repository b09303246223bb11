import { homedir } from 'node:os'
import { join, relative } from 'node:path'
import type { Problem, Scope } from '#shared/definitions'
import type { ModelTable } from '#shared/models'
import type { Environment } from '#shared/session-options'
import type { Grant } from '#shared/trust'
import { grantsIn, type GrantTexts } from './grants'
import { isWithin, lineage, resolveWritten } from '../platform/paths'
import { findProject, realPathOf, type Project } from '../git/project'

/** What every reader needs during one load: where to look, and where to put what it must tell the user. */
export interface Context extends Project {
  home: string
  configFolder: string
  /** The paths by which a walk through project folders could meet the user's own `.claude`. */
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
    trusted: trustedFolders.some((folder) => isWithin(project.trustFolder, folder)),
    env,
    models,
    problems: [],
    awaitingTrust: [],
  }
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
