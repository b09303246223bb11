import { attachmentsOf } from '#shared/attachments'
import { conflict, invalid } from '#shared/errors'
import { shownText, type MessageEntry } from '#shared/transcript'
import { isRunning, type AgentRecord } from '../../store/agents'
import type { UserMail } from '../../store/mail'
import { findAgent, findAgentThatCan, findItem } from '../lookup'
import type { Handlers } from '../router'
import type { Modules } from '../modules'

const RECALLED_MESSAGES = 100

export function messageHandlers({ store, lifecycle, inbox, reports }: Modules): Handlers<'messages'> {
  function findPending(agent: AgentRecord, messageId: number): UserMail {
    const pending = store.mail.fromUser(agent.id).find(({ id }) => id === messageId)
    if (!pending) throw conflict('message.gone')
    return pending
  }

  function withdraw(agent: AgentRecord, messageId: number): MessageEntry {
    const { message, status } = findPending(agent, messageId)
    if (status === 'offered') throw conflict('message.gone')
    store.mail.remove(agent, messageId)
    store.teams.forgetMessage(agent, shownText(message))
    return message
  }

  return {
    'messages.recent': async ({ id }) => {
      const agent = findAgent(store, id)
      const pending = store.mail.fromUser(agent.id).map(({ message }) => shownText(message))
      const typed = await reports.ofSession(agent.sessionId, 'typedByUser', agent.id, RECALLED_MESSAGES)
      const texts = [...pending.reverse(), ...typed]
      return [...new Set(texts)].filter((text) => text.trim() !== '')
    },
    'messages.attachments': ({ id, messageId }) =>
      attachmentsOf(findPending(findAgent(store, id), messageId).message),
    'messages.withdraw': ({ id, messageId }, { commit }) =>
      commit(() => {
        withdraw(findAgentThatCan('message', store, id), messageId)
        return null
      }),
    'messages.resend': ({ id, messageId }, { commit }) =>
      commit(() => {
        const agent = findAgentThatCan('message', store, id)
        const { message, status } = findPending(agent, messageId)
        if (status === 'unsent' || !isRunning(agent)) {
          // To the end of the queue, since news such as that its work was discarded must be read first.
          store.mail.remove(agent, messageId)
          lifecycle.post(agent, message)
        }
        return null
      }),
    'messages.answer': ({ id, messageId, itemId }, { commit }) =>
      commit(() => {
        const item = findItem(store, itemId)
        const message = withdraw(findAgentThatCan('message', store, id), messageId)
        if (message.attachments) throw invalid('attach.toAnswer')
        inbox.answer(item, [shownText(message).trim()])
        return store.items.get(item.id)
      }),
  }
}
