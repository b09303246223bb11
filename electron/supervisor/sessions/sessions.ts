import { randomUUID } from 'node:crypto'
import { join } from 'node:path'
import { DEFAULT_RUNTIME } from '#shared/capabilities'
import { codedOf, conflict, invalid, TreelineError } from '#shared/errors'
import { shortId, type AgentId, type SessionId } from '#shared/ids'
import { coded, firstFew } from '#shared/language/coded'
import type { CheckedParams } from '#shared/methods'
import type { Environment, NewSession, SessionOptions } from '#shared/session-options'
import { BUILT_IN_COMMANDS, parseCommand } from '#shared/slash-commands'
import type { Roster } from '#shared/teams'
import { oneLine, shellWord } from '#shared/text'
import type { DataFolder } from '../../client/data-folder'
import { findProject } from '../../git/project'
import { awaitingTrust } from '../../config/trust-review'
import { withSettingsRead } from '../../config/given-settings'
import { splitSecrets, withSettingsSecrets } from '../../config/server-secrets'
import type { FolderContext, LeadPlan, SessionContext } from '../../runtimes/runtime'
import type { WorkerQueries } from '../../worker/protocol'
import type { AgentRecord, Brief } from '../store/agents'
import type { SessionRecord } from '../store/sessions'
import type { Store } from '../store/store'
import type { RootedAgent } from '../agents/runs'
import type { Lifecycle } from '../agents/lifecycle'
import { newAgent } from '../agents/new-agent'
import type { Worktrees } from '../landing/worktrees'
import { encodeAttachments, userMessage, type AttachmentBlock } from '../agents/user-message'
import { asOffered } from './offered'
import type { Credentials } from '../credentials/credentials'
import { storedPart, withoutCredentials, type Environments } from '../credentials/environments'
import { resolveFolder } from '../agents/folders'
import type { Catalogue } from '../runtimes/catalogue'
import type { SettingsFile } from '../settings/settings'
import type { PlacedTeammate, Teams } from '../teams/teams'

const NO_KEY = coded('session.noKey')

/** Leaves room for a session's id in a worktree's name. */
const MAX_WORKTREE_PREFIX = 55

interface Dependencies {
  store: Store
  lifecycle: Lifecycle
  teams: Teams
  pool: { anyWorker: WorkerQueries }
  folder: DataFolder
  programs: string
  worktrees: Worktrees
  credentials: Credentials
  environments: Environments
  settings: SettingsFile
  catalogue: Catalogue
}

/** A session that has passed every check and only needs committing. */
export interface PreparedSession {
  session: SessionRecord
  lead: AgentRecord
  brief: Brief
  blocks: AttachmentBlock[]
  team: PlacedTeammate[]
  env: Environment
}

function memoise<Args extends unknown[], T>(compute: (...args: Args) => T): (...args: Args) => T {
  const results = new Map<string, T>()
  return (...args) => {
    const key = JSON.stringify(args)
    const result = results.get(key) ?? compute(...args)
    results.set(key, result)
    return result
  }
}

/** Checks and creates sessions, changes their settings, and describes them to workers. */
export class Sessions {
  readonly #deps: Dependencies

  constructor(deps: Dependencies) {
    this.#deps = deps
  }

  /** Checks every request before it changes anything, so that a batch starts whole or not at all. */
  async prepare(requests: NewSession[], clientEnv: Environment | undefined): Promise<PreparedSession[]> {
    const { store, settings, pool, catalogue, environments } = this.#deps
    settings.reload()
    // A batch is often one runtime and one plan with many prompts.
    const runtimeOf = memoise(async (runtime: string) => {
      const capabilities = await pool.anyWorker.capabilities(runtime)
      const env = capabilities.modelRequests
        ? await this.#withKey(clientEnv ?? (await this.#windowEnv()))
        : catalogue.keptOf(runtime, clientEnv ?? (await environments.agentShell()))
      return { capabilities, env }
    })
    const planOf = memoise(async (context: FolderContext, env: Environment, team: Roster | undefined) =>
      this.#planLead(context.runtime, await this.#withProgram(context, env, context.options.cwd), team),
    )
    const blocksOf = memoise(encodeAttachments)
    const checked = await Promise.all(
      requests.map(async ({ prompt, attachments, name, team, runtime = DEFAULT_RUNTIME, ...given }) => {
        const { capabilities, env } = await runtimeOf(runtime)
        if (catalogue.has(runtime)) catalogue.checkOptions(runtime, { ...given, team })
        const command = parseCommand(prompt)?.builtIn
        if (command && BUILT_IN_COMMANDS[command].needsConversation) throw invalid('session.nothingYet')
        const context = await this.folderContext(given, env, runtime)
        const { options, secrets } = splitSecrets(context.options)
        const plan = await planOf({ ...context, options: withSettingsSecrets(options, secrets) }, env, team)
        // The prompt may repeat one of these secrets, so they are registered before it is stored.
        store.secrets.addEnvironment(env)
        store.secrets.addEnvironment(plan.env)
        const blocks = await blocksOf(prompt, attachments)
        const title = oneLine(name?.trim() ? name : prompt, 80)
        if (plan.sandbox) options.sandbox ??= 'settings'
        return { runtime, capabilities, env, secrets, options, plan, prompt, blocks, title }
      }),
    )
    return Promise.all(
      checked.map(async ({ env, secrets, plan, prompt, blocks, ...fields }) => {
        const { options, title } = fields
        const { definition, model, effort, permissionMode } = plan
        const id = randomUUID() as SessionId
        const lead = newAgent({
          ...(await this.#placeFor(id, options, plan, env, requests)),
          sessionId: id,
          kind: 'lead',
          type: definition?.name ?? 'lead',
          description: title,
          color: definition?.color ?? null,
          model,
          effort,
          permissionMode,
        })
        const session: SessionRecord = {
          ...fields,
          id,
          leadId: lead.id,
          cwd: lead.cwd,
          repository: (await findProject(options.cwd)).trustFolder,
          env: storedPart(env),
          grants: [],
          budgetUsd: options.maxBudgetUsd ?? null,
          source: 'treeline',
          sourceId: null,
          createdAt: lead.createdAt,
        }
        const team = await this.#placeTeam(plan, options.cwd, env)
        const brief = { definition, task: prompt }
        return { session, lead, brief, blocks, team, env: { ...env, ...secrets } }
      }),
    )
  }

  create({ session, lead, brief, blocks, team, env }: PreparedSession): void {
    const { store, lifecycle, environments, credentials } = this.#deps
    store.transaction(() => {
      store.sessions.insert(session)
      store.agents.insert(lead, brief)
      environments.assign(session, env)
      store.afterCommit(() => credentials.lend(session, env))
      lifecycle.post(lead, userMessage(brief.task, blocks))
      this.#deps.teams.form(lead, team)
    })
  }

  /** The lead's new model, effort and mode, once the folder's settings have been found to permit them. */
  async prepareChange(
    id: SessionId,
    change: CheckedParams<'sessions.configure'>,
  ): Promise<Partial<AgentRecord>> {
    const session = this.#deps.store.sessions.get(id)
    const offer = this.#deps.store.sessions.offer(id)
    const { model, effort, permissionMode } = offer ? asOffered(change, offer, session.runtime) : change
    if (model === undefined && permissionMode === undefined) return effort === undefined ? {} : { effort }
    const context = await this.contextToRun({ sessionId: id, rootId: session.leadId }, session.options.cwd)
    const plan = await this.#planLead(session.runtime, {
      ...context,
      options: { ...context.options, agent: undefined, model, permissionMode },
    })
    return {
      ...(effort !== undefined && { effort }),
      ...(model !== undefined && { model: plan.model }),
      ...(permissionMode !== undefined && { permissionMode, modeBeforePlan: null }),
    }
  }

  /** What a worker needs in order to look at a folder as a session there would. */
  async folderContext(
    options: SessionOptions,
    clientEnv: Environment | undefined,
    runtime = DEFAULT_RUNTIME,
  ): Promise<FolderContext> {
    const [cwd, addDirs] = await Promise.all([
      resolveFolder(options.cwd),
      options.addDirs && Promise.all(options.addDirs.map(resolveFolder)),
    ])
    const read = await withSettingsRead({ ...options, cwd, addDirs })
    return this.#contextFor(runtime, read, clientEnv ?? (await this.#windowEnv()))
  }

  #contextFor(runtime: string, options: SessionOptions, env: Environment): FolderContext {
    const { store, folder, programs, settings } = this.#deps
    return {
      runtime,
      options,
      // Lets the CLI in an agent's shell find this supervisor.
      env: { ...withoutCredentials(env), TREELINE_HOME: folder.root },
      trustedFolders: store.trust.folders(),
      models: settings.current.models,
      dataFolder: folder.root,
      manualFolder: join(programs, 'manual'),
    }
  }

  /** What a worker is told about a session, or about one teammate's part of it. */
  context(id: SessionId, rootId?: AgentId): SessionContext {
    const { store, folder, environments } = this.#deps
    const session = store.sessions.get(id)
    const serverSecrets = environments.serverSecretsOf(session)
    const options = withSettingsSecrets(session.options, serverSecrets)
    return {
      ...this.#contextFor(session.runtime, options, environments.of(session)),
      id,
      serverSecrets,
      leadId: session.leadId,
      rootId: rootId ?? session.leadId,
      filesFolder: join(folder.sessionFiles, id),
    }
  }

  /** The context with an outside agent's program. That is looked up for each run, since it may have moved. */
  async contextToRun({ sessionId, rootId }: Omit<RootedAgent, 'id'>, cwd: string): Promise<SessionContext> {
    const { store, environments } = this.#deps
    const context = this.context(sessionId, rootId)
    if (context.runtime === DEFAULT_RUNTIME) return context
    const env = environments.forOutsideAgent(store.sessions.get(sessionId))
    // By this variable the CLI and Treeline's hooks know that an agent runs them.
    return this.#withProgram(context, { ...env, TREELINE_AGENT_ID: rootId }, cwd)
  }

  /** Refuses if the agent is missing, or would act on the files of a folder that is not trusted. */
  async #withProgram<C extends FolderContext>(context: C, env: Environment, cwd: string): Promise<C> {
    const { catalogue, store, folder } = this.#deps
    const { runtime, options } = context
    if (!catalogue.has(runtime)) return context
    const program = await catalogue.program(runtime, { ...env, TREELINE_HOME: folder.root })
    store.secrets.addEnvironment(program.env)
    for (const path of [cwd, ...(options.addDirs ?? [])]) {
      const files = [...new Set((await awaitingTrust(runtime, path, context)).map(({ file }) => file))]
      if (files.length === 0) continue
      // With the last two, the window can offer the review.
      const values = { title: program.title, files: firstFew(files), folder: shellWord(path), runtime, path }
      throw conflict('agent.untrusted', values)
    }
    return { ...context, program }
  }

  /** The window uses the default key, and so its base URL, whatever the login shell has. */
  async #windowEnv(): Promise<Environment> {
    const shell = withoutCredentials(await this.#deps.environments.loginShell())
    return Object.fromEntries(Object.entries(shell).filter(([name]) => name !== 'ANTHROPIC_BASE_URL'))
  }

  async #withKey(env: Environment): Promise<Environment> {
    const complete = await this.#deps.credentials.complete(env)
    if (!complete) throw new TreelineError('no-key', NO_KEY)
    return complete
  }

  #planLead(runtime: string, context: FolderContext, roster: Roster = []): Promise<LeadPlan> {
    return this.#deps.pool.anyWorker.planLead(runtime, context, roster).catch((error: unknown) => {
      throw new TreelineError(
        error instanceof TreelineError && error.code === 'internal' ? 'internal' : 'invalid',
        codedOf(error),
      )
    })
  }

  #placeTeam({ team, worktreeBase }: LeadPlan, from: string, env: Environment): Promise<PlacedTeammate[]> {
    return Promise.all(
      team.map(async (teammate) => {
        if (teammate.definition.isolation !== 'worktree') return teammate
        const request = { name: `agent-${shortId(randomUUID())}`, from, base: worktreeBase }
        return { ...teammate, place: await this.#deps.worktrees.plan(request, env) }
      }),
    )
  }

  async #placeFor(
    id: SessionId,
    { cwd, worktree, base }: SessionOptions,
    plan: LeadPlan,
    env: Environment,
    batch: NewSession[],
  ): Promise<Pick<AgentRecord, 'cwd' | 'worktree'>> {
    if (worktree === undefined && !base && !plan.definition?.isolation) return { cwd, worktree: null }
    // Each session of a batch gets its own worktree, so a name that several share becomes a prefix.
    const isOwn =
      typeof worktree === 'string' && batch.filter((each) => each.worktree === worktree).length === 1
    const prefix = typeof worktree === 'string' ? worktree.slice(0, MAX_WORKTREE_PREFIX) : 'session'
    const name = isOwn ? worktree : `${prefix}-${shortId(id)}`
    return this.#deps.worktrees.plan({ name, from: cwd, base: base ? { ref: base } : plan.worktreeBase }, env)
  }
}
