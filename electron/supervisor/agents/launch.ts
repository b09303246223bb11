import { textBlock, type MessageEntry } from '#shared/transcript'
import type { AgentRecord, Brief } from '../store/agents'
import type { Store } from '../store/store'
import type { Lifecycle } from './lifecycle'

const AS_A_FORK =
  '[Treeline] You are a fork of the agent above, which carries on without you. Do this one thing yourself, and end with a report of it, which is all that comes back. You cannot fork, lead a team or ask questions.'

/** Stores a new subagent and starts it on its task, to which `note` adds a word from Treeline. */
export function launch(
  store: Store,
  lifecycle: Lifecycle,
  agent: AgentRecord,
  brief: Brief,
  note?: string,
): void {
  const { task, inherits, skill } = brief
  const text = [inherits && AS_A_FORK, task, note && `[Treeline] ${note}`].filter(Boolean).join('\n\n')
  const display = text === task ? undefined : [task, note].filter(Boolean).join('\n\n')
  const letter: MessageEntry = {
    kind: 'message',
    origin: 'task',
    from: agent.parentId ?? undefined,
    skill,
    content: [textBlock(text)],
    display,
  }
  store.transaction(() => {
    store.agents.insert(agent, brief)
    if (inherits) store.transcripts.append(agent, [{ kind: 'inherited', ...inherits }])
    lifecycle.post(agent, letter)
  })
}
