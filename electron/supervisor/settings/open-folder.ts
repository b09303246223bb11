import { setTimeout as delay } from 'node:timers/promises'
import { execa } from 'execa'
import type { OpenTarget } from '#shared/customising'
import { conflict, notFound } from '#shared/errors'
import { coded, type Coded } from '#shared/language/coded'
import type { Environment } from '#shared/session-options'
import { splitWords } from '../../config/expand-skill'

/** A program that is still running after this long has opened. */
const START_MS = 1000
const PATH_MARK = '{path}'

type Commands = Record<OpenTarget, string[]>

const EDITORS = ['code', 'cursor', 'zed', 'subl', 'idea']
const UNIX: Commands = {
  editor: EDITORS,
  terminal: ['x-terminal-emulator', 'gnome-terminal', 'konsole', 'kitty', 'alacritty', 'xterm'],
  'file-manager': ['xdg-open'],
}
/** The first that is installed is used. */
const USUAL: Partial<Record<NodeJS.Platform, Commands>> = {
  darwin: {
    editor: [...EDITORS, 'open -a "Visual Studio Code"'],
    terminal: ['open -a Terminal {path}'],
    'file-manager': ['open -R'],
  },
  win32: {
    editor: EDITORS,
    terminal: ['cmd /c start cmd'],
    'file-manager': ['rundll32 url.dll,FileProtocolHandler'],
  },
}

const REMEDIES: Record<OpenTarget, Coded> = {
  editor: coded('open.nameEditor'),
  terminal: coded('open.nameTerminal'),
  'file-manager': coded('open.install'),
}

/** Starts a program that outlives the supervisor. No shell is involved, so the path needs no quoting. */
export async function openFolder(
  folder: string,
  target: OpenTarget,
  chosen: string | undefined,
  env: Environment,
): Promise<void> {
  const commands = chosen ? [chosen] : (USUAL[process.platform] ?? UNIX)[target]
  const missing: string[] = []
  for (const command of commands) {
    const [program = '', ...args] = wordsOf(command, folder, target)
    const options = {
      cwd: folder,
      env,
      extendEnv: false,
      detached: true,
      windowsHide: false,
      stdio: 'ignore',
      reject: false,
    } as const
    const started = execa(program, args, options)
    const ended = await Promise.race([started, delay(START_MS)])
    if (!ended?.failed) return
    // On Windows it is cmd that finds a program missing, and it says so only by its exit code.
    const isMissing =
      ended.code === 'ENOENT' || (process.platform === 'win32' && !chosen && ended.exitCode === 1)
    if (!isMissing) {
      const cause =
        ended.exitCode === undefined
          ? String(ended.code ?? ended.signal)
          : coded('summary.exitCode', { exitCode: String(ended.exitCode) })
      throw conflict('open.failed', { program, cause, remedy: REMEDIES[target] })
    }
    missing.push(program)
  }
  const names = missing.join(', ')
  throw notFound('open.notFound', { names, remedy: REMEDIES[target] })
}

/** A terminal starts in the folder, and would take it for a command to run if it were an argument. */
function wordsOf(command: string, folder: string, target: OpenTarget): string[] {
  const words = splitWords(command).map((word) => word.replaceAll(PATH_MARK, () => folder))
  return target === 'terminal' || command.includes(PATH_MARK) ? words : [...words, folder]
}
