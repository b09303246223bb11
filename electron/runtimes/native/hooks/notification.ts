import type { Hook } from '#shared/definitions'
import type { SessionHost } from '../../host'
import type { Notification, SessionContext } from '../../runtime'
import { Conversation } from '../conversation'
import { LiveSession } from '../live-session'
import { SharedReads } from '../shared-reads'
import { Hooks } from './hooks'

/** Fires an agent's Notification hooks. It needs no run, since a failure or a pause may leave the agent none. */
export async function notify(root: LiveSession, notification: Notification): Promise<void> {
  const { agent, settings, type, message, title, itemId } = notification
  async function fire(session: LiveSession): Promise<void> {
    const conversation = new Conversation(session, settings)
    // Only the transcript says which skills are in use.
    const isNotification = ({ event }: Hook): boolean => event === 'Notification'
    if (session.profile.skills.some(({ hooks }) => hooks.some(isNotification)))
      await conversation.read({ entries: await root.host.entriesAfter(agent.id, 0), settings })
    const hooks = new Hooks(agent, session, conversation, new AbortController().signal)
    const payload = { notification_type: type, message, title, item_id: itemId }
    await hooks.fire('Notification', { match: type, payload, detached: true })
  }
  await (agent.worktree ? root.inWorktree(agent.cwd, fire) : fire(root))
}

/** For a session that Treeline's own runtime does not have open, such as an outside agent's. */
export async function notifyUnopened(
  context: SessionContext,
  host: SessionHost,
  notification: Notification,
): Promise<void> {
  await notify(await LiveSession.withoutServers(context, host, new SharedReads()), notification)
}
