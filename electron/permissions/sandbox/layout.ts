/* oxlint-disable node/no-sync -- Look-ups of single names, each quicker than a turn of the event loop. */
import { existsSync, lstatSync, mkdirSync, readdirSync, statSync } from 'node:fs'
import { basename, delimiter, dirname, isAbsolute, join } from 'node:path'
import { unlessThrown } from '#shared/errors'
import { wordList } from '#shared/text'
import type { SandboxSettings } from '../../config/sandbox-settings'
import { isWithin, lineage } from '../../platform/paths'
import { realPath, type Layout } from '../../platform/sandbox/mounts'
import { protectedName } from '../guards'
import { pathTracer } from '../paths/disk'
import { PathPolicy } from '../paths/path-policy'
import type { PathRule } from '../paths/path-rules'
import type { Policy, PolicyRule } from '../policy'
import { Plan } from './plan'
import { GitSettingsReader, repositoryAt, type GitSettings, type Repository } from './repositories'
import { Survey, type Classify } from './survey'

/** From the home folder. */
const CREDENTIALS = wordList(`.ssh .gnupg .aws .azure .kube .docker/config.json .config/gcloud .config/gh
  .config/glab-cli .config/op .netrc .git-credentials .config/git/credentials .npmrc .pypirc .pgpass .vault-token
  .cargo/credentials .cargo/credentials.toml .gem/credentials .terraform.d/credentials.tfrc.json .password-store
  .local/share/keyrings .claude.json .codex/auth.json .gemini/oauth_creds.json .local/share/opencode/auth.json
  .mozilla .config/google-chrome .config/chromium`)

/** The gate protects these too, but installing packages writes to them. */
const WRITTEN_BY_INSTALLS = /^\.(?:yarn|cargo|mvn|pnp\..*)$/

/** What a worktree writes to in the git folder that it shares. */
const SHARED_BY_WORKTREES = wordList('objects refs reftable logs lfs rr-cache')

/** What Treeline starts by name, outside the sandbox. */
const OWN_PROGRAMS = wordList('git gh bash env bwrap socat nsenter')

const LIMITS = {
  working: { depth: Infinity, folders: 20_000 },
  /** Without a rule on paths, it looks only for settings and repositories. */
  shallow: { depth: 3, folders: 2000 },
  elsewhere: { depth: Infinity, folders: 2000 },
}

export interface CommandLayout extends Layout {
  /** The `.git` of each repository that is guarded. */
  repositories: string[]
  /** The one that the agent works in. */
  checkout: Repository | undefined
}

export interface LayoutRequest {
  policy: Policy
  settings: SandboxSettings
  tempFolder: string
  /** Claude Code's own folder. */
  configFolder: string
  /** What decides what runs outside the sandbox: the files of settings, agents and skills, and plugins' folders. */
  configuration: readonly string[]
  /** The command lines of hooks and MCP servers, and the folder that they start from. */
  commands: readonly string[]
  projectRoot: string
}

/** Works out what a session's commands may read and write. It keeps what it learns, to be quick the next time. */
export class Layouts {
  readonly #surveys = new Map<string, Survey>()
  readonly #git = new GitSettingsReader()

  async of(request: LayoutRequest): Promise<CommandLayout> {
    const { policy, settings, tempFolder, configFolder } = request
    const { home, worktree, env = {} } = policy
    const plan = new Plan(tempFolder)
    const data = realPath(policy.dataFolder)
    const working = workingFolders(request).filter((folder, index) => index === 0 || !isWithin(folder, data))
    const [top = policy.cwd] = working

    for (const folder of working) plan.add(folder, 'write')
    if (worktree) plan.add(worktree.mainCheckout, 'read')
    const paths = await PathPolicy.resolve(
      { ...policy, rules: [...policy.rules, ...settingsRules(settings)] },
      pathTracer(),
    )
    const found = await this.#survey(paths, working)
    const dotGit = lineage(top)
      .map((folder) => join(folder, '.git'))
      .find((path) => existsSync(path))
    const own = dotGit === undefined ? undefined : repositoryAt(dotGit)
    if (own) openGitFolder(plan, own)

    for (const folder of new Set([...working, ...lineage(realPath(policy.cwd))])) {
      plan.guard(join(folder, '.claude'), 'folder')
      plan.guard(join(folder, '.mcp.json'))
    }
    const nested = found.flatMap(([path, finding]) =>
      finding === 'repository' && plan.isWritable(path) ? path : [],
    )
    const repositories = [...new Set([...(dotGit ? [dotGit] : []), ...nested])]
    await Promise.all(
      repositories.map(async (path) => {
        const repository = repositoryAt(path)
        const git = repository && (await this.#git.read(repository, env, home).catch(() => undefined))
        if (!unlessThrown(() => lstatSync(path))?.isDirectory()) plan.guard(path)
        if (repository) guardRepository(plan, repository, git, home)
      }),
    )
    plan.guard(configFolder, 'folder')
    for (const path of request.configuration) plan.guard(path)
    for (const command of request.commands) plan.guardNamedIn(command, request.projectRoot, home)
    const programFolders = env.PATH?.split(delimiter).filter((each) => isAbsolute(each)) ?? []
    for (const folder of programFolders)
      if (plan.isWritable(realPath(folder))) for (const name of OWN_PROGRAMS) plan.guard(join(folder, name))
    for (const [path, finding] of found) if (finding === 'guard') plan.guard(path)
    for (const { start } of restricting(paths, 'write')) if (isNamedInFull(paths, start)) plan.guard(start)

    const secrets = [...CREDENTIALS.map((name) => join(home, name)), join(configFolder, '.credentials.json')]
    const reopened = settings.allowRead
      .filter((path) => realPath(path) === path || !plan.isWritable(path))
      .map(realPath)
    const isRuledOut = (path: string): boolean =>
      isWithin(path, data) ||
      restricting(paths, 'read').some((rule) => rule.source !== SETTINGS && rule.matches(path, false))
    for (const path of [
      ...secrets,
      ...found.flatMap(([each, finding]) => (finding === 'hide' ? each : [])),
    ]) {
      if (isRuledOut(path) || !reopened.some((folder) => isWithin(realPath(path), folder)))
        plan.add(path, 'hide')
    }
    plan.add(data, 'hide')
    for (const path of reopened) if (!isRuledOut(path)) plan.reveal(path)
    for (const folder of policy.readableFolders) if (isWithin(folder, policy.dataFolder)) plan.reveal(folder)

    const { layout } = plan
    if (policy.mode === 'plan')
      for (const mount of layout.mounts) if (mount.access === 'write') mount.access = 'read'
    plan.add(tempFolder, 'write')
    plan.replaceTmp([
      home,
      ...programFolders,
      ...reopened,
      ...policy.readableFolders,
      ...request.configuration,
    ])
    return { ...layout, repositories, checkout: own }
  }

  async #survey(paths: PathPolicy, working: readonly string[]): ReturnType<Survey['below']> {
    const { cwd, rules: all } = paths.policy
    const rules = restricting(paths, 'write')
    const key = JSON.stringify([cwd, working, all.filter(({ verdict }) => verdict === 'deny')])
    const survey = this.#surveys.get(key) ?? new Survey(classifier(paths, working))
    this.#surveys.set(key, survey)

    const found = []
    for (const folder of working)
      found.push(await survey.below(folder, rules.length > 0 ? LIMITS.working : LIMITS.shallow))
    for (const start of new Set(rules.map((rule) => realPath(rule.start)))) {
      const stats = unlessThrown(() => statSync(start))
      const finding = stats && survey.classify(start, stats.isDirectory())
      if (finding) found.push([[start, finding] satisfies [string, string]])
      else if (!working.some((folder) => isWithin(start, folder))) {
        const below = await survey.below(start, LIMITS.elsewhere)
        found.push(
          below.filter(([path, each]) => each === 'hide' && rules.some((rule) => rule.matches(path, true))),
        )
      }
    }
    return found.flat()
  }
}

/** The agent's own comes first. One that lies in another is left out, since a command could make it a link. */
function workingFolders({ policy, settings }: LayoutRequest): string[] {
  const { cwd, worktree, extraFolders } = policy
  const top = worktree?.path ?? cwd
  const all = [top, ...extraFolders, ...settings.allowWrite]
  const others = all
    .filter((path) => !all.some((other) => other !== path && isWithin(path, other)))
    .map(realPath)
  const main = worktree && realPath(worktree.mainCheckout)
  return [...new Set([realPath(top), ...others.filter((path) => !main || !isWithin(path, main))])]
}

const SETTINGS = 'the sandbox settings'

function settingsRules({ denyRead, denyWrite }: SandboxSettings): PolicyRule[] {
  const texts = [...denyRead.map((path) => `Read(/${path})`), ...denyWrite.map((path) => `Edit(/${path})`)]
  return texts.map((text) => ({ verdict: 'deny', text, source: SETTINGS, root: '/' }))
}

/** The deny rules that name paths. One for a whole tool is about that tool. */
function restricting(paths: PathPolicy, action: 'read' | 'write'): PathRule[] {
  return paths.rulesFor('deny', action).filter(({ specifier }) => specifier !== undefined)
}

/** Whether an Edit rule denies this very path, which then must not be made either. */
function isNamedInFull(paths: PathPolicy, path: string): boolean {
  return restricting(paths, 'write').some((rule) => rule.tool === 'Edit' && rule.matches(path, true))
}

function classifier(paths: PathPolicy, working: readonly string[]): Classify {
  const [reads, writes] = [restricting(paths, 'read'), restricting(paths, 'write')]
  return (path, isFolder) => {
    if (reads.some((rule) => rule.matches(path, isFolder))) return 'hide'
    if (writes.some((rule) => rule.tool === 'Edit' && rule.matches(path, isFolder))) return 'guard'
    const name = basename(path)
    if (!working.some((folder) => folder !== path && isWithin(path, folder))) return undefined
    if (name === '.git') return 'repository'
    return protectedName(`/${name}`) && !WRITTEN_BY_INSTALLS.test(name) ? 'guard' : undefined
  }
}

/** Lets the command commit. */
function openGitFolder(plan: Plan, { own, common }: Repository): void {
  plan.add(own, 'write')
  if (own === common) return
  // Git makes lock files beside the main checkout's index and HEAD, so it gets a stand-in for their folder.
  plan.add(common, 'scratch')
  for (const name of namesIn(common))
    if (!name.endsWith('.lock'))
      plan.add(join(common, name), SHARED_BY_WORKTREES.includes(name) ? 'write' : 'read')
}

function guardRepository(
  plan: Plan,
  { dotGit, own, common }: Repository,
  git: GitSettings | undefined,
  home: string,
): void {
  for (const folder of ['hooks', 'modules', 'worktrees'].map((name) => join(common, name))) {
    // Empty, they mean nothing to git.
    if (plan.isWritable(folder)) unlessThrown(() => mkdirSync(folder))
    plan.guard(folder)
  }
  for (const name of ['config', 'config.worktree', 'commondir', 'gitdir']) plan.guard(join(own, name))
  for (const file of git?.files ?? []) plan.guard(file)
  for (const folder of [join(common, 'hooks'), ...(git?.hookFolders ?? [])]) {
    if (folder !== join(common, 'hooks')) plan.guard(folder, 'folder')
    // A hook is often a link to a script in the project.
    for (const name of namesIn(folder)) if (!name.endsWith('.sample')) plan.guard(join(folder, name))
  }
  for (const command of git?.commands ?? []) plan.guardNamedIn(command, dirname(dotGit), home)
}

function namesIn(folder: string): string[] {
  return unlessThrown(() => readdirSync(folder)) ?? []
}
