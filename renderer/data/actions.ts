import type { OpenTarget } from '#shared/customising'
import { TreelineError } from '#shared/errors'
import type { AgentId } from '#shared/ids'
import { capabilitiesOf, hasEnded, type Agent, type Session } from '#shared/sessions'
import { sayError, t } from '../ui/language'
import { showToast } from '../ui/Toasts'
import { openAgent, openSessionDialog, selectAgent, useNavigation } from './navigation'
import { nameOf, sessionOf, subtree } from './overview/queries'
import { untilKnown, useOverview } from './overview/store'
import { chosenTakeover, untilKeyChoiceSaved } from './runtimes'
import { supervisor } from './supervisor'

/** A stop or an archiving, with its undo if it has one. */
export interface UndoableChange {
  name: string
  undo?: () => Promise<unknown>
}

const PHRASES = {
  stop: { one: 'Stopped “{{name}}”', many: 'Stopped {{count}} sessions' },
  archive: { one: 'Archived “{{name}}”', many: 'Archived {{count}} sessions' },
} as const

/** Shows a toast with one Undo for all the changes. */
export function announce(verb: keyof typeof PHRASES, changes: UndoableChange[]): void {
  const [first] = changes
  if (!first) return
  const { one, many } = PHRASES[verb]
  const undos = changes.flatMap(({ undo }) => undo ?? [])
  showToast(
    changes.length > 1 ? t(many, { count: changes.length }) : t(one, { name: first.name }),
    undos.length > 0 ? attempt(() => Promise.all(undos.map((undo) => undo()))) : undefined,
  )
}

/** Stops or interrupts one agent, and says so. */
export async function haltAgent(verb: 'stop' | 'interrupt', id: AgentId): Promise<void> {
  const { name, undo } = await halt(id, () => supervisor.call(`agents.${verb}`, { id }))
  showToast(t(verb === 'stop' ? PHRASES.stop.one : 'Interrupted “{{name}}”', { name }), undo && attempt(undo))
}

/** Runs a command that ends an agent and those below it. Undoing it resumes each one that was at work. */
export async function halt(id: AgentId, command: () => Promise<unknown>): Promise<UndoableChange> {
  const overview = useOverview.getState()
  const agents = subtree(overview, id)
  const [target] = agents
  const can = sessionOf(overview, id)?.capabilities
  const running = agents
    .filter((agent) => !hasEnded(agent.state) && can && capabilitiesOf(agent, can).message)
    .map((agent) => agent.id)
  await command()
  return {
    name: target ? (target.parentId && target.description) || nameOf(overview, target) : '',
    undo: running.length > 0 ? () => resume(running) : undefined,
  }
}

async function resume(ids: AgentId[]): Promise<void> {
  const agents = await Promise.all(ids.map((id) => supervisor.call('agents.get', { id })))
  const stopped = agents.filter(({ state }) => hasEnded(state) && state !== 'completed')
  // Children first, or a parent would find nothing to wait for and end.
  for (const { id } of stopped.reverse()) {
    const text = stopped.some(({ parentId }) => parentId === id)
      ? t(
          'I stopped you by mistake. Go on where you left off. Your agents are running again and will report.',
        )
      : t('I stopped you by mistake. Go on where you left off.')
    await supervisor.call('agents.send', { id, text })
  }
}

export async function archive({ id, leadId, title }: Session): Promise<UndoableChange> {
  const wasSelected = sessionOf(useOverview.getState(), useNavigation.getState().selectedId)?.id === id
  await supervisor.call('sessions.update', { id, archived: true })
  const undo = async (): Promise<void> => {
    await supervisor.call('sessions.update', { id, archived: false })
    await untilKnown(leadId)
    if (wasSelected && useNavigation.getState().view === 'agents') selectAgent(leadId)
  }
  return { name: title, undo }
}

/** Rejects with the remedy if the program is missing. */
export async function openFolder(machine: string | null, path: string, target: OpenTarget): Promise<void> {
  await supervisor.call('folders.open', { path, target, machine })
}

/** Pauses or resumes every machine, and says which it did not reach. */
export async function pauseAll(paused: boolean): Promise<void> {
  const { unanswered = [] } = await supervisor.ask('spending.pause', { paused })
  if (unanswered.length === 0) return
  openSessionDialog({
    name: 'failure',
    title: t('No answer came from {{names}}', { names: unanswered.join(', ') }),
    message: paused
      ? t(
          'The rest are paused. Sessions there go on until their machine connects again, and are paused then.',
        )
      : t('The rest go on. A machine that was paused stays so: resume it once it is connected.'),
  })
}

/** Wraps a command that has no place for an error message, and shows its failure in a dialog. */
export function attempt(work: () => Promise<unknown>, title = t('The session was not changed')): () => void {
  return () => {
    work().catch((error: unknown) => openSessionDialog({ name: 'failure', title, message: sayError(error) }))
  }
}

/** Where an imported agent's task is done again. */
interface Place {
  cwd?: string
  runtime?: string
}

/** Returns the new agent. If an imported one cannot start as it is, this opens a dialog that gives a `place`. */
export async function retry(id: AgentId, place?: Place): Promise<Agent | undefined> {
  const session = sessionOf(useOverview.getState(), id)
  const isImported = session?.capabilities.retry === false
  try {
    if (isImported) await untilKeyChoiceSaved()
    const runtime = isImported ? chosenTakeover(session.id) : undefined
    return await supervisor.call('agents.retry', { id, runtime, ...place })
  } catch (refusal) {
    if (!isImported || place || !(refusal instanceof TreelineError) || !canBeMended(refusal)) throw refusal
    openSessionDialog({ name: 'retry', agentId: id, session, refusal })
    return undefined
  }
}

function canBeMended(refusal: TreelineError): boolean {
  if (refusal.code === 'no-key' || isAboutFolder(refusal)) return true
  return ['agent.untrusted', 'agent.noAdapter'].includes(refusal.coded.code)
}

export function isAboutFolder(error: Error | null): boolean {
  return error instanceof TreelineError && error.coded.code.startsWith('folder.')
}

/** Goes to the new agent, where its prompt will appear. */
export async function retryInForeground(id: AgentId, place?: Place): Promise<void> {
  const started = await retry(id, place)
  if (!started) return
  await untilKnown(started.id)
  openAgent(started.id)
}
