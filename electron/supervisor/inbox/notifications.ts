import { homedir } from 'node:os'
import type { Logger } from 'pino'
import type { AgentId } from '#shared/ids'
import type { Item } from '#shared/inbox'
import { callLabel } from '#shared/tool-calls'
import { exists } from '../../git/worktree'
import type { AgentContext, Notification } from '../../runtimes/runtime'
import type { Lifecycle } from '../agents/lifecycle'
import type { Sessions } from '../sessions/sessions'
import type { SettingsFile } from '../settings/settings'
import type { Store } from '../store/store'
import { runSettings } from '../workers/native-services'
import type { WorkerPool } from '../workers/pool'

interface Dependencies {
  store: Store
  lifecycle: Lifecycle
  sessions: Sessions
  settings: SettingsFile
  pool: WorkerPool
  log: Logger
}

type News = Pick<Notification, 'type' | 'message' | 'itemId'>

/** Fires the Notification hooks for each new item of the inbox and each failed session, whatever the cause. */
export function notifyHooks(deps: Dependencies): void {
  const { store, lifecycle, log } = deps
  const send = (agentId: AgentId, news: () => News | undefined): void => {
    deliver(deps, agentId, news).catch((error: unknown) => {
      log.warn({ err: error, agent: agentId }, 'could not fire the Notification hooks')
    })
  }
  store.on('change', ({ agentId, itemId, isNewItem }) => {
    if (agentId && itemId && isNewItem) send(agentId, () => newsOf(store.items.get(itemId)))
  })
  lifecycle.on('entering', ({ id, kind }, phase) => {
    if (kind !== 'lead' || phase !== 'failed') return
    const message = `The session failed: ${store.agents.get(id).result ?? ''}`
    store.afterCommit(() => send(id, () => ({ type: 'session_failed', message })))
  })
}

function newsOf(item: Item): News | undefined {
  if (item.status !== 'open') return undefined
  const news = (type: News['type'], message: string): News => ({ type, message, itemId: item.id })
  const call = (): string => callLabel({ name: item.tool, input: { ...item.input } })
  switch (item.type) {
    case 'permission':
      return news('permission_prompt', `An agent needs your permission for ${call()}`)
    case 'plan':
      return news('permission_prompt', 'An agent has a plan for you to approve')
    case 'question':
      return news('elicitation_dialog', 'An agent has a question for you')
    case 'idle-team':
      return news('elicitation_dialog', item.reason)
    case 'denial':
      return news('permission_denied', `An agent was denied ${call()}. ${item.reason}`)
    case 'limit':
      return news('limit_reached', item.reason)
    case 'pause':
    case 'environment':
      return news('session_paused', item.reason)
    case 'terminal':
      return undefined
  }
}

async function deliver(deps: Dependencies, id: AgentId, describe: () => News | undefined): Promise<void> {
  const { store, sessions, pool } = deps
  const { sessionId } = store.agents.get(id)
  const { title, capabilities, options } = store.sessions.get(sessionId)
  // Claude Code fires the hooks of a session in a terminal itself.
  const news = capabilities.message && describe()
  if (!news) return
  const rootId = store.agents.rootOf(id)
  const context = sessions.context(sessionId, rootId)
  const settings = runSettings(deps, id)
  // The folder may be gone, which may even be why the session failed.
  const cwd = (await exists(options.cwd)) ? options.cwd : homedir()
  const agent = await agentContext(store, id, cwd)
  await pool
    .nearest(rootId)
    .api.notify({ ...context, options: { ...context.options, cwd } }, { ...news, title, agent, settings })
}

async function agentContext(store: Store, id: AgentId, otherFolder: string): Promise<AgentContext> {
  const { kind, name, depth, cwd, outsideId } = store.agents.get(id)
  const { definition } = store.agents.brief(id)
  const worktree = store.agents.lineage(id).find((each) => each.worktree)?.worktree ?? undefined
  const place = (await exists(cwd)) ? { cwd, worktree } : { cwd: otherFolder, worktree: undefined }
  const outside = { outsideId, isReported: false, parentOutsideId: null, reportedTotal: undefined }
  return { id, kind, name, depth, definition, ...place, ...outside }
}
