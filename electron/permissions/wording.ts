import type { Rule } from '#shared/permissions'
import { oneLine } from '#shared/text'
import type { Access } from './access'
import { below } from './paths/inside'
import type { Policy } from './policy'

export function quoted(command: string): string {
  return `“${oneLine(command, 100)}”`
}

export function ruleName({ text, source }: Rule): string {
  return `${oneLine(text, 100)} from ${source}`
}

export function pathName(path: string, { cwd }: Policy): string {
  const rest = below(cwd, path)
  return oneLine(rest === undefined || rest === '' ? path : rest, 200)
}

const GERUNDS = { read: 'reading', list: 'listing', enter: 'working in', write: 'changing', mention: 'using' }

/** Such as "reading src/app.ts". */
export function doing(action: Access['action'], path: string, policy: Policy): string {
  return `${GERUNDS[action]} ${pathName(path, policy)}`
}

const MAX_LISTED = 4

export function listOf(
  items: readonly string[],
  type: 'conjunction' | 'disjunction' = 'conjunction',
): string {
  const all = [...new Set(items)]
  const shown =
    all.length > MAX_LISTED ? [...all.slice(0, MAX_LISTED - 1), `${all.length - MAX_LISTED + 1} more`] : all
  return new Intl.ListFormat('en-GB', { type }).format(shown)
}
