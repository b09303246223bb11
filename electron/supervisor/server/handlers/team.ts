import type { SessionId } from '#shared/ids'
import type { Task } from '#shared/teams'
import type { Views } from '../../agents/views'
import type { Store } from '../../store/store'
import type { TaskBoard } from '../../teams/task-board'
import type { Teams } from '../../teams/teams'
import { findAgent, findAgentThatCan } from '../lookup'
import type { Exchange, Handlers } from '../router'

interface Dependencies {
  store: Store
  views: Views
  tasks: TaskBoard
  teams: Teams
}

export function teamHandlers({ store, views, tasks, teams }: Dependencies): Handlers<'team'> {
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
