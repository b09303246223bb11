import { conflict } from '#shared/errors'
import { lacksKey, type Item } from '#shared/inbox'
import type { Environment } from '#shared/session-options'
import { isFromTerminal } from '#shared/terminals'
import { shellWord } from '#shared/text'
import { findAgentThatCan, findItem, requireCapability } from '../lookup'
import type { Exchange, Handlers } from '../router'
import type { Modules } from '../modules'
import { addRules } from '../../../config/rule-files'

export function inboxHandlers(modules: Modules): Handlers<'inbox'> {
  const { store, inbox, denials, allowRules, configuration, dispatcher, credentials, environments } = modules
  const { terminalPrompts } = modules
  const inboxOf = (item: Item): typeof inbox | typeof terminalPrompts =>
    isFromTerminal(item) ? terminalPrompts : inbox

  async function settleItem(
    id: string,
    { commit }: Exchange<Item>,
    settle: (item: Item) => void,
  ): Promise<Item> {
    const item = findItem(store, id)
    const result = commit(() => {
      settle(item)
      return store.items.get(item.id)
    })
    // An open denial may have been all that kept a worktree.
    dispatcher.sweep({ id: item.agentId, sessionId: item.sessionId })
    await dispatcher.quiet(item.sessionId)
    return result
  }

  /** The item stays open if the sandbox cannot start. */
  async function allowInSandbox(
    id: string,
    scope: 'once' | 'session',
    note: string | undefined,
    exchange: Exchange<Item>,
  ): Promise<Item> {
    const { tool, sessionId } = findItem(store, id)
    if (tool !== 'Bash' || !store.sessions.get(sessionId).capabilities.replay)
      throw conflict('sandbox.notACommand')
    if (scope === 'session') throw conflict('inbox.onlyOnce')
    await modules.pool.anyWorker.checkSandbox(modules.sessions.context(sessionId).env)
    return settleItem(id, exchange, (item) => inbox.allowInSandbox(item, note))
  }

  /** After the commit, since a key that arrives settles pauses too. */
  function lendKey(env: Environment): void {
    const keyless = store.items.allOpen().filter(lacksKey)
    store.afterCommit(() => {
      for (const { sessionId } of keyless) credentials.lend(store.sessions.get(sessionId), env)
    })
  }

  return {
    'inbox.allow': ({ id, scope, sandboxed, note, env }, exchange) =>
      sandboxed
        ? allowInSandbox(id, scope, note, exchange)
        : settleItem(id, exchange, (item) => {
            if (item.kind === 'denial') requireCapability(store, item.sessionId, 'replay')
            if (env && item.type === 'pause') lendKey(env)
            inboxOf(item).allow(item, scope, note)
            if (item.type === 'environment') environments.settle(item, env)
          }),
    'inbox.allowWithEnvironment': async ({ id, env }, exchange) => {
      const values = env ?? (await environments.loginShell())
      return settleItem(id, exchange, (item) => {
        if (item.type !== 'environment') throw conflict('item.needsNoVariables')
        inbox.allow(item, 'once')
        environments.settle(item, values, { replaces: true })
      })
    },
    'inbox.allowAlways': async ({ id, rules, trust, shown, only, note }, { commit }) => {
      const asked = findItem(store, id)
      if (isFromTerminal(asked)) {
        const always = await terminalPrompts.proposeAlways(asked, rules)
        return commit(() => terminalPrompts.allowAlways(asked, always, note))
      }
      const proposal = await allowRules.propose(asked, rules)
      const { project, needsTrust } = proposal
      if (needsTrust && !trust) throw conflict('item.untrustedRule', { project, folder: shellWord(project) })
      if (needsTrust) await configuration.requireAsShown(project, shown)
      await addRules(proposal.file, 'allow', proposal.rules)
      if (needsTrust) {
        store.trust.set(project, true)
        await configuration.reloadSessions()
      }
      const ids = proposal.items.map((item) => item.id).filter((each) => only?.includes(each) ?? true)
      return commit(() => ({
        ...proposal,
        needsTrust: false,
        items: denials.allowAlways(ids, { [asked.id]: note }),
      }))
    },
    'inbox.deny': ({ id, note }, exchange) =>
      settleItem(id, exchange, (item) => {
        if (note && item.type === 'denial') findAgentThatCan('message', store, item.agentId)
        inboxOf(item).deny(item, note)
      }),
    'inbox.answer': ({ id, answers }, exchange) =>
      settleItem(id, exchange, (item) => inboxOf(item).answer(item, answers)),
    'inbox.list': ({ sessions }) => {
      const items = store.items
        .allOpen()
        .filter(({ sessionId }) => sessions?.some((id) => sessionId.startsWith(id)) ?? true)
      terminalPrompts.markRead(items)
      return items
    },
    'inbox.proposeAlways': ({ id, rules }) => {
      const item = findItem(store, id)
      return isFromTerminal(item)
        ? terminalPrompts.proposeAlways(item, rules)
        : allowRules.propose(item, rules)
    },
  }
}
