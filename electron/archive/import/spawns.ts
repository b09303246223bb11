import type { z } from 'zod'
import { canonicalToolName } from '#shared/tool-calls'
import { textOf, type ToolCall } from '#shared/transcript'
import { spawnInputSchema, type LineOf, type ToolResult } from './format'

export type Ending = 'completed' | 'failed' | 'stopped'

/** How an agent ended, in its parent's words. */
export interface Outcome {
  ending: Ending
  at: number
}

/** A call that starts an agent. */
export interface Spawn extends z.infer<typeof spawnInputSchema> {
  callId: string
  /** The key of the agent that made it. */
  parent: string
  /** The key of the agent that it started. */
  child?: string
  inTeam: boolean
  outcome?: Outcome
}

const NOTIFIED_ENDINGS = new Map<string | undefined, Ending>([
  ['completed', 'completed'],
  ['failed', 'failed'],
  ['killed', 'stopped'],
  ['stopped', 'stopped'],
])

export function isSpawn({ name }: ToolCall): boolean {
  return canonicalToolName(name) === 'Agent'
}

/** The text inside the first `<name>` element. */
export function tagged(text: string, name: string): string | undefined {
  const start = text.indexOf(`<${name}>`)
  const end = text.indexOf(`</${name}>`, start)
  return start < 0 || end < 0 ? undefined : text.slice(start + name.length + 2, end).trim()
}

/** A session's calls that start agents, and every hint as to which agent each one started. */
export class Spawns {
  readonly #byCall = new Map<string, Spawn>()
  readonly #byChild = new Map<string, Spawn>()
  readonly #notified = new Map<string, Outcome>()

  called(parent: string, call: ToolCall, inTeam: boolean): void {
    const input = spawnInputSchema.parse(call.input)
    const joinsTeam = input.team_name !== undefined || (inTeam && input.name !== undefined)
    this.#byCall.set(call.id, { ...input, callId: call.id, parent, inTeam: joinsTeam })
  }

  answered(result: ToolResult, { toolUseResult }: LineOf<'user'>, at: number): void {
    const spawn = this.#byCall.get(result.tool_use_id)
    if (!spawn) return
    const text = textOf(result.content)
    const { agentId, status } = toolUseResult && !('said' in toolUseResult) ? toolUseResult : {}
    this.link(spawn.callId, agentId ?? [...text.matchAll(/^agentId: ([\w-]+)/gm)].at(-1)?.[1])
    spawn.inTeam ||= status === 'teammate_spawned'
    spawn.run_in_background ||=
      status === 'teammate_spawned' || status === 'async_launched' || text.startsWith('Async agent launched')
    if (result.is_error) spawn.outcome = { ending: /interrupted/i.test(text) ? 'stopped' : 'failed', at }
    else if (!spawn.run_in_background) spawn.outcome = { ending: 'completed', at }
  }

  notified(text: string, at: number): void {
    for (const notification of text.split('<task-notification>').slice(1)) {
      const child = tagged(notification, 'task-id')
      const ending = NOTIFIED_ENDINGS.get(tagged(notification, 'status'))
      this.link(tagged(notification, 'tool-use-id'), child)
      if (child && ending) this.#notified.set(child, { ending, at })
    }
  }

  /** An agent that is resumed keeps the call that first started it. */
  link(callId: string | undefined, child: string | undefined): void {
    const spawn = this.#byCall.get(callId ?? '')
    if (!spawn || !child || this.#byChild.has(child)) return
    spawn.child ??= child
    this.#byChild.set(child, spawn)
  }

  /** The call that started an agent. Where no id says, its task or its name does. */
  of(child: string, { task, name }: { task?: string; name?: string } = {}): Spawn | undefined {
    if (!this.#byChild.has(child) && (task || name)) {
      const free = [...this.#byCall.values()].filter((spawn) => !spawn.child && spawn.parent !== child)
      const match =
        free.find(({ prompt }) => task && prompt?.trim() === task.trim()) ??
        free.find((spawn) => name && spawn.name === name)
      this.link(match?.callId, child)
    }
    return this.#byChild.get(child)
  }

  outcomeOf(child: string): Outcome | undefined {
    return this.#notified.get(child) ?? this.#byChild.get(child)?.outcome
  }
}
