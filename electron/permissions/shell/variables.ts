import { setOf } from './arg'

const HARMLESS_SETTINGS = setOf(`CI NODE_ENV TZ LANG LANGUAGE LC_ALL LC_CTYPE LC_COLLATE LC_TIME LC_NUMERIC
  LC_MESSAGES CHARSET TERM COLORTERM COLUMNS NO_COLOR FORCE_COLOR LS_COLORS LSCOLORS GREP_COLOR GREP_COLORS
  GCC_COLORS TIME_STYLE BLOCK_SIZE BLOCKSIZE GOOS GOARCH GOEXPERIMENT GO111MODULE CGO_ENABLED RUST_BACKTRACE
  RUST_LOG PYTHONUNBUFFERED PYTHONDONTWRITEBYTECODE PYTEST_DISABLE_PLUGIN_AUTOLOAD PYTEST_DEBUG`)

/** Whether setting it for a program cannot change which code that program runs. */
export function isHarmlessSetting(name: string): boolean {
  return HARMLESS_SETTINGS.has(name)
}

const PUBLIC = setOf('? # $ ! PATH USER LOGNAME SHELL HOSTNAME OSTYPE UID RANDOM SECONDS BASH_VERSION')

/** Whether the environment's value is no secret, and no option either. */
export function isPublic(name: string): boolean {
  return PUBLIC.has(name) || isHarmlessSetting(name)
}

const SHELL_OWN = /^(?:_|IFS|PS\d|OPTIND|S?RANDOM|SECONDS|LINENO|E?UID|PPID|GROUPS|SHLVL|DIRSTACK|FUNCNAME)$/
const LIKELY_EXPORTED =
  /^(?:BASH|SHELL|GLOB|HIST|EPOCH|POSIX|EXEC|PIPE|LD_|DYLD_|GIT_|SSH_|XDG_|NODE_|NPM_|npm_|PYTHON|LESS|TMPDIR)|(?:PATH|HOME|PWD|ENV|PAGER|EDITOR|VISUAL|PROXY|_proxy|OPTS?|OPTIONS|FLAGS|CONFIG|HOST|_URL|PROFILE)$/

/** Whether a plain `NAME=value` may reach later commands: the shell reads it, or it is likely exported. */
export function steersCommands(name: string): boolean {
  return !isHarmlessSetting(name) && (SHELL_OWN.test(name) || LIKELY_EXPORTED.test(name))
}
