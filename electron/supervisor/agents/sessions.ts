import { randomUUID } from 'node:crypto'
import { messageOf, TreelineError } from '#shared/errors'
import { shortId, type SessionId } from '#shared/ids'
import type { CheckedParams } from '#shared/methods'
import type { Environment, NewSession, SessionOptions } from '#shared/session-options'
import type { Roster } from '#shared/teams'
import { oneLine } from '#shared/text'
import { textBlock, type MessageEntry } from '#shared/transcript'
import { findProject } from '../../git/project'
import { splitSecrets } from '../../config/server-secrets'
import type { FolderContext } from '../../runtimes/context'
import type { LeadPlan } from '../../runtimes/native/preflight'
import type { AgentRecord, Brief } from '../store/agents'
import type { SessionRecord } from '../store/sessions'
import type { Store } from '../store/store'
import type { Lifecycle } from './lifecycle'
import { newAgent } from './new-agent'
import type { Worktrees } from '../landing/worktrees'
import { encodeAttachments, type AttachmentBlock } from './attachments'
import type { Credentials } from '../credentials/credentials'
import { storedPart, withoutCredentials, type Environments } from '../credentials/environments'
import type { Contexts } from './contexts'
import { resolveFolder } from './folders'
import type { SettingsFile } from '../settings/settings'
import type { PlacedTeammate, Teams } from '../teams/teams'
import type { WorkerPool } from '../workers/pool'
import { WorkerLost } from '../workers/worker-process'

const NO_KEY = "There is no API key. Set ANTHROPIC_API_KEY, or enter a key in Treeline's window."

/** Leaves room for a session's id in a worktree's name. */
const MAX_WORKTREE_PREFIX = 55

interface Dependencies {
  store: Store
  lifecycle: Lifecycle
  teams: Teams
  pool: WorkerPool
  contexts: Contexts
  worktrees: Worktrees
  credentials: Credentials
  environments: Environments
  settings: SettingsFile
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

export function userMessage(text: string, blocks: AttachmentBlock[] = []): MessageEntry {
  const content = [textBlock(text), ...blocks.map(({ block }) => block)]
  const attached = blocks.length > 0 && { display: text, attachments: blocks.map(({ name }) => name) }
  return { kind: 'message', origin: 'user', content, ...attached }
}

/** Makes sessions, and changes the settings of those that exist. */
export class Sessions {
  readonly #deps: Dependencies

  constructor(deps: Dependencies) {
    this.#deps = deps
  }

  /** Checks all of them before it touches anything, so that a batch starts whole or not at all. */
  async prepare(requests: NewSession[], clientEnv: Environment | undefined): Promise<PreparedSession[]> {
    const { store, settings, credentials } = this.#deps
    settings.reload()
    const env = await credentials.complete(clientEnv ?? (await this.#windowEnv()))
    if (!env) throw new TreelineError('no-key', NO_KEY)
    // A batch is often one plan with many prompts.
    const plans = new Map<string, Promise<LeadPlan>>()
    const planned = await Promise.all(
      requests.map(async ({ prompt, attachments, name, team, ...given }) => {
        if (/^\s*\/(fork|compact)(\s|$)/i.test(prompt)) {
          throw new TreelineError('invalid', 'A new session has no conversation to fork or compact yet.')
        }
        const { options, secrets } = splitSecrets(given)
        const context = await this.folderContext(options, env)
        const key = JSON.stringify([options, team])
        const planning = plans.get(key) ?? this.#planLead(context, team)
        plans.set(key, planning)
        const plan = await planning
        // Now, since the prompt that is about to be stored may repeat one.
        store.secrets.addEnvironment(plan.env)
        return {
          prompt,
          blocks: await encodeAttachments(prompt, attachments),
          name,
          options: context.options,
          secrets,
          plan,
        }
      }),
    )
    return Promise.all(
      planned.map(async ({ prompt, blocks, name, options, secrets, plan }) => {
        const id = randomUUID() as SessionId
        const title = oneLine(name?.trim() ? name : prompt, 80)
        const place = await this.#placeFor(id, options, plan, env, requests)
        const { definition, model, effort, permissionMode } = plan
        const type = definition?.name ?? 'lead'
        const color = definition?.color ?? null
        const lead = newAgent({
          ...place,
          sessionId: id,
          kind: 'lead',
          type,
          description: title,
          color,
          model,
          effort,
          permissionMode,
        })
        const session: SessionRecord = {
          id,
          leadId: lead.id,
          title,
          cwd: place.cwd,
          repository: (await findProject(options.cwd)).trustFolder,
          options,
          env: storedPart(env),
          grants: [],
          budgetUsd: options.maxBudgetUsd ?? null,
          source: 'treeline',
          sourceId: null,
          createdAt: lead.createdAt,
        }
        const team = await this.#placeTeam(plan, options.cwd, env)
        return {
          session,
          lead,
          brief: { definition, task: prompt },
          blocks,
          team,
          env: { ...env, ...secrets },
        }
      }),
    )
  }

  create({ session, lead, brief, blocks, team, env }: PreparedSession): void {
    const { store, lifecycle, environments, credentials } = this.#deps
    store.transaction(() => {
      store.sessions.insert(session)
      store.agents.insert(lead, brief)
      environments.assign(session, env)
      store.afterCommit(() => {
        credentials.lend(session, env)
      })
      lifecycle.post(lead, userMessage(brief.task, blocks))
      this.#deps.teams.form(lead, team)
    })
  }

  /** The lead's new model, effort and mode, once the folder's settings have been found to permit them. */
  async prepareChange(
    id: SessionId,
    change: CheckedParams<'sessions.configure'>,
  ): Promise<Partial<AgentRecord>> {
    const context = this.#deps.contexts.session(id)
    const { model, effort, permissionMode } = change
    if (model === undefined && permissionMode === undefined) return effort === undefined ? {} : { effort }
    const plan = await this.#planLead({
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
  async folderContext(options: SessionOptions, clientEnv: Environment | undefined): Promise<FolderContext> {
    const [cwd, addDirs] = await Promise.all([
      resolveFolder(options.cwd),
      options.addDirs && Promise.all(options.addDirs.map(resolveFolder)),
    ])
    return this.#deps.contexts.folder({ ...options, cwd, addDirs }, clientEnv ?? (await this.#windowEnv()))
  }

  /** The window uses the default key, and so its base URL, whatever the login shell has. */
  async #windowEnv(): Promise<Environment> {
    const shell = withoutCredentials(await this.#deps.environments.loginShell())
    return Object.fromEntries(Object.entries(shell).filter(([name]) => name !== 'ANTHROPIC_BASE_URL'))
  }

  #planLead(context: FolderContext, roster: Roster = []): Promise<LeadPlan> {
    return this.#deps.pool.anyWorker.planLead(context, roster).catch((error: unknown) => {
      throw new TreelineError(error instanceof WorkerLost ? 'internal' : 'invalid', messageOf(error))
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
    { cwd, worktree }: SessionOptions,
    plan: LeadPlan,
    env: Environment,
    batch: NewSession[],
  ): Promise<Pick<AgentRecord, 'cwd' | 'worktree'>> {
    if (worktree === undefined && !plan.definition?.isolation) return { cwd, worktree: null }
    // Each session of a batch has its own worktree, so a name that they share only begins its name.
    const isOwn =
      typeof worktree === 'string' && batch.filter((each) => each.worktree === worktree).length === 1
    const prefix = typeof worktree === 'string' ? worktree.slice(0, MAX_WORKTREE_PREFIX) : 'session'
    const name = isOwn ? worktree : `${prefix}-${shortId(id)}`
    return this.#deps.worktrees.plan({ name, from: cwd, base: plan.worktreeBase }, env)
  }
}
