import type { AgentId, SessionId } from '#shared/ids'
import { idleTeamQuestion } from '#shared/inbox'
import { coded } from '#shared/language/coded'
import { handleOf, isMember, isOpen, taskLine } from '#shared/teams'
import { oneLine, plural } from '#shared/text'
import { systemMessage } from '#shared/transcript'
import type { PlannedTeammate } from '../../runtimes/runtime'
import { isRunning, type AgentRecord } from '../store/agents'
import type { Store } from '../store/store'
import type { Lifecycle } from '../agents/lifecycle'
import { childOf } from '../agents/new-agent'

const MAX_TASKS_RESTATED = 50

export interface PlacedTeammate extends PlannedTeammate {
  /** For one that works apart from the lead. */
  place?: Pick<AgentRecord, 'cwd' | 'worktree'>
}

/** A team as a whole: forming one from a roster, what its lead hears, and noticing when it has stalled. */
export class Teams {
  readonly #store: Store
  readonly #lifecycle: Lifecycle

  constructor(store: Store, lifecycle: Lifecycle) {
    this.#store = store
    this.#lifecycle = lifecycle
    lifecycle.on('entering', (agent, phase) => {
      if (agent.kind === 'lead' && phase === 'completed') this.#askIfStalled(agent)
      if (agent.kind === 'lead' && !isRunning(agent) && (phase === 'active' || phase === 'waiting'))
        this.#withdrawQuestion(agent)
    })
  }

  /** The teammates start idle, and cost nothing until the lead gives them work. */
  form(lead: AgentRecord, roster: readonly PlacedTeammate[]): void {
    if (roster.length === 0) return
    for (const { name, definition, model, place } of roster) {
      const teammate = childOf(lead, definition, {
        ...place,
        kind: 'teammate',
        name,
        description: name,
        model: model ?? lead.model,
        phase: 'completed',
      })
      this.#store.agents.insert(teammate, { definition, task: '' })
    }
    const line = ({ name, definition }: PlannedTeammate): string =>
      `- ${name}: ${oneLine(definition.description, 300)}`
    const text = coded('told.team', { roster: roster.map(line).join('\n') })
    this.#lifecycle.post(lead, systemMessage(text))
  }

  /** Call it after the user changes the task list, which may end or cause a stall. */
  reviewStall(sessionId: SessionId): void {
    const [lead] = this.#store.agents.members(sessionId)
    if (lead?.phase !== 'completed') return
    this.#withdrawQuestion(lead)
    this.#askIfStalled(lead)
  }

  /** The plan itself goes to the user, since no agent can consent for them. */
  planSubmitted(id: AgentId, plan: string): void {
    const [agent, lead] = this.#store.agents.lineage(id)
    if (agent?.kind !== 'teammate' || !lead) return
    this.#lifecycle.post(lead, systemMessage(coded('told.teammatePlan', { name: handleOf(agent), plan })))
  }

  /** What an agent must not forget when its conversation is compacted. */
  openWork(id: AgentId): string {
    const agent = this.#store.agents.get(id)
    const children = this.#store.agents
      .children(id)
      .filter((child) => child.kind !== 'teammate' && isRunning(child))
    const others = isMember(agent)
      ? this.#store.agents.members(agent.sessionId).filter((member) => member.id !== id)
      : []
    const tasks = isMember(agent) ? this.#store.teams.tasks(agent.sessionId).filter(isOpen) : []
    const section = (title: string, lines: string[]): string[] =>
      lines.length > 0 ? [[title, ...lines].join('\n')] : []
    return [
      ...section(
        'Subagents still running, whose reports will reach you:',
        children.map((child) => `- ${child.type}: ${child.description} (agentId: ${child.id})`),
      ),
      ...section(
        'Your team:',
        others.map(
          (member) => `- ${handleOf(member)} (${member.phase === 'completed' ? 'idle' : member.phase})`,
        ),
      ),
      ...section(
        `${plural(tasks.length, 'open task')} (TaskList has them all):`,
        tasks.slice(0, MAX_TASKS_RESTATED).map((task) => taskLine(task, tasks)),
      ),
    ].join('\n\n')
  }

  /** A lead completes only once no teammate runs, so this is the moment when all are idle. */
  #askIfStalled(lead: AgentRecord): void {
    if (lead.permissionMode === 'dontAsk') return
    const open = this.#store.teams.tasks(lead.sessionId).filter(isOpen)
    if (open.length === 0 || this.#store.agents.members(lead.sessionId).length === 1) return
    const why = coded('idleTeam.reason', { count: open.length })
    const tasks = open
      .slice(0, 5)
      .map(({ id, subject }) => `#${id} ${subject}`)
      .join(', ')
    const input = { questions: [idleTeamQuestion(why, tasks)], tasks }
    this.#store.items.open(lead, { type: 'idle-team', input, why })
  }

  #withdrawQuestion(lead: AgentRecord): void {
    for (const item of this.#store.items.openInSession(lead.sessionId)) {
      if (item.type === 'idle-team') this.#store.items.resolve(item, 'cancelled')
    }
  }
}
