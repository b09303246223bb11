import { client, CreateElicitationRequest, type ClientApp } from '@agentclientprotocol/sdk/unstable'
import { TreelineError } from '#shared/errors'
import { coded } from '#shared/language/coded'
import { currentBranch, jumpsIn } from '#shared/rewind'
import { notice } from '#shared/transcript'
import { loadProfile } from '../../config/load-profile'
import { Connection } from './connection'
import { Conversation, type AgentSetup, type Extras } from './conversation'
import {
  ACTIVITY,
  activitySchema,
  AUTH_STATUS,
  authStatusSchema,
  forksFromNoCost,
  sessionMeta,
} from './extensions'
import { forkAtEnd, historyOf, initialize, newSession, reopenSession, type Opened } from './open-session'
import { askingFirst } from './opencode'
import { ServerEvents } from './opencode-server'
import { explain, needsSignIn } from './outcome'
import type { Run } from './recorder'
import { askQuestions, requestPermission } from './requests'
import { limitsOf, Spending } from './spending'

/**
 * Starts the agent's process and opens its session. If the agent does not have the conversation, a new session is
 * told it, but only for a new message: without one, it would start the interrupted work again from the top.
 */
export async function startConversation(
  setup: AgentSetup,
  { host, signal }: Run,
  hasMail: boolean,
): Promise<Conversation> {
  const { agent, session, sessionHost } = setup
  const { program, asking, server } = await askingFirst(
    setup.program,
    { cwd: agent.cwd, filesFolder: session.filesFolder },
    signal,
  )
  const extras: Extras = { commands: [], limits: [], spending: new Spending(agent.reportedTotal) }
  let conversation: Conversation | undefined
  const connection = await Connection.open(
    program,
    agent.cwd,
    clientFor(extras, () => conversation),
  )
  const giveUp = (): void => void connection.close()
  signal.addEventListener('abort', giveUp)
  let offered
  try {
    signal.throwIfAborted()
    offered = await initialize(connection, program.title)
    const { addDirs } = session.options
    const profile =
      session.options.sandbox === undefined ? undefined : await loadProfile({ ...session, builtIns: [] })
    const _meta = sessionMeta(session.options, agent.kind === 'lead', profile?.sandbox)
    const place = {
      cwd: agent.cwd,
      mcpServers: [],
      _meta,
      ...(addDirs?.length && { additionalDirectories: addDirs }),
    }
    const earlier = agent.outsideId ?? (agent.kind === 'fork' ? agent.parentOutsideId : agent.continues)
    const how = agent.outsideId ? 'resume' : 'fork'
    const entries = agent.outsideId ? [] : await sessionHost.entriesAfter(agent.id, 0)
    const isRewound = jumpsIn(entries).length > 0
    let opened: Opened | undefined
    if (isRewound) opened = await forkAtEnd(connection, offered, currentBranch(entries), place)
    else if (earlier) opened = await reopenSession(connection, offered, how, earlier, place)
    let history = ''
    if (how === 'fork' && forksFromNoCost(offered)) extras.spending.restart()
    if (!opened) {
      if (!hasMail || agent.kind === 'fork')
        throw new TreelineError(
          'conflict',
          coded(how === 'fork' ? 'acp.cannotFork' : 'acp.cannotResume', { agent: program.title }),
        )
      history = historyOf(currentBranch(await sessionHost.entriesAfter(agent.id, 0)))
      if ((agent.outsideId !== null || isRewound) && history)
        await host.append([notice('warning', coded('acp.retold', { agent: program.title }))])
      extras.spending.restart()
      opened = await newSession(connection, place)
    }
    conversation = new Conversation({ ...setup, connection, offered, opened, extras, asking, history })
    if (server) {
      extras.spending.isItemized = true
      await new ServerEvents(server, conversation, opened.sessionId).follow()
    }
    return conversation
  } catch (error) {
    const why = explain(error, program, offered)
    // What the agent has printed may say why, unless that is known already.
    if (!needsSignIn(error) && !(error instanceof TreelineError)) connection.fail(why)
    await connection.close()
    throw connection.hasFailed ? connection.signal.reason : new TreelineError('conflict', why)
  } finally {
    signal.removeEventListener('abort', giveUp)
  }
}

/** Until the session is open there is no conversation, so that the replay of a loaded one is not recorded again. */
function clientFor(extras: Extras, current: () => Conversation | undefined): ClientApp {
  return client({ name: 'treeline' })
    .onNotification('session/update', ({ params }) => {
      const { update } = params
      if (update.sessionUpdate === 'available_commands_update') {
        extras.commands = update.availableCommands.map(({ name, description, input }) => ({
          name,
          description,
          argumentHint: input?.hint,
        }))
      }
      return current()?.update(params)
    })
    .onNotification('quota/status_update', ({ params }) => {
      extras.limits = limitsOf(params.pools)
      return current()?.sync.publish()
    })
    .onNotification(AUTH_STATUS, authStatusSchema, ({ params }) => {
      extras.spending.isBilled = params.authStatus.kind !== 'account'
    })
    .onNotification(ACTIVITY, activitySchema, ({ params }) => current()?.activity(params.message))
    .onRequest('session/request_permission', ({ params, signal }) => {
      const context = current()?.requests
      return context ? requestPermission(context, params, signal) : { outcome: { outcome: 'cancelled' } }
    })
    .onRequest('elicitation/create', ({ params, signal }) => {
      const context = current()?.requests
      return context && CreateElicitationRequest.isForm(params)
        ? askQuestions(context, params, signal)
        : { action: 'decline' }
    })
}
