import { isAbsolute, resolve } from 'node:path/posix'
import type { Environment } from '#shared/session-options'
import { MAX_PATH_LENGTH } from '../access'
import { pathStyle } from '../paths/style'
import { literal, setOf, unknown, type Arg } from './args'

/** What is known of the shell at one point of a script. */
export interface Scope {
  /** Every folder that it may be in. There are several after a `cd` that may have failed. */
  folders: readonly string[]
  /** It may be in some other folder too. */
  lost: boolean
  /** The variables that the script has set, and HOME. */
  variables: ReadonlyMap<string, Arg>
}

/** The scope after a command, by its exit status. */
export interface Outcome {
  ok: Scope
  failed: Scope
}

const MAX_FOLDERS = 8

export function firstScope(cwd: string, variables: readonly (readonly [string, string])[]): Scope {
  return {
    folders: [cwd],
    lost: false,
    variables: new Map(variables.map(([name, value]) => [name, literal(value)])),
  }
}

export function always(scope: Scope): Outcome {
  return { ok: scope, failed: scope }
}

export function either({ ok, failed }: Outcome): Scope {
  return merge(ok, failed)
}

/** The scope that covers both branches. It is `a` itself when `b` adds nothing. */
export function merge(a: Scope, b: Scope): Scope {
  if (a === b) return a
  const all = [...new Set([...a.folders, ...b.folders])]
  const folders = all.slice(0, MAX_FOLDERS)
  const lost = a.lost || b.lost || all.length > MAX_FOLDERS
  const differing = [...new Set([...a.variables.keys(), ...b.variables.keys()])].filter((name) => {
    const [mine, theirs] = [a.variables.get(name), b.variables.get(name)]
    return mine?.kind !== 'unknown' && (mine?.text !== theirs?.text || mine?.kind !== theirs?.kind)
  })
  const isSame = folders.length === a.folders.length && lost === a.lost && differing.length === 0
  return isSame ? a : forget({ folders, lost, variables: a.variables }, differing)
}

export function assign(scope: Scope, name: string, value: Arg): Scope {
  return { ...scope, variables: new Map(scope.variables).set(name, value) }
}

export function forget(scope: Scope, names: readonly string[]): Scope {
  const forgotten = names.map((name): [string, Arg] => [name, unknown(`$${name}`)])
  return { ...scope, variables: new Map([...scope.variables, ...forgotten]) }
}

export function lookUp(scope: Scope, name: string): Arg | undefined {
  const [folder = '', ...others] = scope.folders
  if (name !== 'PWD' || scope.variables.has(name)) return scope.variables.get(name)
  return scope.lost || others.length > 0 ? unknown('$PWD') : literal(folder)
}

/** The scope after a successful `cd`, which resolves `..` in the text and not through links. */
export function enter(scope: Scope, target: Arg): Scope {
  const text = pathStyle.fromNative(target.text)
  const folders = [...new Set(scope.folders.map((folder) => resolve(folder, text)))]
  if (
    target.kind !== 'literal' ||
    folders.some((each) => each.length > MAX_PATH_LENGTH || !pathStyle.isPlain(each))
  ) {
    return { ...scope, lost: true }
  }
  // If `link/../name` does not exist when resolved as text, cd tries it through the link.
  const mayFollowLink = /[^./]\.*\/(?:\.?\/)*\.\.(?:\/|$)/.test(text)
  return { ...scope, folders, lost: mayFollowLink || (scope.lost && !isAbsolute(text)) }
}

const HARMLESS_SETTINGS = setOf(`CI NODE_ENV TZ LANG LANGUAGE LC_ALL LC_CTYPE LC_COLLATE LC_TIME LC_NUMERIC
  LC_MESSAGES CHARSET TERM COLORTERM COLUMNS NO_COLOR FORCE_COLOR LS_COLORS LSCOLORS GREP_COLOR GREP_COLORS
  GCC_COLORS TIME_STYLE BLOCK_SIZE BLOCKSIZE GOOS GOARCH GOEXPERIMENT GO111MODULE CGO_ENABLED RUST_BACKTRACE
  RUST_LOG PYTHONUNBUFFERED PYTHONDONTWRITEBYTECODE PYTEST_DISABLE_PLUGIN_AUTOLOAD PYTEST_DEBUG`)

/** Whether setting it for a program cannot change which code that program runs. */
export function isHarmlessSetting(name: string): boolean {
  return HARMLESS_SETTINGS.has(name)
}

const PUBLIC = setOf('? # $ ! PATH USER LOGNAME SHELL HOSTNAME OSTYPE UID RANDOM SECONDS BASH_VERSION')

/** Whether the variable's value is known to be neither a secret nor an option. */
export function isPublic(name: string): boolean {
  return PUBLIC.has(name) || isHarmlessSetting(name)
}

const SHELL_OWN = /^(?:_|IFS|PS\d|OPTIND|S?RANDOM|SECONDS|LINENO|E?UID|PPID|GROUPS|SHLVL|DIRSTACK|FUNCNAME)$/
const LIKELY_EXPORTED =
  /^(?:BASH|SHELL|GLOB|HIST|EPOCH|POSIX|EXEC|PIPE|LD_|DYLD_|GIT_|SSH_|XDG_|NODE_|NPM_|npm_|PYTHON|LESS|TMPDIR)|(?:PATH|HOME|PWD|ENV|PAGER|EDITOR|VISUAL|PROXY|_proxy|OPTS?|OPTIONS|FLAGS|CONFIG|HOST|_URL|PROFILE)$/

/** Whether a plain `NAME=value` may reach later commands: the shell reads it, or it is likely exported. */
export function affectsLaterCommands(name: string): boolean {
  return !isHarmlessSetting(name) && (SHELL_OWN.test(name) || LIKELY_EXPORTED.test(name))
}

/** The variables that a command may read, by the words in its text. `NAME=` only sets one. */
export function variablesIn(command: string, env: Environment = {}): [name: string, value: string][] {
  const words = new Set(command.match(/\b[a-z_]\w*\b(?!=)/gi))
  return Object.entries(env).filter(([name]) => words.has(name))
}
