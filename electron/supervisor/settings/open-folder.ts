import { homedir } from 'node:os'
import { parse } from 'node:path'
import { setTimeout as delay } from 'node:timers/promises'
import { execa } from 'execa'
import type { OpenTarget } from '#shared/customising'
import { conflict, notFound } from '#shared/errors'
import { coded, type Coded } from '#shared/language/coded'
import type { MachineAddress } from '#shared/machines'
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

export function openFolder(
  folder: string,
  target: OpenTarget,
  chosen: string | undefined,
  env: Environment,
): Promise<void> {
  const commands = chosen ? [chosen] : (USUAL[process.platform] ?? UNIX)[target]
  const words = commands.map((command) => wordsOf(command, folder, target))
  return startFirst(words, { cwd: folder, env, target, isChosen: Boolean(chosen) })
}

/** The path comes from the other machine, so it goes to the editor only inside a URL. */
export async function openRemoteFolder(
  { name, destination }: MachineAddress,
  folder: string,
  target: OpenTarget,
  chosen: string | undefined,
  env: Environment,
): Promise<void> {
  const path = folder.split('/').map(encodeURIComponent).join('/').replace(/^\/?/, '/')
  const host = destination.replace(/^ssh:\/\//, '')
  const words = (chosen ? [chosen] : EDITORS).flatMap((command) => {
    const [program = ''] = splitWords(command)
    const editor = parse(program).name.toLowerCase()
    if (/^(code|code-insiders|codium|cursor|windsurf)$/.test(editor))
      return [[program, '--folder-uri', `vscode-remote://ssh-remote+${host}${path}`]]
    return /^zed(itor)?$/.test(editor) ? [[program, `ssh://${host}${path}`]] : []
  })
  if (target !== 'editor' || words.length === 0) throw conflict('machine.noRemoteMode', { name, destination })
  await startFirst(words, { cwd: homedir(), env, target, isChosen: Boolean(chosen) })
}

/** Starts a program that outlives the supervisor. No shell is involved, so a path needs no quoting. */
async function startFirst(
  commands: string[][],
  { cwd, env, target, isChosen }: { cwd: string; env: Environment; target: OpenTarget; isChosen: boolean },
): Promise<void> {
  const missing: string[] = []
  for (const [program = '', ...args] of commands) {
    const options = {
      cwd,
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
      ended.code === 'ENOENT' || (process.platform === 'win32' && !isChosen && ended.exitCode === 1)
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
