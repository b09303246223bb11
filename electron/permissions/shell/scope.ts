import { isAbsolute, resolve } from 'node:path/posix'
import { MAX_PATH_LENGTH } from '../access'
import { spelling } from '../paths/spelling'
import { literal, unknown, type Arg } from './arg'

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

/** What holds whichever of the two is the real one. It is `a` itself when `b` adds nothing. */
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

/** The scope after a successful `cd`, which takes `..` by its spelling and not through links. */
export function enter(scope: Scope, target: Arg): Scope {
  const text = spelling.fromNative(target.text)
  const folders = [...new Set(scope.folders.map((folder) => resolve(folder, text)))]
  if (
    target.kind !== 'literal' ||
    folders.some((each) => each.length > MAX_PATH_LENGTH || !spelling.isPlain(each))
  ) {
    return { ...scope, lost: true }
  }
  // Where `link/../name` is not there by its spelling, cd tries it through the link.
  const mayFollowLink = /[^./]\.*\/(?:\.?\/)*\.\.(?:\/|$)/.test(text)
  return { ...scope, folders, lost: mayFollowLink || (scope.lost && !isAbsolute(text)) }
}
