import { dirname, relative } from 'node:path/posix'
import { coded, type Coded } from '#shared/language/coded'
import type { CallFacts, Target } from './facts'
import { foldCase, isInside, pathStyle } from './paths/style'
import type { PathPolicy } from './paths/path-policy'
import { setOf } from './shell/args'
import { variablesIn } from './shell/scope'
import { actionOn, pathName } from './wording'

// The built-in protections, which apply without any rule. Each returns its reason, or undefined.

export function touchesDataFolder({ targets, expanded, paths }: CallFacts): Coded | undefined {
  const target = guarded([...targets, ...(expanded?.targets ?? [])], paths).find(
    (each) =>
      each.names.some((name) => paths.isData(name)) ||
      (each.removes && paths.holdsData(each.entry) && !isCritical(each, paths)),
  )
  return target && coded('gate.dataFolder', { action: describe(target, paths) })
}

export function leavesWorktree({ targets, paths }: CallFacts): Coded | undefined {
  const target = guarded(targets, paths).find(
    ({ action, entry, real }) =>
      (action === 'write' || action === 'enter') &&
      [entry, real].some((name) => paths.isInMainCheckout(name)),
  )
  return target && coded('gate.worktree', { action: describe(target, paths) })
}

export function writesProtectedPath({ targets, paths }: CallFacts): Coded | undefined {
  for (const { action, names, written } of guarded(targets, paths)) {
    const name = action === 'write' ? names.map(protectedName).find(Boolean) : undefined
    if (name) return coded('gate.protected', { path: pathName(written, paths.policy), name })
  }
  return undefined
}

export function writesLink({ call, targets, paths }: CallFacts): Coded | undefined {
  const link = targets.find(
    ({ action, entry, real }) => call.name !== 'Bash' && action === 'write' && entry !== real,
  )
  if (!link) return undefined
  const path = pathName(link.written, paths.policy)
  return coded('gate.link', { path, tool: call.name, target: pathName(link.real, paths.policy) })
}

export function removesCriticalFolder({ targets, paths }: CallFacts): Coded | undefined {
  const target = targets.find((each) => each.removes && isCritical(each, paths))
  return target && coded('gate.vitalFolder', { path: pathName(target.written, paths.policy) })
}

/** The root, a top-level folder, home, the working folder or a parent of these. `folder/*` counts as `folder`. */
function isCritical({ path, real, pattern, uncertain }: Target, paths: PathPolicy): boolean {
  // `$DIR/*` is the root when the variable is empty, and `~name` is someone's home.
  if (uncertain && /[$`][^/]*\/\*?$|\/~[^/]*\/?$/.test(path)) return true
  const folder = foldCase(pattern !== undefined && /\/\*+$/.test(real) ? dirname(real) : real)
  const kept = [paths.policy.home, paths.policy.cwd].flatMap((each) => paths.aliasesOf(each))
  return pathStyle.isAtTop(folder) || kept.some((each) => isInside(folder, foldCase(each)))
}

/** Leaves out the agent's own files, such as its memory and saved output. */
function guarded(targets: readonly Target[], paths: PathPolicy): Target[] {
  return targets.filter(
    ({ entry, real, action }) => ![entry, real].every((path) => paths.isAgentsOwn(path, action)),
  )
}

function describe({ action, written }: Target, paths: PathPolicy): Coded {
  return actionOn(action, written, paths.policy)
}

// Writing to these can make git, a shell, an editor, a package manager or an agent run code later.
const FOLDERS = setOf('.git .vscode .idea .husky .cargo .devcontainer .yarn .mvn .claude')
const FILES = setOf(`.gitconfig .gitmodules .envrc .npmrc .mcp.json .claude.json .bashrc .bash_profile
  .bash_login .bash_aliases .bash_logout .zshrc .zprofile .zshenv .zlogin .zlogout .profile .yarnrc .yarnrc.yml
  .pnp.cjs .pnp.loader.mjs .pnpmfile.cjs bunfig.toml .bunfig.toml .bazelrc .bazelversion .bazeliskrc
  .pre-commit-config.yaml lefthook.yml lefthook.yaml .lefthook.yml .lefthook.yaml gradle-wrapper.properties
  maven-wrapper.properties .devcontainer.json .ripgreprc pyrightconfig.json`)

/** The parts of a `.claude` folder that hold work rather than settings. */
const WORK_FOLDERS = /\/\.claude\/(?:worktrees|plans|agent-memory(?:-local)?|projects\/[^/]+\/memory)(?=\/)/g

/** The name that makes a normalised path protected, if any does. */
export function protectedName(path: string): string | undefined {
  const rest = foldCase(path).replace(WORK_FOLDERS, '')
  if (`${rest}/`.includes('/.config/git/')) return '.config/git'
  const names = rest.split('/')
  return names.find((name, index) => FOLDERS.has(name) || (index === names.length - 1 && FILES.has(name)))
}

/** The files that hold the token and the transcripts. */
const PRIVATE_FILE = /(?:^|\/)(?:supervisor\.json|treeline\.db[\w.-]*)$/i

/**
 * The gate denies every path into the data folder that it can work out. This is for the rest: a command that
 * names the folder, and does something with it that shows only when it runs.
 */
export function mayReachDataFolder(facts: CallFacts): Coded | undefined {
  const { paths } = facts
  const expanded = facts.expanded ?? facts.script
  if (!expanded) return undefined
  const { env, home, dataFolder, readableFolders, writableFolders } = paths.policy
  const guesses = expanded.accesses.filter(({ uncertain }) => uncertain)
  const isOpaque = guesses.length > 0 || expanded.parts.some(({ effect }) => effect === 'runs')
  if (!isOpaque && !expanded.doubt) return undefined

  const open = [...readableFolders, ...writableFolders].filter((folder) => paths.isData(folder))
  const text = open.reduce(
    (rest, folder) => rest.replaceAll(foldCase(folder), ''),
    foldCase(expanded.source.replaceAll('\\ ', ' ')),
  )
  // From home, a single name such as `data` would be in too many commands.
  const fromHome = [relative(home, dataFolder)].filter((path) => /^(?!\.\.\/).*\//.test(path))
  const isNamed =
    [...paths.aliasesOf(dataFolder), ...fromHome].some((path) => namesFolder(text, foldCase(path))) ||
    variablesIn(expanded.source, env).some(([, value]) => paths.isData(pathStyle.fromNative(value))) ||
    guesses.some(({ path }) => PRIVATE_FILE.test(path)) ||
    (guesses.length > 0 &&
      expanded.parts.some(({ command }) => command.some(({ text }) => PRIVATE_FILE.test(text))))
  return isNamed ? coded('gate.mayReachDataFolder') : undefined
}

/** Whether the text has the whole path, and not just as a part of a longer one. */
function namesFolder(text: string, path: string): boolean {
  const pieces = text.split(path)
  const runsOn = (before: string): boolean => path.startsWith('/') && /[\w.-]$/.test(before)
  return pieces.slice(1).some((after, index) => !/^[\w.-]/.test(after) && !runsOn(pieces[index] ?? ''))
}
