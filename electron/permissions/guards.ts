import { dirname } from 'node:path/posix'
import type { CallFacts, Target } from './facts'
import { folded, isInside } from './paths/inside'
import type { Places } from './paths/places'
import { protectedName } from './paths/protected'
import { spelling } from './paths/spelling'
import { doing, pathName } from './wording'

// What the gate guards with no rule from anyone. Each function gives its reason, or undefined.

export function touchesDataFolder({ targets, expanded, places }: CallFacts): string | undefined {
  const target = guarded([...targets, ...(expanded?.targets ?? [])], places).find(
    (each) =>
      each.names.some((name) => places.isData(name)) ||
      (each.removes && places.holdsData(each.entry) && !isVital(each, places)),
  )
  return target && `Tools cannot touch Treeline's data folder, which rules out ${describe(target, places)}.`
}

export function leavesWorktree({ targets, places }: CallFacts): string | undefined {
  const target = guarded(targets, places).find(
    ({ action, entry, real }) =>
      (action === 'write' || action === 'enter') &&
      [entry, real].some((name) => places.isInMainCheckout(name)),
  )
  return (
    target &&
    `This agent must stay in its worktree, which rules out ${describe(target, places)} in the main checkout.`
  )
}

export function writesProtectedPath({ targets, places }: CallFacts): string | undefined {
  for (const { action, names, written } of guarded(targets, places)) {
    const name = action === 'write' ? names.map(protectedName).find(Boolean) : undefined
    if (name)
      return `Changing ${pathName(written, places.policy)} needs approval, because ${name} is protected.`
  }
  return undefined
}

export function writesLink({ call, targets, places }: CallFacts): string | undefined {
  const link = targets.find(
    ({ action, entry, real }) => call.name !== 'Bash' && action === 'write' && entry !== real,
  )
  if (!link) return undefined
  const [name, target] = [link.written, link.real].map((path) => pathName(path, places.policy))
  return `${name} is a link, which ${call.name} does not write through. The file itself is ${target}.`
}

export function removesVitalFolder({ targets, places }: CallFacts): string | undefined {
  const target = targets.find((each) => each.removes && isVital(each, places))
  return target && `Removing ${pathName(target.written, places.policy)} needs approval in every mode.`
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

function describe({ action, written }: Target, places: Places): string {
  return doing(action, written, places.policy)
}
