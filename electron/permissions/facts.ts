import { posix } from 'node:path'
import { setImmediate } from 'node:timers/promises'
import { coded } from '#shared/language/coded'
import type { Call } from '#shared/tool-calls'
import { MAX_PATH_LENGTH, type Access, type GitReach } from './access'
import { variablesIn } from './shell/scope'
import { expandGlob, listFiles, pathTracer, statsOf, type GlobBudget, type Trace } from './paths/disk'
import { listGitFiles } from './paths/git-files'
import { isInside, pathStyle } from './paths/style'
import { PathPolicy } from './paths/path-policy'
import type { Policy } from './policy'
import { readRequest, type Request } from './request'
import { readScript } from './shell/read-script'
import type { Script } from './shell/script'

/** An access to one path, with what the file system says about that path. */
export interface Target extends Access, Trace {
  isFolder: boolean
  /** Set for a file that the call does not name, but would reach by going through this folder. */
  foundIn?: string
}

/** All that a decision rests on. */
export interface CallFacts extends Request {
  targets: readonly Target[]
  paths: PathPolicy
  /** The script with its variables filled in from the environment, for the data folder's guard alone. */
  expanded?: Script & { targets: readonly Target[] }
}

const MAX_PATH_DEPTH = 64
const MAX_GLOB_ENTRIES = 20_000
const MAX_LINKED_FILES = 200
const MAX_SEARCHES = 32

export async function gatherFacts(call: Call, policy: Policy): Promise<CallFacts> {
  const request = await inOwnRepository(readRequest(call, policy), policy)
  const trace = pathTracer()
  const paths = await PathPolicy.resolve(policy, trace)
  const finder = new TargetFinder(paths, trace)
  const accesses = request.accesses.filter(({ action, path }) => action !== 'mention' || isWithinLimits(path))
  if (!accesses.every(({ path }) => isWithinLimits(path))) {
    const fault = coded('gate.pathTooLong', { length: MAX_PATH_LENGTH, depth: MAX_PATH_DEPTH })
    return { ...request, fault, targets: [], paths }
  }
  if (!request.script && !accesses.every(({ path }) => pathStyle.isPlain(path))) {
    return { ...request, fault: coded('gate.windowsPath'), targets: [], paths }
  }
  const distinct = new Map(accesses.map((access) => [JSON.stringify(access), access]))
  const targets: Target[][] = []
  for (const access of distinct.values())
    targets.push(
      await finder.targetsOf({ ...access, git: access.git && afterEarlierParts(access.git, request.script) }),
    )
  return { ...request, targets: targets.flat(), paths, expanded: await expand(request, finder) }
}

/** After `cd` to a subfolder, git still finds the agent's own repository, unless another is there or is being made. */
async function inOwnRepository(request: Request, policy: Policy): Promise<Request> {
  const { call, place, accesses } = request
  if (!place || place.start === place.own || accesses.some(({ action }) => action === 'write')) return request
  const trace = pathTracer()
  const [own, start] = await Promise.all([trace(place.own), trace(place.start)])
  if (!isInside(own.real, start.real)) return request
  for (let folder = start.real; folder.length > own.real.length; folder = posix.dirname(folder))
    if ((await statsOf(`${folder}/.git`)) ?? (await statsOf(`${folder}/HEAD`))) return request
  return readRequest(call, policy, place.start)
}

async function expand({ script, place }: Request, finder: TargetFinder): Promise<CallFacts['expanded']> {
  const { home, env } = finder.paths.policy
  const variables = variablesIn(script?.source ?? '', env).filter(([name]) => !/^(HOME|PWD)$/.test(name))
  if (!script || !place || variables.length === 0) return undefined
  const expanded = readScript(script.source, place, home, variables)
  const seen = new Set(script.accesses.map(({ path }) => path))
  const targets: Target[] = []
  for (const access of expanded.accesses) {
    if (!seen.has(access.path) && isWithinLimits(access.path))
      targets.push(...(await finder.targetsOf(access)))
  }
  return { ...expanded, targets }
}

/** Widens the reach if another part of the command may check out, commit or add before this one runs. */
function afterEarlierParts(reach: GitReach, script: Script | undefined): GitReach {
  const changes = script?.parts.flatMap(({ changesRepository }) => changesRepository ?? []) ?? []
  if (changes.length === 0) return reach
  const untracked = (['all', 'unignored'] as const).find((kind) =>
    changes.some((each) => each.untracked === kind),
  )
  return { ...reach, depth: 'all', untracked }
}

function isWithinLimits(path: string): boolean {
  return path.length <= MAX_PATH_LENGTH && path.split('/').length <= MAX_PATH_DEPTH
}

/** Finds the files that one call touches. Past a limit on the work, a target is marked uncertain. */
class TargetFinder {
  readonly #globs: GlobBudget = { entries: MAX_GLOB_ENTRIES }
  #searches = 0

  constructor(
    readonly paths: PathPolicy,
    readonly trace: (path: string) => Promise<Trace>,
  ) {}

  async targetsOf(access: Access): Promise<Target[]> {
    const matches = access.pattern === undefined ? [] : await expandGlob(access.pattern, this.#globs)
    // The glob itself stays: bash passes it on when nothing matches, and `rm ~/*` is known by it.
    const uncertain = access.uncertain === true || !matches
    const needsNoRule = access.needsNoRule === true || Boolean(matches?.length)
    const targets = [await this.#locate({ ...access, uncertain, needsNoRule })]
    for (const path of matches ?? [])
      targets.push(await this.#locate({ ...access, path, pattern: undefined }))
    const found: Target[][] = []
    for (const target of targets) {
      if (target.isFolder && target.below) found.push(await this.#search(target))
      if (target.git && !target.uncertain) found.push(await this.#searchRepository(target, target.git))
    }
    return [...targets, ...found.flat()]
  }

  async #locate(access: Access): Promise<Target> {
    const trace = await this.trace(access.path)
    const stats = access.action === 'mention' ? undefined : await statsOf(trace.real)
    const isFolder = stats?.isDirectory() ?? (access.makesFolder === true || access.path.endsWith('/'))
    if (access.child === undefined || !isFolder) return { ...access, ...trace, isFolder }
    return this.#locate({ ...access, path: `${access.path}/${access.child}`, child: undefined })
  }

  /** A restricted file that git may print, if there is one. */
  async #searchRepository(folder: Target, reach: GitReach): Promise<Target[]> {
    const { paths } = this
    const rules = [...paths.rulesFor('deny', 'read'), ...paths.rulesFor('ask', 'read')]
    if (rules.length === 0) return []
    const files =
      ++this.#searches > MAX_SEARCHES ? undefined : await listGitFiles(folder.real, reach, paths.policy.home)
    if (!files) return [{ ...folder, uncertain: true }]
    for (const [index, path] of files.entries()) {
      if (index % 500 === 0) await setImmediate()
      if (rules.some((rule) => rule.matches(path, false))) {
        const file = await this.#locate({ action: 'read', path, git: reach, needsNoRule: true })
        return [{ ...file, foundIn: folder.written }]
      }
    }
    return []
  }

  /** The files below a folder that could change the decision: a restricted one, and those linked from outside. */
  async #search(folder: Target): Promise<Target[]> {
    const { paths } = this
    const { action, below = [], real } = folder
    const follows = below.includes('--follow')
    const rules = [...paths.rulesFor('deny', action), ...paths.rulesFor('ask', action)].filter(
      ({ tool }) => action !== 'write' || tool === 'Edit',
    )
    const readsData = action === 'read' && (follows || paths.holdsData(real))
    if (rules.length === 0 && !readsData) return []
    const isRestricted = (path: string): boolean =>
      rules.some((rule) => rule.matches(path, false)) ||
      (readsData && paths.isData(path) && !paths.isAgentsOwn(path, action))

    const gaveUp = [{ ...folder, uncertain: true }]
    const files =
      ++this.#searches > MAX_SEARCHES ? undefined : await listFiles(real, below, paths.policy.home)
    if (!files) return gaveUp
    // Only a file that was reached through a link is worth tracing.
    const direct = new Set(
      follows
        ? await listFiles(
            real,
            below.filter((flag) => flag !== '--follow'),
            paths.policy.home,
          )
        : files,
    )
    const found: Target[] = []
    for (const [index, path] of files.entries()) {
      if (index % 500 === 0) await setImmediate()
      const names = direct.has(path) ? [path] : (await this.trace(path)).names
      const spelled = folder.written + path.slice(real.length)
      const isFinal = [...names, spelled].some(isRestricted)
      if (!isFinal && names.every((name) => isInside(real, name) || paths.isWorking(name))) continue
      const file = await this.#locate({
        action,
        path,
        needsNoRule: folder.needsNoRule,
        implied: folder.implied,
      })
      found.push({
        ...file,
        names: [...file.names, spelled],
        foundIn: folder.written,
      })
      if (isFinal) break
      if (found.length > MAX_LINKED_FILES) return gaveUp
    }
    return found
  }
}
