import { relative } from 'node:path/posix'
import { coded, type Coded } from '#shared/language/coded'
import type { Environment } from '#shared/session-options'
import type { CallFacts } from './facts'
import { folded } from './paths/inside'
import { spelling } from './paths/spelling'

/** The files that hold the token and the transcripts. */
const PRIVATE_FILE = /(?:^|\/)(?:supervisor\.json|treeline\.db[\w.-]*)$/i

/** The variables that a command may read, by the words in its text. `NAME=` only sets one. */
export function variablesIn(command: string, env: Environment = {}): [name: string, value: string][] {
  const words = new Set(command.match(/\b[a-z_]\w*\b(?!=)/gi))
  return Object.entries(env).filter(([name]) => words.has(name))
}

/**
 * The gate denies every path into the data folder that it can work out. This is for the rest: a command that
 * names the folder, and does something with it that shows only when it runs.
 */
export function mayReachDataFolder(facts: CallFacts): Coded | undefined {
  const { places } = facts
  const expanded = facts.expanded ?? facts.script
  if (!expanded) return undefined
  const { env, home, dataFolder, readableFolders, writableFolders } = places.policy
  const guesses = expanded.accesses.filter(({ uncertain }) => uncertain)
  const isOpaque = guesses.length > 0 || expanded.parts.some(({ effect }) => effect === 'runs')
  if (!isOpaque && !expanded.doubt) return undefined

  const open = [...readableFolders, ...writableFolders].filter((folder) => places.isData(folder))
  const text = open.reduce(
    (rest, folder) => rest.replaceAll(folded(folder), ''),
    folded(expanded.source.replaceAll('\\ ', ' ')),
  )
  // From home, a single name such as `data` would be in too many commands.
  const fromHome = [relative(home, dataFolder)].filter((path) => /^(?!\.\.\/).*\//.test(path))
  const isNamed =
    [...places.spellings(dataFolder), ...fromHome].some((path) => namesFolder(text, folded(path))) ||
    variablesIn(expanded.source, env).some(([, value]) => places.isData(spelling.fromNative(value))) ||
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
