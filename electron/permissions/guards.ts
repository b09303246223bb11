import { dirname } from 'node:path/posix'
import { coded, type Coded } from '#shared/language/coded'
import type { CallFacts, Target } from './facts'
import { folded, isInside } from './paths/inside'
import type { Places } from './paths/places'
import { protectedName } from './paths/protected'
import { spelling } from './paths/spelling'
import { actionOn, pathName } from './wording'

// What the gate guards with no rule from anyone. Each function gives its reason, or undefined.

export function touchesDataFolder({ targets, expanded, places }: CallFacts): Coded | undefined {
  const target = guarded([...targets, ...(expanded?.targets ?? [])], places).find(
    (each) =>
      each.names.some((name) => places.isData(name)) ||
      (each.removes && places.holdsData(each.entry) && !isVital(each, places)),
  )
  return target && coded('gate.dataFolder', { action: describe(target, places) })
}

export function leavesWorktree({ targets, places }: CallFacts): Coded | undefined {
  const target = guarded(targets, places).find(
    ({ action, entry, real }) =>
      (action === 'write' || action === 'enter') &&
      [entry, real].some((name) => places.isInMainCheckout(name)),
  )
  return target && coded('gate.worktree', { action: describe(target, places) })
}

export function writesProtectedPath({ targets, places }: CallFacts): Coded | undefined {
  for (const { action, names, written } of guarded(targets, places)) {
    const name = action === 'write' ? names.map(protectedName).find(Boolean) : undefined
    if (name) return coded('gate.protected', { path: pathName(written, places.policy), name })
  }
  return undefined
}

export function writesLink({ call, targets, places }: CallFacts): Coded | undefined {
  const link = targets.find(
    ({ action, entry, real }) => call.name !== 'Bash' && action === 'write' && entry !== real,
  )
  if (!link) return undefined
  const path = pathName(link.written, places.policy)
  return coded('gate.link', { path, tool: call.name, target: pathName(link.real, places.policy) })
}

export function removesVitalFolder({ targets, places }: CallFacts): Coded | undefined {
  const target = targets.find((each) => each.removes && isVital(each, places))
  return target && coded('gate.vitalFolder', { path: pathName(target.written, places.policy) })
}

/** The root, a folder at the top, home, the working folder, a parent of those, or all that is in one. */
function isVital({ path, real, pattern, uncertain }: Target, places: Places): boolean {
  // `$DIR/*` is the root when the variable is empty, and `~name` is someone's home.
  if (uncertain && /[$`][^/]*\/\*?$|\/~[^/]*\/?$/.test(path)) return true
  const folder = folded(pattern !== undefined && /\/\*+$/.test(real) ? dirname(real) : real)
  const kept = [places.policy.home, places.policy.cwd].flatMap((each) => places.spellings(each))
  return spelling.isAtTop(folder) || kept.some((each) => isInside(folder, folded(each)))
}

/** All but the targets in the folders that are the agent's to use. */
function guarded(targets: readonly Target[], places: Places): Target[] {
  return targets.filter(
    ({ entry, real, action }) => ![entry, real].every((path) => places.isOpen(path, action)),
  )
}

function describe({ action, written }: Target, places: Places): Coded {
  return actionOn(action, written, places.policy)
}
