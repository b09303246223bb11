import { unlessThrown } from '#shared/errors'
import type { AgentId, SessionId } from '#shared/ids'
import type { Item } from '#shared/inbox'
import type { Rows, TranscriptPage } from '#shared/protocol'
import { parentsFirst, sessionState, type Agent, type Session } from '#shared/sessions'
import type { Task, Team } from '#shared/teams'
import { shownText, type Entry } from '#shared/transcript'
import { sumUsage, UNREPORTED } from '#shared/usage'
import { resumeCommand } from '../archive/resume-command'
import { isRunning, type AgentRecord } from '../store/agents'
import type { Store } from '../store/store'
import type { Runs } from './runs'
import { effectiveMode } from './permission-state'
import { inferredStatus, statusOf } from './status'

export interface SessionView {
  session: Session
  /** Parents first. */
  agents: Agent[]
}

/** What clients see, worked out from the store and the live runs each time it is asked for. */
export class Views {
  readonly #store: Store
  readonly #runs: Runs

  constructor(store: Store, runs: Runs) {
    this.#store = store
    this.#runs = runs
  }

  session(id: SessionId): SessionView {
    const metadata = this.#store.archive.get(id)
    const stored = this.#store.sessions.get(id)
    const { leadId, title, cwd, repository, runtime, capabilities, source, sourceId, createdAt } = stored
    const { tryGroup, tryNumber } = stored
    const records = parentsFirst(this.#store.agents.inSession(id))
    const items = this.#store.items.openInSession(id)
    const denials = this.#store.items.denialCounts(id)
    const teammates = records.filter(({ kind }) => kind === 'teammate').length
    const tasks = teammates > 0 ? this.#store.teams.tasks(id) : []
    const board = this.#store.teams.summary(id)
    const lastEntry = (agent: AgentRecord): Entry | undefined =>
      this.#store.transcripts.before(agent.id, Number.MAX_SAFE_INTEGER, 1)[0]
    const isInferred = (agent: AgentRecord): boolean =>
      !capabilities.live &&
      isRunning(agent) &&
      !items.some(({ agentId, kind }) => agentId === agent.id && kind !== 'denial')
    // Treeline counts its own requests and an imported session's, but an outside agent may report none.
    const charged =
      capabilities.message && !capabilities.modelRequests ? this.#store.requests.chargedIn(id) : undefined
    const pulls = this.#store.pulls.inSession(id)
    const agents = records.map((record) => ({
      ...this.#describe(record, records, items, tasks, denials.get(record.id) ?? 0),
      ...pulls.get(record.id),
      ...(charged?.has(record.id) === false && { usage: UNREPORTED }),
      ...(isInferred(record) && inferredStatus(record, lastEntry(record), records)),
    }))
    const [lead] = agents
    if (!lead) throw new Error(`The session ${id} has no lead.`)
    const conflicts = agents.flatMap((agent) => agent.conflicts ?? [])
    const running = records.some(isRunning)
    const session: Session = {
      id,
      leadId,
      title,
      cwd,
      repository: repository ?? metadata.project,
      state: sessionState(lead, agents),
      running,
      unfinished: running || this.#store.liveView.isUnfinished(id),
      result: lead.result,
      ...(stored.options.jsonSchema &&
        records[0]?.phase === 'completed' && {
          structuredOutput: unlessThrown((): unknown => JSON.parse(lead.result ?? '')),
        }),
      usage: sumUsage(agents.map(({ usage }) => usage)),
      agents: agents.length,
      denials: agents.reduce((total, agent) => total + agent.denials, 0),
      openDenials: agents.reduce((total, agent) => total + agent.openDenials, 0),
      ...(conflicts.length > 0 && { conflicts }),
      ...(stored.options.sandbox && { sandbox: true }),
      merged: records[0]?.worktree?.outcome?.action === 'merge',
      ...(tryGroup && tryNumber ? { try: { group: tryGroup, number: tryNumber } } : {}),
      team:
        teammates > 0 || board?.tasks
          ? { tasks: 0, completedTasks: 0, revision: 0, ...board, teammates }
          : null,
      model: lead.model,
      ...(lead.lastModel && { lastModel: lead.lastModel }),
      effort: records[0]?.effort ?? null,
      permissionMode: lead.permissionMode,
      machine: null,
      runtime,
      capabilities,
      source,
      sourceId,
      resumeCommand: metadata.watched && sourceId ? resumeCommand(sourceId, cwd) : null,
      ...metadata,
      createdAt,
      updatedAt: Math.max(...records.map((record) => record.updatedAt)),
    }
    return { session, agents }
  }

  /** Those of the live view, or all. Oldest first. */
  sessions(all = false): SessionView[] {
    return (all ? this.#store.sessions.ids() : this.#store.archive.live()).map((id) => this.session(id))
  }

  /** Those of the sessions that are live, with their fellow tries. */
  rows(ids: readonly string[]): Rows {
    const live = this.#store.liveView.withTries(ids)
    const views = live.map((id) => this.session(id))
    const shown = new Set(live)
    return {
      sessions: views.map(({ session }) => session),
      agents: views.flatMap(({ agents }) => agents),
      items: this.#store.items.allOpen().filter(({ sessionId }) => shown.has(sessionId)),
    }
  }

  agent(id: AgentId): Agent {
    const agent = this.session(this.#store.agents.get(id).sessionId).agents.find((member) => member.id === id)
    if (!agent) throw new Error(`There is no agent ${id}.`)
    return agent
  }

  team(id: SessionId, messageLimit: number): Team {
    return {
      members: this.session(id).agents.filter(({ depth }) => depth === 0),
      tasks: this.#store.teams.tasks(id).filter(({ status }) => status !== 'deleted'),
      ...this.#store.teams.feed(id, messageLimit),
    }
  }

  transcript(agentId: AgentId, limit: number, before = Number.MAX_SAFE_INTEGER): TranscriptPage {
    return {
      agentId,
      entries: this.#store.transcripts.before(agentId, before, limit),
      items: this.#store.items.ofAgent(agentId),
      jumps: this.#store.checkpoints.jumps(agentId),
      ...this.unread(agentId),
      draft: this.#runs.of(agentId)?.draft ?? null,
      outputs: Object.fromEntries(this.#runs.of(agentId)?.outputs ?? []),
    }
  }

  unread(agentId: AgentId): Pick<TranscriptPage, 'pending' | 'queued'> {
    const pending = this.#store.mail.fromUser(agentId).map(({ id, message, status }) => ({
      id,
      text: shownText(message),
      attachments: message.attachments ?? [],
      status,
    }))
    return { pending, queued: pending.filter(({ status }) => status !== 'unsent').map(({ text }) => text) }
  }

  #describe(
    record: AgentRecord,
    family: AgentRecord[],
    sessionItems: Item[],
    tasks: Task[],
    denials: number,
  ): Agent {
    const { id, sessionId, parentId, callId, depth, kind, type, description, color, background, retryOf } =
      record
    const { name, result, model, usage, contextTokens, createdAt, endedAt, worktree } = record
    const merge = worktree && this.#store.merges.view(id)
    const lastModel = this.#store.agents.lastModel(record)
    const conflicts = worktree?.removed === false ? this.#store.conflicts.of(id) : []
    const items = sessionItems.filter((item) => item.agentId === id)
    const status = statusOf({
      agent: record,
      items,
      run: this.#runs.of(id),
      calls: record.phase === 'active' ? this.#store.transcripts.openCalls(id) : [],
      children: family.filter((member) => member.parentId === id),
      tasks: kind === 'teammate' ? tasks : [],
      retried: family.some((member) => member.retryOf === id),
    })
    return {
      id,
      sessionId,
      parentId,
      callId,
      depth,
      kind,
      type,
      description,
      color,
      background,
      retryOf,
      name,
      result,
      model,
      ...(lastModel && { lastModel }),
      usage,
      contextTokens,
      createdAt,
      endedAt,
      ...status,
      denials,
      openDenials: items.filter((item) => item.kind === 'denial').length,
      permissionMode: effectiveMode(lineageIn(family, record)),
      backgroundCommands: this.#runs.commandsOf(id),
      worktree: worktree && !worktree.removed ? worktree.path : null,
      ...(conflicts.length > 0 && { conflicts }),
      ...(worktree?.target && { target: worktree.target }),
      ...(worktree?.work && { work: worktree.work }),
      ...(merge && { merge }),
    }
  }
}

function lineageIn(family: AgentRecord[], agent: AgentRecord): AgentRecord[] {
  const parent = family.find((member) => member.id === agent.parentId)
  return parent ? [agent, ...lineageIn(family, parent)] : [agent]
}
