import { join } from 'node:path'
import { Mutex } from 'async-mutex'
import type { McpServer, Definition } from '#shared/definitions'
import type { AgentId } from '#shared/ids'
import { coded, type Coded } from '#shared/language/coded'
import { resolveModel } from '#shared/models'
import type { Environment } from '#shared/session-options'
import { notice } from '#shared/transcript'
import { profileInWorktree } from '../../config/load-profile'
import type { Profile } from '../../config/profile'
import { withSecrets } from '../../config/server-secrets'
import { commandEnv } from '../command-env'
import type { SessionContext, FolderContext } from '../runtime'
import { TranscriptFiles } from './hooks/transcript-files'
import type { SessionHost } from '../host'
import { McpServers } from './mcp/servers'
import { CacheWarming } from './model/cache-warming'
import { runsProjectCode, sandboxFor } from './own-programs'
import type { SessionSandbox } from './sandbox'
import type { SharedReads } from './shared-reads'
import { BackgroundCommands } from './tools/background-commands'
import type { ContainedCommand, Launch } from './tools/tool'

interface HookState {
  /** Set once SessionStart hooks have run, and run when the session closes. */
  onClose?: () => Promise<unknown>
  /** The variables that SessionStart hooks have exported. */
  exported: Environment
  /** The hooks that the user has been warned of. */
  warned: Set<string>
}

/** What a session's agents share while any of them runs. Nothing in it needs to survive a restart. */
export class LiveSession {
  readonly context: SessionContext
  readonly host: SessionHost
  readonly reads: SharedReads
  readonly commands: BackgroundCommands
  readonly servers: McpServers
  readonly transcriptFiles: TranscriptFiles
  readonly cacheWarming: CacheWarming
  readonly outputFolder: string
  /** What sandboxed commands have in place of /tmp. */
  readonly tempFolder: string
  profile: Profile
  readonly hookState: HookState
  #sandbox: Promise<SessionSandbox> | undefined
  #trustedFolders: string[]
  #settingsVersion: Promise<string>
  readonly #refreshing = new Mutex()
  /** Set for a view from a worktree, which shares all but its profile with the session. */
  readonly #worktree: { cwd: string; session: LiveSession } | undefined
  readonly #views = new Set<LiveSession>()

  static async open(context: SessionContext, host: SessionHost, reads: SharedReads): Promise<LiveSession> {
    const profile = await reads.profile(folderContextOf(context))
    await withholdSecrets(profile, context, host)
    return new LiveSession(context, profile, host, reads)
  }

  /** Enough of a session to run its hooks. It starts nothing, and so needs no closing. */
  static async withoutServers(
    context: SessionContext,
    host: SessionHost,
    reads: SharedReads,
  ): Promise<LiveSession> {
    const profile = await reads.profile(folderContextOf(context))
    await withholdSecrets(profile, context, host)
    return new LiveSession(context, { ...profile, mcpServers: [] }, host, reads)
  }

  private constructor(
    context: SessionContext,
    profile: Profile,
    host: SessionHost,
    reads: SharedReads,
    worktree?: { cwd: string; session: LiveSession },
  ) {
    const shared = worktree?.session
    this.#worktree = worktree
    this.hookState = shared?.hookState ?? { exported: {}, warned: new Set() }
    this.cacheWarming = shared?.cacheWarming ?? new CacheWarming()
    this.context = context
    this.reads = reads
    this.profile = profile
    this.host = host
    this.#trustedFolders = context.trustedFolders
    this.#settingsVersion = reads.version(profile.settingsFiles)
    this.outputFolder = join(context.filesFolder, 'output')
    this.tempFolder = join(context.filesFolder, 'tmp')
    this.transcriptFiles = shared?.transcriptFiles ?? new TranscriptFiles(context, host)
    this.commands = shared?.commands ?? new BackgroundCommands(host)
    this.servers =
      shared?.servers ?? this.startServers(profile.mcpServers, context.rootId, profile.projectRoot)
  }

  get env(): Environment {
    return commandEnv(this.context, this.profile, this.hookState.exported)
  }

  /** The environment of a process that an agent starts. The id tells Treeline's CLI where it is. */
  envOf(agentId: AgentId): Environment {
    return { ...this.env, TREELINE_AGENT_ID: agentId }
  }

  /** The id that an alias or id stands for here, which a settings file's `env` can change. */
  modelId(name: string | undefined): string | undefined {
    return name === undefined ? undefined : resolveModel(name, this.context.models, this.env)
  }

  /** The definition, unless it is a project's and that project is no longer trusted to run anything. */
  ifTrusted(definition: Definition | null): Definition | null {
    return definition?.scope === 'project' && !this.profile.trusted ? null : definition
  }

  /** Loaded only for a session that uses it. */
  sandbox(): Promise<SessionSandbox> {
    if (this.#worktree) return this.#worktree.session.sandbox()
    return (this.#sandbox ??= import('./sandbox').then(
      ({ SessionSandbox }) => new SessionSandbox(this.context, this.host, this.tempFolder),
    ))
  }

  startServers(servers: readonly McpServer[], ownerId: AgentId, cwd: string): McpServers {
    const onProblem = (text: Coded): void => void this.host.note(ownerId, notice('warning', text))
    const env = { ...this.envOf(ownerId), CLAUDE_PROJECT_DIR: this.profile.projectRoot }
    const written = servers.map((server) => withSecrets(server, this.context.serverSecrets))
    const contain = async (launch: Launch): Promise<ContainedCommand | undefined> => {
      if (!this.profile.sandbox.enabled || !(await runsProjectCode(launch, cwd))) return undefined
      const sandbox = await sandboxFor(
        this,
        { id: ownerId, cwd },
        {
          command: [launch.program, ...launch.args].join(' '),
          onBlocked: ({ why }) =>
            onProblem(
              coded('named-fault', {
                name: launch.program,
                fault: coded('sandbox.inTheWay', { blocked: why }),
              }),
            ),
        },
      )
      return sandbox?.contain(launch)
    }
    return new McpServers(written, { cwd, env, onProblem, contain })
  }

  /** Runs `work` with the session as it is in a worktree, whose branch has its own instructions, hooks and rules. */
  async inWorktree<T>(cwd: string, work: (session: LiveSession) => Promise<T>): Promise<T> {
    const context = { ...this.context, trustedFolders: this.#trustedFolders }
    const view = new LiveSession(context, this.profile, this.host, this.reads, { cwd, session: this })
    this.#views.add(view)
    try {
      await view.#reload()
      view.#settingsVersion = this.reads.version(view.profile.settingsFiles)
      return await work(view)
    } finally {
      this.#views.delete(view)
    }
  }

  /** Rules, hooks and definitions change at once. MCP servers stay as they are until the session next opens. */
  async changeTrust(trustedFolders: string[]): Promise<void> {
    this.#trustedFolders = trustedFolders
    await this.#reload()
    await Promise.all(Array.from(this.#views, (view) => view.changeTrust(trustedFolders)))
  }

  /** A rule that the user adds to a settings file holds from the next call on. */
  async refreshSettings(): Promise<void> {
    const reading = this.reads.version(this.profile.settingsFiles)
    await this.#refreshing.runExclusive(async () => {
      if ((await reading) !== (await this.#settingsVersion)) await this.#reload()
      this.#settingsVersion = reading
    })
  }

  async close(): Promise<void> {
    await Promise.all([this.commands.stopAll(), this.servers.close(), this.hookState.onClose?.()])
    await (await this.#sandbox)?.close()
  }

  async #reload(): Promise<void> {
    const folder = { ...folderContextOf(this.context), trustedFolders: this.#trustedFolders }
    const profile = await this.#read(folder)
    await withholdSecrets(profile, this.context, this.host)
    this.profile = profile
  }

  async #read(folder: FolderContext): Promise<Profile> {
    if (!this.#worktree) return this.reads.profile(folder)
    const { cwd, session } = this.#worktree
    const [own] = await Promise.all([
      this.reads.profile({ ...folder, options: { ...folder.options, cwd } }),
      session.refreshSettings(),
    ])
    return profileInWorktree(own, session.profile)
  }
}

async function withholdSecrets(
  { env }: Profile,
  { rootId }: SessionContext,
  host: SessionHost,
): Promise<void> {
  if (Object.keys(env).length > 0) await host.withhold(rootId, env)
}

/** Drops what is particular to the session, so that sessions with the same options can share a read. */
function folderContextOf({ id, leadId, rootId, filesFolder, ...context }: SessionContext): FolderContext {
  return context
}
