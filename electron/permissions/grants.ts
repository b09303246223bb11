import type { Call } from '#shared/tool-calls'
import type { Arg } from './shell/args'
import type { Part, Script } from './shell/script'
import { hostOf } from './rules'

/**
 * The beginnings of commands that no further argument makes more harmful. Think of the worst flag before adding
 * one: `git branch -D`, `npm test --prefix ../other` and `gh pr view --jq env` are why those are not here.
 */
const SAFE_WITH_ANY_ARGUMENTS = [
  // They destroy nothing, and the gate checks each path that they are given.
  /^(?:mkdir|touch)$/,
  // These only list.
  /^docker (?:ps|images|(?:container|image|network|volume) ls)$/,
]
const LONGEST_PREFIX = 3

export function exactGrant(command: string): string {
  return `Bash(${command.trim().replace(/[\\*()]/g, '\\$&')})`
}

export function partGrant(part: Part, script: Script): string {
  const prefix = part.exactOnly ? undefined : prefixOf(part.command)
  if (prefix !== undefined) return `Bash(${prefix} *)`
  // Alone, `sh` or `rm $x` would stand for whatever it is fed.
  return exactGrant(part.hasStdin || /[$`]/.test(part.source) ? script.source : part.source)
}

/** The leading words of a command, if any arguments may safely follow them. */
function prefixOf(command: readonly Arg[]): string | undefined {
  const words = command.slice(0, LONGEST_PREFIX).map(({ source }) => source)
  return words
    .map((_word, index) => words.slice(0, index + 1).join(' '))
    .find((prefix) => SAFE_WITH_ANY_ARGUMENTS.some((pattern) => pattern.test(prefix)))
}

/** Matches this path alone. Brackets keep a last space from being trimmed off the rule. */
export function literalPattern(path: string): string {
  return path.replace(/[\\*?[\](){}]/g, '\\$&').replace(/\s$/, '[$&]')
}

export function pathGrant(tool: 'Read' | 'Edit', path: string, isFolder: boolean): string {
  const pattern = literalPattern(path)
  return `${tool}(/${isFolder ? `${pattern.replace(/\/$/, '')}/**` : pattern})`
}

export function toolGrant({ name, input }: Call): string {
  return name === 'WebFetch' ? `WebFetch(domain:${hostOf(input.url) ?? ''})` : name
}
