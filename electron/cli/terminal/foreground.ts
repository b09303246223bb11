import type { Client } from '#shared/client'
import { TreelineError } from '#shared/errors'
import type { Item } from '#shared/inbox'
import type { Session } from '#shared/sessions'
import { agentName } from '../format/sessions'
import { onMachine } from '../machine'
import { print, styled } from '../output'
import { secondsUntil, type Supervisor } from '../supervisor'
import { TranscriptReader } from '../transcript-reader'
import { ask } from './ask'
import { LiveView } from './live-view'
import { showRunningOutput } from './running-output'

/** Streams a session and asks its prompts, until nothing runs, a prompt is left unanswered or the time is up. */
export async function attend(supervisor: Supervisor, session: Session, deadline?: number): Promise<void> {
  const view = new LiveView(session)
  const reader = new TranscriptReader(session.leadId, (entry) => view.showEntry(entry))
  const follow = async (client: Client): Promise<void> => {
    await reader.follow(client)
    client.on('delta', ({ delta }) => view.showDelta(delta))
    client.on('change', (change) => view.showChange(change))
    await showRunningOutput(client, session.leadId, () => view.isPaused)
    const withdrawalOf = watchWithdrawals(client, deadline)
    view.showChange(
      await client.call('overview.subscribe', { followsInbox: false, finished: 0, held: [session.id] }),
    )

    for (;;) {
      const [settled] = await client.call('sessions.wait', {
        ids: [session.id],
        timeoutSeconds: secondsUntil(deadline),
      })
      await reader.read(client)
      if (settled?.state !== 'needs-input' || secondsUntil(deadline) === 0) return
      const items = await client.call('inbox.list', { sessions: [session.id] })
      const item = items.find(({ kind }) => kind !== 'denial')
      const goesOn = item
        ? await view.pausedFor(() => settle(client, item, withdrawalOf(item)))
        : !(await waitsWithoutItem(client, session))
      if (!goesOn) return
    }
  }
  await supervisor.persist(follow, [session.id])
  view.endLine()
}

/** As on a full disk. One snapshot tells that from a prompt that was settled a moment ago. */
async function waitsWithoutItem(client: Client, { id }: Session): Promise<boolean> {
  const { sessions, items } = await client.call('overview.subscribe', { followsInbox: false, finished: 0 })
  return (
    sessions.some((session) => session.id === id && session.state === 'needs-input') &&
    !items.some(({ sessionId, kind }) => sessionId === id && kind !== 'denial')
  )
}

/** Returns false if the user left the prompt unanswered. */
async function settle(client: Client, item: Item, withdrawn: AbortSignal): Promise<boolean> {
  const asker = await client.call('agents.get', { id: item.agentId })
  const reply = await ask(item, agentName(asker) + onMachine(item.machine), withdrawn)
  if (!reply) {
    if (withdrawn.aborted) print([styled('dim', `  ${String(withdrawn.reason)}`)])
    return withdrawn.aborted
  }
  await client.call(reply.method, reply.params).catch((error: unknown) => {
    if (!(error instanceof TreelineError && error.code === 'conflict')) throw error
    print([styled('dim', `  ${error.message}`)])
  })
  return true
}

/** Gives each item a signal that aborts once asking about it is pointless, as when the window settles it. */
function watchWithdrawals(client: Client, deadline: number | undefined): (item: Item) => AbortSignal {
  const controllers = new Map<Item['id'], AbortController>()
  const controllerOf = ({ id }: Item): AbortController => {
    const controller = controllers.get(id) ?? new AbortController()
    controllers.set(id, controller)
    return controller
  }
  client.on('change', ({ items }) => {
    for (const item of items) if (item.status !== 'open') controllerOf(item).abort('Settled elsewhere.')
  })
  void client.closed.then(() => {
    for (const controller of controllers.values()) controller.abort('The supervisor went away.')
  })
  return (item) => {
    const controller = controllerOf(item)
    const seconds = secondsUntil(deadline)
    if (seconds !== undefined)
      setTimeout(() => controller.abort('Left in the inbox.'), seconds * 1000).unref()
    return controller.signal
  }
}
