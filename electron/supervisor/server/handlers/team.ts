import type { SessionId } from '#shared/ids'
import type { Task } from '#shared/teams'
import { findAgent, findAgentThatCan } from '../lookup'
import type { Exchange, Handlers } from '../router'
import type { Modules } from '../modules'

export function teamHandlers({ store, views, tasks, teams }: Modules): Handlers<'team'> {
  function changeTasks(id: string, { commit }: Exchange<Task>, change: (sessionId: SessionId) => Task): Task {
    const { sessionId } = findAgentThatCan('teams', store, id)
    return commit(() => {
      const task = change(sessionId)
      teams.reviewStall(sessionId)
      return task
    })
  }

  return {
    'team.addTask': ({ id, ...task }, exchange) =>
      changeTasks(id, exchange, (sessionId) => tasks.create(sessionId, tasks.nextId(sessionId), task, null)),
    'team.updateTask': ({ id, ...change }, exchange) =>
      changeTasks(id, exchange, (sessionId) => tasks.update(sessionId, change, null)),
    'team.get': ({ id, limit }) => views.team(findAgent(store, id).sessionId, limit),
  }
}
