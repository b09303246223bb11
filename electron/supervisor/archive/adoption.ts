import { conflict } from '#shared/errors'
import { coded } from '#shared/language/coded'
import { describeModel, resolveModel } from '#shared/models'
import type { CheckedParams } from '#shared/methods'
import type { Environment, NewSession } from '#shared/session-options'
import { notice } from '#shared/transcript'
import { continuableHistory, lastBranch } from './continuation'
import type { AgentRecord } from '../store/agents'
import type { Store } from '../store/store'
import { resolveFolder } from '../agents/folders'
import type { Sessions } from '../sessions/sessions'
import type { SettingsFile } from '../settings/settings'
import type { WorkerPool } from '../workers/pool'

interface Dependencies {
  store: Store
  sessions: Sessions
  pool: WorkerPool
  settings: SettingsFile
}

/** Makes the new session, inside the command's transaction, and gives its lead. */
type Start = () => AgentRecord

/** Starts sessions of Treeline's own from imported ones, which stay as they are. */
export class Adoption {
  readonly #deps: Dependencies

  constructor(deps: Dependencies) {
    this.#deps = deps
  }

  async prepareContinuation(
    agent: AgentRecord,
    { text, attachments, cwd, env }: CheckedParams<'sessions.continue'>,
  ): Promise<Start> {
    const { store, settings } = this.#deps
    const session = store.sessions.get(agent.sessionId)
    if (session.capabilities.message) throw conflict('import.alreadyOwn')
    const history = continuableHistory(await lastBranch(store.transcripts.pagesBackwards(agent.id)))
    const name = agent.parentId ? agent.description : session.title
    const { models } = settings.current
    const model = describeModel(agent.model, models).isRetired ? undefined : resolveModel(agent.model, models)
    const start = await this.#prepare(
      { cwd: cwd ?? (await this.#folderOf(agent)), prompt: text, attachments, name, model },
      env,
    )
    return () => {
      // The message waits as mail until the commit, so the history comes before it.
      const lead = start()
      store.transcripts.append(lead, history)
      if (!model && agent.model !== 'unknown') {
        const told = coded('notice.modelReplaced', { wanted: agent.model, model: lead.model })
        store.transcripts.append(lead, [notice('warning', told)])
      }
      return lead
    }
  }

  async prepareRetry(
    agent: AgentRecord,
    { env, cwd: chosen }: CheckedParams<'agents.retry'>,
  ): Promise<Start> {
    const { store, sessions, pool } = this.#deps
    const { task } = store.agents.brief(agent.id)
    if (!agent.parentId || task.trim() === '') throw conflict('runtime.read-only')
    const cwd = chosen ?? (await this.#folderOf(agent))
    const { agents } = await pool.anyWorker.inspect(await sessions.folderContext({ cwd }, env))
    const type = agents.find(({ name }) => name.toLowerCase() === agent.type.toLowerCase())?.name
    const start = await this.#prepare({ cwd, prompt: task, name: agent.description, agent: type }, env)
    return () => {
      const denials = store.denialsBelow(agent.id)
      if (denials.length > 0 && denials.every(({ status }) => status === 'retried'))
        throw conflict('import.retried')
      for (const denial of denials) if (denial.status === 'open') store.items.resolve(denial, 'retried')
      return start()
    }
  }

  /** Claude Code removes a subagent's worktree, and then the project's own folder stands in. */
  #folderOf({ cwd, sessionId }: AgentRecord): Promise<string> {
    return resolveFolder(cwd).catch(() => this.#deps.store.archive.get(sessionId).project)
  }

  async #prepare(request: NewSession, env: Environment | undefined): Promise<Start> {
    const { sessions } = this.#deps
    const [prepared] = await sessions.prepare([request], env)
    if (!prepared) throw new Error('No session was prepared.')
    return () => {
      sessions.create(prepared)
      return prepared.lead
    }
  }
}
