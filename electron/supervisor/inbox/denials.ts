import { conflict } from '#shared/errors'
import type { AgentId, ItemId } from '#shared/ids'
import {
  callKey,
  canBeAllowed,
  isOfType,
  isPermissionItem,
  type Item,
  type ItemOf,
  type PermissionItem,
} from '#shared/inbox'
import { coded, word } from '#shared/language/coded'
import { canBeRetried, isDelegate, isReported } from '#shared/sessions'
import { callsOf, textBlock, textResult, type EntryBody, type MessageEntry } from '#shared/transcript'
import type { Denial } from '../../runtimes/host'
import type { Lifecycle } from '../agents/lifecycle'
import { isRunning, type AgentRecord } from '../store/agents'
import type { Store } from '../store/store'
import type { AgentRef } from '../store/table'
import type { OpenCall } from '../store/transcripts'
import type { Attempts } from './attempts'
import { checkRetriable, retryInPlace, startRetry } from './retry'

const STALE_MS = 60 * 60 * 1000
const NO_WORKAROUND = 'Do not try for the same effect another way'

/**
 * A denied call, from the denial to its end, for any runtime. The methods are in the order of the story:
 *
 * 1. The call is denied, by its runtime or by the user. The agent reads that as the result, and goes on.
 * 2. The inbox shows the item. The store announces it on commit, so nothing here has to.
 * 3. The user allows it: once, for the session or always. The stored call is queued for the agent as a replay.
 *    This takes a runtime with the `replay` capability.
 * 4. The runtime makes the call again, as an approved one. The native side is runtimes/native/calls/authorize.ts.
 * 5. Or the user retries the whole agent in the foreground, or dismisses the item.
 *
 * A prompt is allowed in the same three ways, but needs no replay, since its agent is still waiting.
 */
export class Denials {
  readonly #store: Store
  readonly #lifecycle: Lifecycle

  constructor(store: Store, lifecycle: Lifecycle) {
    this.#store = store
    this.#lifecycle = lifecycle
    lifecycle.on('entering', (agent, phase) => {
      if (phase === 'stopped' || phase === 'failed') this.#withdrawReplays(agent)
    })
  }

  // Denied

  /** The runtime denied the call without asking: by a rule, a hook, the mode, or for being in the background. */
  record(agent: AgentRef, call: OpenCall, { output, shellFolder, ...denial }: Denial): void {
    this.#store.items.open(agent, { ...denial, type: 'denial', callId: call.id, tool: call.name })
    const text = `Permission denied. ${word(denial.why)}\nThe user can see this denial. ${NO_WORKAROUND}: do what you can without it, and say what is left undone.`
    this.#store.transcripts.append(agent, [
      { ...textResult(call.id, 'denied', output ? `${text}\n\n${output}` : text), shellFolder },
    ])
  }

  /** The user said no to a prompt. That denial is settled from the start. */
  refuse(prompt: ItemOf<'permission'>, note: string | undefined): void {
    this.#store.items.refuse(prompt, note ?? null)
    const text = withNote(`Permission denied. The user refused this call. ${NO_WORKAROUND}.`, note)
    this.#store.transcripts.append(agentOf(prompt), [{ ...textResult(prompt.callId, 'denied', text), note }])
  }

  // Allowed

  allowInSandbox(item: PermissionItem, note: string | undefined): void {
    this.#store.items.place(item, 'inside')
    this.allowOnce({ ...item, sandbox: 'inside' }, note)
  }

  allowOnce(item: PermissionItem, note: string | undefined): void {
    if (!canBeAllowed(item))
      throw conflict(item.cause === 'rule' ? 'inbox.ruleDenies' : 'inbox.hookDenies', { why: item.why })
    this.#store.items.resolve(item, 'allowed', note)
    if (item.type === 'denial') this.#queueReplay(item)
    this.settleRepeats(item)
    if (note) this.#lifecycle.post(agentOf(item), noteMessage(note))
  }

  /** Also adds the item's rules to the session, whose other prompts are then decided again. */
  allowForSession(item: PermissionItem, note: string | undefined): void {
    const { sessions } = this.#store
    if (item.grants.length === 0 && canBeAllowed(item)) throw conflict('inbox.onlyOnce')
    const grants = new Set([...sessions.get(item.sessionId).grants, ...item.grants])
    sessions.update(item.sessionId, { grants: [...grants] })
    this.#allowByRule(item, note)
  }

  /** Allows the items that a newly saved rule covers (always-allow.ts), and returns them as they are then. */
  allowAlways(covered: readonly ItemId[], notes: Record<ItemId, string | undefined>): PermissionItem[] {
    const read = (id: ItemId): PermissionItem[] => [this.#store.items.get(id)].filter(isPermissionItem)
    const fresh = covered.flatMap(read).filter((item) => item.status === 'open' && !this.isStale(item))
    return fresh.flatMap((item) => {
      // Allowing an earlier one settles its repeats.
      if (this.#store.items.get(item.id).status === 'open') this.#allowByRule(item, notes[item.id])
      return read(item.id)
    })
  }

  /** What the sandbox blocked is granted a host, and no way out. */
  #allowByRule(item: PermissionItem, note: string | undefined): void {
    if (item.cause === 'sandbox') this.allowInSandbox(item, note)
    else this.allowOnce(item, note)
  }

  /** A denial that is old, or whose agent was stopped, runs only if the user allows that very item. */
  isStale({ type, createdAt, agentId, sessionId }: PermissionItem): boolean {
    if (type !== 'denial') return false
    const { agents, archive, sessions } = this.#store
    const canRun = sessions.get(sessionId).capabilities.replay && !archive.get(sessionId).archived
    const wasStopped = agents.lineage(agentId).some(({ phase }) => phase === 'stopped')
    return !canRun || wasStopped || Date.now() - createdAt > STALE_MS
  }

  // Replayed

  /** The call must run only once. If the agent is about to make it again anyway, that attempt takes its place. */
  #queueReplay(denial: ItemOf<'denial'>): void {
    const { items, mail, transcripts } = this.#store
    const isSame = (other: Item): boolean => isPermissionItem(other) && callKey(other) === callKey(denial)
    const prompt = transcripts
      .openCalls(denial.agentId)
      .flatMap(({ itemId, startedAt }) => (itemId && startedAt === null ? items.get(itemId) : []))
      .find(isSame)
    if (prompt?.status === 'open') {
      items.place(prompt, denial.sandbox)
      items.resolve(prompt, 'allowed')
    }
    const isQueued = mail
      .unread(denial.agentId)
      .some(({ message }) => message.kind === 'replay' && isSame(items.get(message.itemId)))
    if (prompt || isQueued) return
    const call = { name: denial.tool, input: denial.input }
    this.#lifecycle.post(agentOf(denial), { kind: 'replay', itemId: denial.id, call })
  }

  /** The runtime has turned the replay into a call. Linking it to the allowed item is what makes it approved. */
  replayDelivered(agent: AgentRef, itemId: ItemId, entries: readonly EntryBody[]): void {
    for (const call of entries.flatMap((entry) => (entry.kind === 'reply' ? callsOf(entry) : []))) {
      this.#store.transcripts.updateCall(agent, call.id, { itemId })
    }
  }

  /** A call is going ahead, so the agent's other denials of it are closed. Each could run it a second time. */
  settleRepeats(call: Pick<PermissionItem, 'agentId' | 'tool' | 'input'>): void {
    const { items } = this.#store
    for (const denial of items.ofAgent(call.agentId).filter(isOfType('denial'))) {
      if (denial.status === 'open' && canBeAllowed(denial) && callKey(denial) === callKey(call))
        items.resolve(denial, 'allowed')
    }
  }

  /** The agent ended before its replay ran. The denial opens again, or the call would run on some later resume. */
  #withdrawReplays(agent: AgentRef): void {
    const { items, mail } = this.#store
    for (const { id, message } of mail.unread(agent.id)) {
      if (message.kind !== 'replay') continue
      mail.remove(agent, id)
      items.reopen(items.get(message.itemId))
    }
  }

  // Retried or dismissed

  /** Gives a subagent's task to a new agent in the foreground, whose prompts reach the user. */
  retry(original: AgentRecord, attempts: Attempts): AgentId {
    const store = this.#store
    return store.transaction(() => {
      const { capabilities } = store.sessions.get(original.sessionId)
      const own = store.items
        .ofAgent(original.id)
        .filter(({ type, status }) => type === 'denial' && status === 'open')
      if (!isDelegate(original) && canBeRetried(original, capabilities) && own.length > 0) {
        retryInPlace(store, this.#lifecycle, original, own)
        return original.id
      }
      checkRetriable(store, original)
      // An outside agent answers its own calls, and must hear that its subagent has ended.
      const reported = isReported(original, capabilities)
      if (reported && isRunning(original) && !capabilities.stopChild) throw conflict('agent.atWork')
      const parentCall = reported ? undefined : store.transcripts.callAwaiting(original.id)
      this.#lifecycle.stop(original.id, coded('stop.toRetry'), { report: reported })
      const denials = store.denialsBelow(original.id)
      const childId = startRetry(store, this.#lifecycle, original, denials, attempts)
      for (const denial of denials) if (denial.status === 'open') store.items.resolve(denial, 'retried')
      // A parent that waited for the original now waits for its retry.
      if (parentCall) {
        const parent = { id: parentCall.agentId, sessionId: original.sessionId }
        store.transcripts.updateCall(parent, parentCall.id, { childId })
      }
      return childId
    })
  }

  dismiss(denial: ItemOf<'denial'>, note: string | undefined): void {
    this.#store.items.resolve(denial, 'dismissed', note)
    if (note) this.#lifecycle.post(agentOf(denial), noteMessage(note))
  }
}

export function agentOf({ agentId, sessionId }: Item): AgentRef {
  return { id: agentId, sessionId }
}

/** What the agent is told of the user's decision, followed by their note. */
export function withNote(text: string, note: string | undefined): string {
  return note ? `${text}\nThey said: ${note}` : text
}

/** An allowed call's result is the tool's own, so the user's note follows it as a message. */
export function noteMessage(note: string): MessageEntry {
  const content = [textBlock(`I allowed what you were waiting for, with this note: ${note}`)]
  return { kind: 'message', origin: 'user', content, display: note }
}
