import { join } from 'node:path'
import type { McpServer } from '#shared/definitions'
import type { AgentId } from '#shared/ids'
import { resolveModel } from '#shared/models'
import type { Environment } from '#shared/session-options'
import { notice, type Entry, type HookEntry, type NoticeEntry } from '#shared/transcript'
import type { Profile } from '../config/profile'
import { withSettings } from '../platform/network'
import type { SessionFacts, Surroundings } from './facts'
import { TranscriptFiles } from './hooks/transcript-files'
import type { SessionHost } from './host'
import { McpServers } from './mcp/servers'
import { CacheWarming } from './model/cache-warming'
import type { Readers } from './readers'
import { BackgroundCommands } from './tools/background-commands'

/** What a session's agents share while any of them runs. Nothing in it needs to survive a restart. */
export class Session {
  readonly facts: SessionFacts
  readonly readers: Readers
  readonly commands: BackgroundCommands<AgentId>
  readonly servers: McpServers
  readonly transcriptFiles: TranscriptFiles
  readonly cacheWarming = new CacheWarming()
  readonly outputFolder: string
  profile: Profile
  /** Set once SessionStart hooks have run, and run when the session closes. */
  onClose: (() => Promise<unknown>) | undefined
  /** The variables that SessionStart hooks have exported. */
  exported: Environment = {}
  #trustedFolders: string[]
  #settingsVersion: Promise<string>
  readonly #host: SessionHost

  static async open(facts: SessionFacts, host: SessionHost, readers: Readers): Promise<Session> {
    return new Session(facts, await readers.profile(surroundingsOf(facts)), host, readers)
  }

  private constructor(facts: SessionFacts, profile: Profile, host: SessionHost, readers: Readers) {
    this.facts = facts
    this.readers = readers
    this.profile = profile
    this.#host = host
    this.#trustedFolders = facts.trustedFolders
    this.#settingsVersion = readers.version(profile.settingsFiles)
    this.outputFolder = join(facts.filesFolder, 'output')
    this.transcriptFiles = new TranscriptFiles(facts, host)
    this.commands = new BackgroundCommands({
      onChange: (id, running) => void host.commandsChanged(id, running),
      onExit: (id, text) => void host.commandExited(id, text),
    })
    this.servers = this.startServers(profile.mcpServers, facts.rootId, profile.projectRoot)
  }

  get env(): Environment {
    const { env, options } = this.facts
    const merged = Object.entries({ ...withSettings(env, this.profile.env, options.cwd), ...this.exported })
    return Object.fromEntries(
      merged.filter(([name]) => !/^ANTHROPIC_(API_KEY|AUTH_TOKEN|CUSTOM_HEADERS)$/.test(name)),
    )
  }

  /** The environment of a process that an agent starts. The id tells Treeline's CLI where it is. */
  envOf(agentId: AgentId): Environment {
    return { ...this.env, TREELINE_AGENT_ID: agentId }
  }

  /** The id that an alias or id stands for here, where a settings file's `env` has a say too. */
  modelId(name: string | undefined): string | undefined {
    return name === undefined ? undefined : resolveModel(name, this.facts.models, this.env)
  }

  startServers(servers: readonly McpServer[], ownerId: AgentId, cwd: string): McpServers {
    const onProblem = (text: string): void => void this.note(ownerId, notice('warning', text))
    const env = { ...this.envOf(ownerId), CLAUDE_PROJECT_DIR: this.profile.projectRoot }
    return new McpServers(servers, { cwd, env, onProblem })
  }

  entriesOf(agentId: AgentId): Promise<Entry[]> {
    return this.#host.entriesAfter(agentId, 0)
  }

  note(agentId: AgentId, entry: NoticeEntry | HookEntry): Promise<void> {
    return this.#host.note(agentId, entry)
  }

  /** Rules, hooks and definitions follow at once. MCP servers stay as they are until the session next opens. */
  async changeTrust(trustedFolders: string[]): Promise<void> {
    this.#trustedFolders = trustedFolders
    await this.#reload()
  }

  /** A rule that the user adds to a settings file holds from the next call on. */
  async refreshSettings(): Promise<void> {
    const known = this.#settingsVersion
    this.#settingsVersion = Promise.all([known, this.readers.version(this.profile.settingsFiles)]).then(
      async ([before, now]) => {
        if (now !== before) await this.#reload()
        return now
      },
    )
    await this.#settingsVersion
  }

  async close(): Promise<void> {
    await Promise.all([this.commands.stopAll(), this.servers.close(), this.onClose?.()])
  }

  async #reload(): Promise<void> {
    this.profile = await this.readers.profile({
      ...surroundingsOf(this.facts),
      trustedFolders: this.#trustedFolders,
    })
  }
}

/** Without what is the session's own, so that alike sessions can share a read. */
function surroundingsOf({ id, leadId, rootId, filesFolder, ...surroundings }: SessionFacts): Surroundings {
  return surroundings
}
