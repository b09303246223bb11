import { conflict, invalid } from '#shared/errors'
import { parseCommand } from '#shared/slash-commands'
import { isReservedName } from '#shared/teams'
import { oneLine } from '#shared/text'
import type { AgentRecord, Brief } from '../store/agents'
import type { Store } from '../store/store'

const NAME_WORDS = 3

/** The directive of a `/fork` message, or undefined for any other. */
export function forkDirective(text: string): string | undefined {
  const command = parseCommand(text)
  if (command?.builtIn !== 'fork') return undefined
  if (command.args === '') throw invalid('fork.noDirective')
  return command.args
}

/** What makes an agent a fork: its parent's definition, model and conversation, and a name from its directive. */
export function forkOf(
  store: Store,
  parent: AgentRecord,
  directive: string,
): { fields: Partial<AgentRecord>; brief: Brief } {
  if (parent.kind === 'fork') throw conflict('fork.nested')
  if (!store.transcripts.hasSegment(parent.id)) throw conflict('fork.nothingYet')
  const words = directive
    .normalize()
    .toLowerCase()
    .match(/[\p{L}\p{N}\p{M}]+/gu) ?? ['fork']
  const stem = oneLine(words.slice(0, NAME_WORDS).join('-'), 48)
  const taken = new Set(store.agents.inSession(parent.sessionId).map(({ name }) => name?.toLowerCase()))
  let name = stem
  for (let number = 2; taken.has(name) || isReservedName(name); number++) name = `${stem}-${number}`
  return {
    fields: { name, type: 'fork', model: parent.model, effort: parent.effort, permissionMode: null },
    brief: {
      definition: store.agents.brief(parent.id).definition,
      task: directive,
      inherits: { from: parent.id, through: store.transcripts.lastSeq(parent.id) },
    },
  }
}
