import { describeActivity, type Activity } from '#shared/activity'
import type { AgentId, ItemId, SessionId } from '#shared/ids'
import type { Item } from '#shared/inbox'
import { word } from '#shared/language/coded'
import type { Rows, RowChange } from '#shared/protocol'
import { hasEnded, type Agent, type Session } from '#shared/sessions'

/** A copy of some of one machine's live sessions, with their agents and open items. It does no I/O. */
export class Mirror {
  /** Whether it has ever left a session out. */
  isPartial = false
  /** It may lack the sessions that finished before this time. */
  since = 0
  readonly #sessions = new Map<SessionId, Session>()
  /** Parents first. */
  readonly #agents = new Map<AgentId, Agent>()
  readonly #items = new Map<ItemId, Item>()
  readonly #isTaken: (id: string) => boolean

  /** `isTaken` says whether an id is this machine's or a third one's, as it is in a data folder that was copied. */
  constructor(isTaken: (id: string) => boolean) {
    this.#isTaken = isTaken
  }

  get sessionIds(): SessionId[] {
    return [...this.#sessions.keys()]
  }

  get items(): Item[] {
    return [...this.#items.values()]
  }

  has(id: string): boolean {
    return this.#tables().some((table) => table.has(id))
  }

  hasPrefix(prefix: string): boolean {
    return (
      this.has(prefix) || this.#tables().some((table) => table.keys().some((id) => id.startsWith(prefix)))
    )
  }

  /** With `lastSeenAt`, the rows say so, and none of them claims to be at work. */
  rows(lastSeenAt?: number): Rows {
    const sessions = [...this.#sessions.values()]
    const agents = [...this.#agents.values()]
    const { items } = this
    if (lastSeenAt === undefined) return { sessions, agents, items }
    const doing: Activity = { kind: 'last-seen', at: lastSeenAt }
    const unknown = { state: 'offline', doing, activity: word(describeActivity(doing)) } as const
    return {
      sessions: sessions.map((each) => ({
        ...each,
        lastSeenAt,
        state: each.running ? 'offline' : each.state,
      })),
      agents: agents.map((each) => (hasEnded(each.state) ? each : { ...each, ...unknown })),
      items,
    }
  }

  /** Gives the part of the change that it took. It leaves out whatever would not make a tree of that machine's own. */
  apply(change: RowChange): RowChange {
    const leads = new Map(change.agents.flatMap((agent) => (agent.parentId ? [] : [[agent.id, agent]])))
    const sessions = change.sessions.filter(({ id, leadId }) => {
      const known = this.#sessions.get(id)
      if (known) return known.leadId === leadId
      return leads.get(leadId)?.sessionId === id && this.#isNew(id) && this.#isNew(leadId)
    })
    this.isPartial ||= sessions.length < change.sessions.length
    for (const session of sessions) this.#sessions.set(session.id, session)

    const agents: Agent[] = []
    for (const agent of change.agents.values().filter((each) => this.#fits(each))) {
      this.#agents.set(agent.id, agent)
      agents.push(agent)
    }
    const items = change.items.filter(
      ({ id, agentId, sessionId }) =>
        this.#agents.get(agentId)?.sessionId === sessionId && (this.#items.has(id) || this.#isNew(id)),
    )
    for (const item of items) {
      if (item.status === 'open') this.#items.set(item.id, item)
      else this.#items.delete(item.id)
    }

    const [archived, deleted] = [change.archived, change.deleted].map((ids) =>
      ids?.filter((id) => this.#sessions.has(id) || !this.#isTaken(id)),
    )
    this.#remove(new Set([...(archived ?? []), ...(deleted ?? [])]))
    return { sessions, agents, items, archived, deleted }
  }

  keepOnly(ids: ReadonlySet<SessionId>): void {
    this.#remove(new Set(this.sessionIds.filter((id) => !ids.has(id))))
  }

  /** An agent keeps its place, and a new one hangs from a known one, so no lineage is a loop. */
  #fits({ id, parentId, sessionId }: Agent): boolean {
    const known = this.#agents.get(id)
    if (known) return known.parentId === parentId && known.sessionId === sessionId
    if (!parentId) return this.#sessions.get(sessionId)?.leadId === id
    return this.#agents.get(parentId)?.sessionId === sessionId && this.#isNew(id)
  }

  #isNew(id: string): boolean {
    return !this.has(id) && !this.#isTaken(id)
  }

  #remove(leaving: Set<SessionId>): void {
    if (leaving.size === 0) return
    for (const id of leaving) this.#sessions.delete(id)
    for (const { id, sessionId } of this.#agents.values()) if (leaving.has(sessionId)) this.#agents.delete(id)
    for (const { id, sessionId } of this.#items.values()) if (leaving.has(sessionId)) this.#items.delete(id)
  }

  #tables(): ReadonlyMap<string, unknown>[] {
    return [this.#sessions, this.#agents, this.#items]
  }
}
