import type { BackgroundCommand } from '#shared/commands'
import { conflict, invalid, TreelineError } from '#shared/errors'
import type { SessionId } from '#shared/ids'
import { coded } from '#shared/language/coded'
import { runtimeTitle } from '#shared/runtimes'
import { oneLine } from '#shared/text'
import { findAgent } from '../lookup'
import type { Modules } from '../modules'
import type { Handlers } from '../router'

export function commandHandlers({ store, runs, commands, dispatcher }: Modules): Handlers<'commands'> {
  const sessionIdOf = (id: string): SessionId => findAgent(store, id).sessionId

  function findCommand(sessionId: SessionId, prefix: string): BackgroundCommand {
    const [found, another] = commands.list(sessionId).filter(({ id }) => id.startsWith(prefix))
    const sought = { noun: coded('lookup.command'), id: oneLine(prefix, 60) }
    if (!found) throw new TreelineError('not-found', coded('lookup.unknown', sought))
    if (another) throw invalid('lookup.ambiguous', sought)
    return found
  }

  /** An outside agent's commands end only with its process, which must take nothing else along. */
  function checkStoppable(sessionId: SessionId, chosen: BackgroundCommand[]): void {
    const { capabilities, runtime } = store.sessions.get(sessionId)
    if (capabilities.modelRequests || chosen.length === 0) return
    const agent = runtimeTitle(runtime)
    if (runs.all().some((run) => run.agent.sessionId === sessionId))
      throw conflict('commands.agentAtWork', { agent })
    if (chosen.length < commands.running(sessionId).length) throw conflict('commands.onlyAll', { agent })
  }

  return {
    'commands.list': ({ id }) => commands.list(sessionIdOf(id)),
    'commands.subscribe': ({ id }, { caller }) => {
      caller.followCommands(sessionIdOf(id))
      return commands.list(sessionIdOf(id))
    },
    'commands.output': ({ id, commandId }) => commands.outputOf(findCommand(sessionIdOf(id), commandId)),
    'commands.stop': async ({ id, commandId }, { commit }) => {
      const sessionId = sessionIdOf(id)
      const named = commandId === undefined ? commands.list(sessionId) : [findCommand(sessionId, commandId)]
      const running = named.filter(({ endedAt }) => endedAt === null)
      checkStoppable(sessionId, running)
      await dispatcher.stopCommands(running)
      return commit(() => running)
    },
  }
}
