import { codedOf, conflict, invalid } from '#shared/errors'
import type { SessionId } from '#shared/ids'
import { coded, word } from '#shared/language/coded'
import { describeOutcome, isOutcome } from '#shared/merging'
import type { ComparedTry, PickResult } from '#shared/tries'
import type { EndedMerge } from '../../landing/merge-queue'
import type { AgentRecord } from '../../store/agents'
import type { Store } from '../../store/store'
import { findAgent } from '../lookup'
import type { Modules } from '../modules'
import type { Handlers } from '../router'
import { putAway } from './finish'
import { resultOf } from './merges'
import { listChanges } from './worktrees'

interface Try {
  id: SessionId
  number: number
  lead: AgentRecord
}

export function tryHandlers(modules: Modules): Handlers<'tries'> {
  const { store, environments, merges } = modules

  return {
    'tries.compare': ({ id }) => Promise.all(groupOf(store, id).all.map((each) => compare(modules, each))),
    'tries.pick': async ({ id, stopOthers, env, ...choices }, { commit }) => {
      const { chosen, others } = groupOf(store, id)
      const rival = others.find((each) => isLanding(modules, each))
      if (rival) throw conflict('tries.otherLanded', { number: rival.number })
      const busy = others.filter((each) => isBusy(modules, each)).map(({ number }) => number)
      if (busy.length > 0 && !stopOthers) throw conflict('tries.stillRunning', { numbers: busy.join(', ') })
      if (env) environments.offer(store.sessions.get(chosen.id), env)

      store.transaction(() => {
        if (chosen.lead.worktree?.outcome?.action !== 'merge') merges.add([chosen.lead], choices)
        store.merges.setPick(chosen.lead.id, { stopOthers })
      })
      const result = await finishPick(modules, id, stopOthers)
      return commit(() => result)
    },
  }
}

/** Finishes the picks that the last supervisor had begun. */
export async function resumePicks(modules: Modules): Promise<void> {
  await Promise.all(
    modules.store.merges.picks().map(({ id, stopOthers }) => finishPick(modules, id, stopOthers)),
  )
}

function groupOf(store: Store, id: string): { chosen: Try; others: Try[]; all: Try[] } {
  const session = store.sessions.get(findAgent(store, id).sessionId)
  const all = store.sessions.tries(session).map((each) => ({ ...each, lead: store.agents.get(each.leadId) }))
  const chosen = all.find((each) => each.id === session.id)
  if (!chosen) throw invalid('tries.none')
  return { chosen, others: all.filter((each) => each !== chosen), all }
}

async function compare(modules: Modules, own: Try): Promise<ComparedTry> {
  const { store, views, timelines } = modules
  const listed = await listChanges(modules, own.lead).then(
    (changes) => ({ files: changes.kind === 'files' ? changes.files : [], fault: null }),
    (error: unknown) => ({ files: [], fault: codedOf(error) }),
  )
  // Listing the changes has brought their summary up to date.
  const { worktree, why = null } = store.agents.get(own.lead.id)
  return {
    session: views.session(own.id).session,
    why,
    workMs: (await timelines.of(own.id)).wallMs,
    isBusy: isBusy(modules, own),
    hasWorktree: worktree?.removed === false,
    work: worktree?.work ?? null,
    ...listed,
    check: store.merges.lastCheck(own.lead.id) ?? null,
    outcome: worktree?.outcome ?? null,
  }
}

function isBusy({ views }: Modules, { id }: Try): boolean {
  const { session, agents } = views.session(id)
  return session.running || agents.some(({ backgroundCommands }) => backgroundCommands > 0)
}

/** It has landed, or is in the merge queue. */
function isLanding({ store }: Modules, { lead }: Try): boolean {
  const merge = store.merges.of(lead.id)
  return lead.worktree?.outcome?.action === 'merge' || (merge !== undefined && !isOutcome(merge.state))
}

/** Waits for the try's merge, and discards the others if it landed. It goes on if the client leaves, as the merge does. */
async function finishPick(modules: Modules, id: string, stopOthers: boolean): Promise<PickResult> {
  const { store, merges } = modules
  const { chosen, others } = groupOf(store, id)
  const { lead } = chosen
  const outcome = lead.worktree?.outcome
  const ended: EndedMerge =
    outcome?.action === 'merge'
      ? { agent: lead, state: 'merged', why: describeOutcome(outcome), output: '' }
      : await merges.ended(lead.id, new AbortController().signal)
  const result: PickResult = { ...resultOf(ended), why: ended.why, discarded: [], left: [] }
  for (const other of ended.state === 'merged' ? others : []) {
    try {
      const ref = await discard(modules, other.lead, stopOthers)
      if (ref) result.discarded.push({ sessionId: other.id, ref })
    } catch (error) {
      const why = coded('tries.notDiscarded', { number: other.number, why: codedOf(error) })
      result.left.push({ sessionId: other.id, why, reason: word(why) })
    }
  }
  if (!merges.isClosed) store.merges.setPick(lead.id, undefined)
  return result
}

/** Gives the ref that holds the work. A try that the user has kept as a branch stays as it is. */
async function discard(modules: Modules, lead: AgentRecord, mayStop: boolean): Promise<string | undefined> {
  const { store, lifecycle, dispatcher, archive } = modules
  if (mayStop) lifecycle.stop(lead.id, coded('stop.otherTryLanded'), { byUser: true })
  await dispatcher.quiet(lead.sessionId)
  const { worktree } = store.agents.get(lead.id)
  const outcome = worktree?.removed ? worktree.outcome : await putAway(modules, lead, 'discard')
  if (outcome && outcome.action !== 'discard') return undefined
  archive.housekeeping.update(lead.sessionId, { id: lead.sessionId, archived: true, unread: false })
  return outcome?.ref
}
