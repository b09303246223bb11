import { join, resolve } from 'node:path/posix'
import ignore from 'ignore'
import { VERDICTS, type Verdict } from '#shared/permissions'
import { inputTest, MAX_GLOBSTARS, MAX_PATTERN_LENGTH } from '#shared/rules'
import type { Policy } from '../policy'
import { rulesOf, type GateRule } from '../rules'
import { foldCase, relativeInside } from './style'

/** The real path of a folder that the policy or one of its rules names. */
export type RealPaths = (path: string) => string

/** A Read or Edit rule, ready to match. */
export interface PathRule extends GateRule {
  /** The deepest path that holds all that it can match. */
  start: string
  matches: (path: string, isFolder: boolean) => boolean
}

/** A gitignore pattern and the folder that it starts from. */
interface Anchored {
  base: string
  pattern: string
  /** `fixed` names one place on the disk. The other two move with the agent into a worktree. */
  origin: 'fixed' | 'project' | 'cwd'
}

/** The Read and Edit rules of one verdict. Exceptions are folded into the rules that they apply to. */
export function pathRules(verdict: Verdict, policy: Policy, realOf: RealPaths): PathRule[] {
  const rules = rulesAboutPaths(verdict, policy)
  return rules.flatMap((rule, index) => {
    if (rule.specifier === undefined) return { ...rule, start: '/', matches: () => true }
    if (rule.specifier.startsWith('!')) return []
    const anchored = anchor(rule.specifier, rule, policy)
    if (!anchored) return []
    const exceptions = rules
      .slice(anchored.origin === 'cwd' && verdict !== 'allow' ? index + 1 : rules.length)
      .filter(
        ({ specifier, source, tool }) =>
          specifier?.startsWith('!') && source === rule.source && tool === rule.tool,
      )
      .flatMap((exception) => anchor(exception.specifier?.slice(1) ?? '', exception, policy) ?? [])
      .filter(({ origin }) => origin === 'cwd')
    const [base, start] = linkedPaths(anchored, verdict)
    const links = [base, start].filter((path) => realOf(path) !== path)
    return { ...rule, start, matches: matcher(anchored, exceptions, links, { verdict, policy, realOf }) }
  })
}

/** The paths whose real ones `pathRules` will ask for. */
export function pathsInRules(policy: Policy): string[] {
  return VERDICTS.flatMap((verdict) =>
    rulesAboutPaths(verdict, policy).flatMap((rule) => {
      const anchored = anchor(rule.specifier ?? '', rule, policy)
      return anchored ? linkedPaths(anchored, verdict) : []
    }),
  )
}

function rulesAboutPaths(verdict: Verdict, { rules }: Policy): GateRule[] {
  return rulesOf(rules, verdict).filter(
    ({ tool, specifier = '' }) => (tool === 'Read' || tool === 'Edit') && !inputTest(tool, specifier),
  )
}

function anchor(
  specifier: string,
  { verdict, root, specifier: written }: GateRule,
  policy: Policy,
): Anchored | undefined {
  const [lead = ''] = /^(?:\/\/|\/|~(?:\/|$)|(?:\.\.?(?:\/|$))*)/.exec(specifier) ?? []
  const canWiden = verdict !== 'allow' && !written?.startsWith('!')
  const pattern = withinLimits(specifier.slice(lead.length).replace(/\/{2,}/g, '/'), canWiden)
  if (pattern === undefined) return undefined
  const fromTop = `/${pattern || '**'}`
  if (lead === '//') return { base: '/', pattern: fromTop, origin: 'fixed' }
  if (lead === '/') return { base: resolve(root), pattern: fromTop, origin: 'project' }
  if (lead.startsWith('~')) return { base: resolve(policy.home), pattern: fromTop, origin: 'fixed' }
  if (lead.includes('..')) return { base: resolve(policy.cwd, lead), pattern: fromTop, origin: 'fixed' }
  const isAnyDepth = /^[^/]+\/?$/.test(pattern) || (verdict !== 'allow' && /^[^/]+\/\*\*$/.test(pattern))
  return { base: resolve(policy.cwd), pattern: isAnyDepth ? `**/${pattern}` : fromTop, origin: 'cwd' }
}

/** Past a limit, an allow rule or an exception is dropped, and any other rule is widened. */
function withinLimits(pattern: string, canWiden: boolean): string | undefined {
  const fitting = pattern.slice(0, pattern.lastIndexOf('/', MAX_PATTERN_LENGTH) + 1)
  const segments = (pattern.length > MAX_PATTERN_LENGTH ? `${fitting}**` : pattern).split('/')
  const stars = segments.flatMap((segment, index) => (/^\*{2,}$/.test(segment) ? index : []))
  const kept =
    stars.length > MAX_GLOBSTARS
      ? [...segments.slice(0, stars[MAX_GLOBSTARS - 1]), ...segments.slice(stars.at(-1))]
      : segments
  return canWiden || kept.join('/') === pattern ? kept.join('/') : undefined
}

/**
 * Where a link in a rule's own path is followed. A deny rule guards the real file by any name. An allow
 * rule follows only its base, or a link of the system's such as /tmp, so that no link can widen it.
 */
function linkedPaths({ base, pattern }: Anchored, verdict: Verdict): [base: string, start: string] {
  const segments = pattern.split('/').slice(1)
  const end = segments.findIndex((segment) => /[*?[\\]/.test(segment))
  const plain = end === -1 ? segments : segments.slice(0, end)
  return [base, resolve(base, ...plain.slice(0, verdict !== 'allow' ? undefined : base === '/' ? 1 : 0))]
}

/** A folder matches if whatever is in it would. */
const ANY_CHILD = '\u0001\u0001'
/** A worktree, or what was set aside of one. */
const COPY = /\/\.claude\/worktrees\/(?:\.ignored\/)?[^/]+/

function matcher(
  { base, pattern, origin }: Anchored,
  exceptions: readonly Anchored[],
  links: readonly string[],
  { verdict, policy, realOf }: { verdict: Verdict; policy: Policy; realOf: RealPaths },
): PathRule['matches'] {
  const fold = verdict === 'allow' ? (text: string): string => text : foldCase
  const patterns = [pattern, ...exceptions.map((exception) => `!${exception.pattern}`)]
  const rules = ignore({ ignorecase: verdict !== 'allow' }).add(
    patterns.map((each) => ({ pattern: verdict === 'allow' ? each : each.normalize('NFC') })),
  )
  const worktree = origin === 'fixed' ? undefined : policy.worktree
  const inCheckout = (path: string): string => {
    if (!worktree) return path
    const tops = [worktree.path, realOf(worktree.path)]
    return tops.flatMap((top) => moved(path, fold(top), fold(worktree.mainCheckout)))[0] ?? path
  }
  const aliases = links.map((link) => [fold(realOf(link)), fold(link)] as const)
  const top = inCheckout(fold(base))
  return (given, isFolder) => {
    const path = fold(given)
    const spellings = [path, ...aliases.flatMap(([real, link]) => moved(path, real, link))]
    if (verdict !== 'allow' && origin !== 'fixed' && COPY.test(path)) spellings.push(path.replace(COPY, ''))
    return spellings.some((spelling) => {
      const rest = relativeInside(top, inCheckout(spelling))
      if (rest === undefined) return false
      return (rest !== '' && rules.ignores(rest)) || (isFolder && rules.ignores(join(rest, ANY_CHILD)))
    })
  }
}

/** The path with one folder put in place of another, if it is inside that one. */
function moved(path: string, from: string, to: string): string[] {
  const rest = relativeInside(from, path)
  return rest === undefined ? [] : [join(to, rest)]
}
