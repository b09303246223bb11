import { mkdir, readFile } from 'node:fs/promises'
import { dirname, join } from 'node:path'
import { Mutex } from 'async-mutex'
import { z } from 'zod'
import { unlessThrown } from '#shared/errors'
import type { AgentId } from '#shared/ids'
import { coded, word, type Coded } from '#shared/language/coded'
import { hostGrant } from '#shared/sandbox'
import type { Environment } from '#shared/session-options'
import { notice } from '#shared/transcript'
import type { Profile } from '../../config/profile'
import { exists } from '../../git/worktree'
import type { Policy } from '../../permissions/policy'
import { Layouts } from '../../permissions/sandbox/layout'
import { hideFromGit } from '../../permissions/sandbox/hidden-from-git'
import { risksIn } from '../../permissions/sandbox/repositories'
import { hostRules } from '../../permissions/sandbox/rules'
import { shortList } from '../../permissions/wording'
import { isWithin } from '../../platform/paths'
import type { Blocked } from '../../platform/sandbox/blocked'
import { accessAt, inPrivateTmp, realPath } from '../../platform/sandbox/mounts'
import { Sandbox } from '../../platform/sandbox/sandbox'
import type { Denial, SessionHost } from '../host'
import type { SessionContext } from '../runtime'
import type { CommandSandbox, ContainedCommand, Launch } from './tools/tool'

/** The caches that tools fail without, which are otherwise in the home folder. */
const CACHES = {
  npm_config_cache: 'npm',
  npm_package_config_node_gyp_devdir: 'node-gyp',
  GOCACHE: 'go-build',
  PIP_CACHE_DIR: 'pip',
  UV_CACHE_DIR: 'uv',
  CCACHE_DIR: 'ccache',
}

/** Git's housekeeping needs more of the git folder than a worktree gets. */
const NO_HOUSEKEEPING = "'gc.auto=0' 'maintenance.auto=false'"

const WITH_EXPORTS = 'eval "$TREELINE_EXPORTS" </dev/null >&2; unset TREELINE_EXPORTS; exec "$@"'

export type Blockage = Omit<Denial, 'input' | 'output' | 'shellFolder'>

/** Who runs a command, and under what. */
export interface CommandRequest {
  agentId: AgentId
  command: string
  policy: Policy
  profile: Profile
  onBlocked?: (blockage: Blockage, blocked: readonly Blocked[]) => Promise<void> | void
}

export interface SandboxedCommand extends CommandSandbox {
  /** Its call has returned. If it still runs, the host can reach its servers from now on. */
  leave: () => void
}

/** The sandbox of a lead or a teammate and its subagents. Its processes start with its first command. */
export class SessionSandbox {
  readonly #context: SessionContext
  readonly #host: SessionHost
  readonly #tempFolder: string
  readonly #layouts = new Layouts()
  readonly #opening = new Mutex()
  readonly #portListeners = new Map<object, () => void>()
  #sandbox: Sandbox | undefined
  #exports = ''

  constructor(context: SessionContext, host: SessionHost, tempFolder: string) {
    this.#context = context
    this.#host = host
    this.#tempFolder = tempFolder
  }

  /** Whether a command could write the file. */
  async canWrite(path: string, policy: Policy, profile: Profile): Promise<boolean> {
    const { mounts, watched } = await this.#layout(policy, profile)
    const real = realPath(path)
    return accessAt(mounts, real) === 'write' && !watched.some((each) => isWithin(real, each))
  }

  /** The file that a command finds at this path, or the host's own if only that exists. */
  async hostPathOf(path: string, policy: Policy, profile: Profile): Promise<string> {
    const standIn = inPrivateTmp(await this.#layout(policy, profile), path)
    return standIn && ((await exists(standIn)) || !(await exists(path))) ? standIn : path
  }

  for(request: CommandRequest): SandboxedCommand {
    let publish: (() => void) | undefined
    return {
      tempFolder: this.#tempFolder,
      contain: async (launch) => {
        const contained = await this.#contain(request, launch, () => (publish = undefined))
        publish = contained.publish
        return contained
      },
      leave: () => publish?.(),
    }
  }

  /** Lines that a SessionStart hook in here wrote. They run only inside, since a variable can make a program run code. */
  addExports(script: string): void {
    if (!this.#exports.includes(script)) this.#exports += `${script}\n`
  }

  async close(): Promise<void> {
    await this.#opening.runExclusive(() => this.#sandbox?.close())
  }

  async #contain(
    { agentId, command, policy, profile, onBlocked }: CommandRequest,
    { program, args, cwd, env }: Launch,
    onEnd: () => void,
  ): Promise<ContainedCommand & { publish: () => void }> {
    const settings = profile.sandbox
    const [sandbox, reservedPort] = await Promise.all([this.#open(env), this.#supervisorPort()])
    const layout = await this.#layout(policy, profile, Object.values(sandbox.programs))
    const gitView = await hideFromGit(layout, join(this.#context.filesFolder, 'git-views'), env)
    if (gitView) layout.mounts.push({ path: realPath(gitView.folder), access: 'read', isFolder: true })
    const isUnguarded = (dotGit: string): boolean =>
      !layout.repositories.includes(dotGit) &&
      accessAt(layout.mounts, dotGit) === 'write' &&
      !isWithin(dotGit, realPath(this.#tempFolder))
    const confined = await sandbox.confine(
      {
        command,
        layout,
        hosts: hostRules(settings, policy),
        home: policy.home,
        reservedPort,
        keepIn: join(this.#context.filesFolder, 'blocked'),
        risksIn: async (dotGit) => (isUnguarded(dotGit) ? risksIn(dotGit, env) : []),
        onMoved: (port, hostPort) => {
          const moved = coded('sandbox.portMoved', { port: String(port), hostPort: String(hostPort) })
          void this.#host.note(agentId, notice('info', moved))
          for (const listener of this.#portListeners.values()) listener()
        },
      },
      cwd,
    )
    const [first = '', ...rest] = confined.prefix
    return {
      program: first,
      args: [
        ...rest,
        ...(this.#exports ? [sandbox.programs.bash, '-c', WITH_EXPORTS, 'bash'] : []),
        program,
        ...args,
      ],
      cwd,
      env: this.#environment(env, confined.env, settings.hiddenVariables, gitView?.parameter),
      publish: confined.publish,
      hostPortOf: (port) => sandbox.hostPortOf(port),
      onPortMoved: (listener) => void this.#portListeners.set(confined, listener),
      ended: async ({ exitCode, output }) => {
        onEnd()
        this.#portListeners.delete(confined)
        const blocked = await confined.finish({ output, failed: exitCode !== null && exitCode !== 0 })
        if (blocked.length === 0) return undefined
        const blockage = blockageOf(blocked, profile)
        await onBlocked?.(blockage, blocked)
        return `[${word(blockage.why)}]`
      },
    }
  }

  #open(env: Environment): Promise<Sandbox> {
    return this.#opening.runExclusive(async () => {
      if (this.#sandbox?.isOpen) return this.#sandbox
      await this.#sandbox?.close()
      return (this.#sandbox = await Sandbox.open(env))
    })
  }

  async #layout(policy: Policy, profile: Profile, programs: string[] = []): ReturnType<Layouts['of']> {
    const { definitions, skills, settingsFiles, hooks, mcpServers, worktreeSetup } = profile
    const { pluginDirs = [], mcpConfigs = [] } = this.#context.options
    await mkdir(this.#tempFolder, { recursive: true, mode: 0o700 })
    const started = [
      ...hooks,
      ...[...definitions, ...skills].flatMap((holder) => holder.hooks ?? []),
      ...mcpServers.filter((server) => server.transport === 'stdio'),
    ]
    return this.#layouts.of({
      policy,
      settings: profile.sandbox,
      tempFolder: this.#tempFolder,
      configFolder: profile.configFolder,
      projectRoot: profile.projectRoot,
      configuration: [
        ...[
          ...settingsFiles,
          ...pluginDirs,
          ...mcpConfigs.filter((each) => each.startsWith('/')),
          ...programs,
        ],
        ...definitions.flatMap(({ path }) => (path?.startsWith('/') ? path : [])),
        ...skills.map(({ path }) => (path.endsWith('SKILL.md') ? dirname(path) : path)),
      ],
      commands: [
        ...started.map(({ command, args }) => [command, ...(args ?? [])].join(' ')),
        worktreeSetup?.command ?? '',
      ],
    })
  }

  #environment(
    env: Environment,
    added: Environment,
    hidden: readonly string[],
    gitView?: string,
  ): Environment {
    const caches = Object.entries(CACHES).map(
      ([name, folder]) => [name, join(this.#tempFolder, '.cache', folder)] as const,
    )
    const git = [env.GIT_CONFIG_PARAMETERS, added.GIT_CONFIG_PARAMETERS, NO_HOUSEKEEPING, gitView]
    return {
      ...Object.fromEntries(Object.entries(env).filter(([name]) => !hidden.includes(name))),
      ...Object.fromEntries(caches),
      ...added,
      ...(this.#exports && { TREELINE_EXPORTS: this.#exports }),
      TMPDIR: this.#tempFolder,
      GIT_CONFIG_PARAMETERS: git.filter(Boolean).join(' '),
      // What was blocked is told from the words of errors.
      LANGUAGE: 'en',
      npm_config_update_notifier: 'false',
    }
  }

  async #supervisorPort(): Promise<number | undefined> {
    const text = await readFile(join(this.#context.dataFolder, 'supervisor.json'), 'utf8').catch(() => '')
    return unlessThrown(() => z.object({ port: z.number() }).parse(JSON.parse(text)).port)
  }
}

function blockageOf(blocked: readonly Blocked[], { sandbox }: Profile): Blockage {
  const hosts = blocked.flatMap((each) => (each.kind === 'host' && !each.isDenied ? each.host : []))
  return {
    cause: 'sandbox',
    why: coded('sandbox.blocked', { what: shortList(blocked.map(describe)) }),
    grants: sandbox.onlyListedHosts ? [] : hosts.map(hostGrant),
    sandbox: sandbox.allowOutside ? 'outside' : 'inside',
  }
}

function describe(blocked: Blocked): Coded {
  switch (blocked.kind) {
    case 'host':
      return coded(blocked.isDenied ? 'sandbox.deniedHost' : 'sandbox.host', { host: blocked.host })
    case 'undone':
      return coded('sandbox.undone', { path: blocked.path, keptAt: blocked.keptAt })
    case 'socket':
      return coded('sandbox.socket')
    default:
      return coded(`sandbox.${blocked.kind}`, { path: blocked.path })
  }
}
