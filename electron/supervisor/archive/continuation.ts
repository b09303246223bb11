import { DEFAULT_RUNTIME } from '#shared/capabilities'
import { conflict, TreelineError } from '#shared/errors'
import { coded } from '#shared/language/coded'
import type { CheckedParams } from '#shared/methods'
import { describeModel, resolveModel } from '#shared/models'
import type { Environment, NewSession } from '#shared/session-options'
import {
  notice,
  callsOf,
  systemMessage,
  textResult,
  type Content,
  type Entry,
  type HistoryEntry,
  type ReplyBlock,
  type ReplyEntry,
  type ResultEntry,
} from '#shared/transcript'
import { resolveFolder } from '../agents/folders'
import type { Environments } from '../credentials/environments'
import type { Catalogue } from '../runtimes/catalogue'
import type { Sessions } from '../sessions/sessions'
import type { SettingsFile } from '../settings/settings'
import type { AgentRecord } from '../store/agents'
import type { Store } from '../store/store'
import type { WorkerPool } from '../workers/pool'

const BEGINNING = coded('told.begunElsewhere')
const HANDOVER = coded('told.continued')
const NO_RESULT = 'The transcript has no result for this call, so its outcome is unknown.'

interface Dependencies {
  store: Store
  sessions: Sessions
  pool: WorkerPool
  settings: SettingsFile
  catalogue: Catalogue
  environments: Environments
}

interface Plan {
  request: NewSession
  /** The options that only Treeline's own runtime takes. */
  native: () => Partial<NewSession> | Promise<Partial<NewSession>>
}

/** Creates the new session and returns its lead. Call it inside the command's transaction. */
type Start = () => AgentRecord

/** Starts new sessions from imported ones, which stay as they are. */
export class Continuations {
  readonly #deps: Dependencies

  constructor(deps: Dependencies) {
    this.#deps = deps
  }

  async prepareContinuation(
    agent: AgentRecord,
    { text, attachments, cwd, env, runtime: chosen }: CheckedParams<'sessions.continue'>,
  ): Promise<Start> {
    const { store, settings } = this.#deps
    const session = store.sessions.get(agent.sessionId)
    if (session.capabilities.message) throw conflict('import.alreadyOwn')
    const history = continuableHistory(await lastBranch(store.transcripts.pagesBackwards(agent.id)))
    const name = agent.parentId ? agent.description : session.title
    const { models } = settings.current
    const model = describeModel(agent.model, models).isRetired ? undefined : resolveModel(agent.model, models)
    const request = { cwd: cwd ?? (await this.#folderOf(agent)), prompt: text, attachments, name }
    const start = await this.#prepare(agent, chosen, env, { request, native: () => ({ model }) })
    return () => {
      // The prompt is queued as mail, so the history lands in the transcript before it.
      const lead = start()
      store.transcripts.append(lead, history)
      const { runtime, capabilities } = store.sessions.get(lead.sessionId)
      if (runtime === this.#originOf(agent) && runtime !== DEFAULT_RUNTIME && !agent.parentId)
        store.agents.updateBrief(lead.id, {
          ...store.agents.brief(lead.id),
          continues: session.sourceId ?? undefined,
        })
      if (capabilities.modelRequests && !model && agent.model !== 'unknown') {
        const told = coded('notice.modelReplaced', { wanted: agent.model, model: lead.model })
        store.transcripts.append(lead, [notice('warning', told)])
      }
      return lead
    }
  }

  async prepareRetry(
    agent: AgentRecord,
    { env, cwd: chosen, runtime }: CheckedParams<'agents.retry'>,
  ): Promise<Start> {
    const { store, sessions, pool } = this.#deps
    const { task } = store.agents.brief(agent.id)
    if (!agent.parentId || task.trim() === '') throw conflict('runtime.read-only')
    const cwd = chosen ?? (await this.#folderOf(agent))
    const start = await this.#prepare(agent, runtime, env, {
      request: { cwd, prompt: task, name: agent.description },
      async native() {
        const { agents } = await pool.anyWorker.inspect(await sessions.folderContext({ cwd }, env))
        return { agent: agents.find(({ name }) => name.toLowerCase() === agent.type.toLowerCase())?.name }
      },
    })
    return () => {
      const denials = store.denialsBelow(agent.id)
      if (denials.length > 0 && denials.every(({ status }) => status === 'retried')) {
        throw conflict('import.retried')
      }
      for (const denial of denials) if (denial.status === 'open') store.items.resolve(denial, 'retried')
      return start()
    }
  }

  /** Claude Code removes a subagent's worktree, and then the project's own folder stands in. */
  #folderOf({ cwd, sessionId }: AgentRecord): Promise<string> {
    return resolveFolder(cwd).catch(() => this.#deps.store.archive.get(sessionId).project)
  }

  /** Treeline's own exports are in Claude Code's layout too. */
  #originOf({ sessionId }: AgentRecord): string {
    const { imports, sessions } = this.#deps.store
    return imports.cursor(sessionId)?.isItemized ? DEFAULT_RUNTIME : sessions.get(sessionId).source
  }

  /** Unless a runtime was chosen, Treeline's own stands in for an origin that is not installed, given a key. */
  async #prepare(
    agent: AgentRecord,
    chosen: string | undefined,
    env: Environment | undefined,
    { request, native }: Plan,
  ): Promise<Start> {
    const { sessions, catalogue, environments } = this.#deps
    const wanted = chosen ?? this.#originOf(agent)
    const found =
      !chosen && catalogue.has(wanted)
        ? await catalogue.describe(wanted, env ?? (await environments.agentShell()), { withVersion: false })
        : undefined
    const runtime = found?.available === false ? DEFAULT_RUNTIME : wanted
    const options = runtime === DEFAULT_RUNTIME ? await native() : {}
    const [prepared] = await sessions
      .prepare([{ ...request, ...options, runtime }], env)
      .catch((error: unknown) => {
        const hasNeither = found && error instanceof TreelineError && error.code === 'no-key'
        throw hasNeither
          ? new TreelineError('no-key', coded('import.needsRuntime', { lack: found.why }))
          : error
      })
    if (!prepared) throw new Error('No session was prepared.')
    return () => {
      sessions.create(prepared)
      return prepared.lead
    }
  }
}

function isNotEmpty(block: Content | ReplyBlock): boolean {
  return block.type !== 'text' || block.text.trim() !== ''
}

/** A history entry that keeps the time at which it was first written. */
type DatedEntry = HistoryEntry & { at?: number }

/** From a transcript's pages, last first: what the model last saw, which is one branch since a compaction. */
export async function lastBranch(pages: AsyncIterable<Entry[]>): Promise<Entry[]> {
  const branch: Entry[] = []
  let next = Infinity
  for await (const page of pages) {
    for (const entry of page.toReversed()) {
      if (entry.seq > next) continue
      branch.push(entry)
      if (entry.kind === 'compaction') return branch.reverse()
      next = entry.seq - 1 - ('skips' in entry ? (entry.skips ?? 0) : 0)
    }
  }
  return branch.reverse()
}

/**
 * A branch of an imported conversation, as a history that the API accepts: each reply is whole and followed by one
 * result per call, and thinking, whose signatures were made for another prompt, is left out.
 */
export function continuableHistory(branch: readonly Entry[]): DatedEntry[] {
  const results = new Map<string, ResultEntry>()
  const replies = new Map<string, ReplyEntry>()
  const steps: DatedEntry[] = []
  for (const { seq, ...entry } of branch) {
    const { at } = entry
    if (entry.kind === 'result') results.set(entry.callId, entry)
    if (entry.kind === 'compaction')
      steps.push({ ...systemMessage(coded('told.summary', { summary: entry.summary })), at })
    if (entry.kind === 'message' && entry.content.some(isNotEmpty))
      steps.push({ ...entry, from: undefined, skips: undefined })
    if (entry.kind !== 'reply') continue
    // One message spans several entries, and its first results may come between them.
    const id = entry.request?.messageId ?? String(seq)
    const reply: DatedEntry = replies.get(id) ?? {
      kind: 'reply',
      content: [],
      model: entry.model,
      stopReason: null,
      at,
    }
    if (!replies.has(id)) steps.push(reply)
    replies.set(id, reply)
    reply.content.push(
      ...entry.content.filter((block) => isNotEmpty(block) && ['text', 'tool_use'].includes(block.type)),
    )
  }
  const used = new Set<string>()
  const history = steps.flatMap((step) => (step.kind === 'reply' ? withResults(step, results, used) : [step]))
  return [
    ...(history[0]?.kind === 'reply' ? [{ ...systemMessage(BEGINNING), at: history[0].at }] : []),
    ...history,
    systemMessage(HANDOVER),
  ]
}

/** The API wants each call's id to be plain, and to occur once. */
function withResults(
  reply: ReplyEntry & DatedEntry,
  results: Map<string, ResultEntry>,
  used: Set<string>,
): DatedEntry[] {
  const answers: ResultEntry[] = []
  const content = reply.content.map((block) => {
    if (block.type !== 'tool_use') return block
    const id = /^[\w-]+$/.test(block.id) && !used.has(block.id) ? block.id : `imported_${used.size}`
    used.add(id)
    const result = results.get(block.id) ?? { ...textResult(id, 'interrupted', NO_RESULT), at: reply.at }
    answers.push({ ...result, callId: id, content: result.content.filter(isNotEmpty) })
    return { ...block, id }
  })
  const whole = { ...reply, content }
  return content.length === 0
    ? []
    : [{ ...whole, stopReason: callsOf(whole).length > 0 ? 'tool_use' : 'end_turn' }, ...answers]
}
