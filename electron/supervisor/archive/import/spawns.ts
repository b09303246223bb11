import type { z } from 'zod'
import { canonicalToolName, isLaunchReceipt } from '#shared/tool-calls'
import { textOf, type ToolCall } from '#shared/transcript'
import { spawnInputSchema, type LineOf, type ToolResult } from './format'

export type Ending = 'completed' | 'failed' | 'stopped'

/** How an agent ended, according to its parent's transcript. */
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
  /** By the id in the files, which several calls may share. */
  readonly #byCall = new Map<string, Spawn[]>()
  readonly #byChild = new Map<string, Spawn>()
  readonly #notified = new Map<string, Outcome>()

  /** `callId` is the call's id in Treeline. */
  called(parent: string, call: ToolCall, callId: string, inTeam: boolean): void {
    const input = spawnInputSchema.parse(call.input)
    const joinsTeam = input.team_name !== undefined || (inTeam && input.name !== undefined)
    const spawn = { ...input, callId, parent, inTeam: joinsTeam }
    this.#byCall.set(call.id, [...(this.#byCall.get(call.id) ?? []), spawn])
  }

  answered(parent: string, callId: string, result: ToolResult, line: LineOf<'user'>, at: number): void {
    const calls = this.#byCall.get(result.tool_use_id)
    const spawn = calls?.find((call) => call.parent === parent && call.callId === callId)
    if (!spawn) return
    const text = textOf(result.content)
    const { agentId, status } =
      line.toolUseResult && !('said' in line.toolUseResult) ? line.toolUseResult : {}
    this.#link(spawn, agentId ?? [...text.matchAll(/^agentId: ([\w-]+)/gm)].at(-1)?.[1])
    // A name and a team in the call only ask for a teammate. The result says what was started.
    const isAsync = status === 'async_launched' || isLaunchReceipt(text)
    spawn.inTeam = status === 'teammate_spawned' || (spawn.inTeam && !isAsync)
    spawn.run_in_background ||= status === 'teammate_spawned' || isAsync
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

  link(callId: string | undefined, child: string | undefined): void {
    const calls = this.#byCall.get(callId ?? '')
    this.#link(calls?.find((call) => !call.child) ?? calls?.at(-1), child)
  }

  /** The call that started an agent. Without an id that links them, it is matched by task or name. */
  of(child: string, { task, name }: { task?: string; name?: string } = {}): Spawn | undefined {
    if (!this.#byChild.has(child) && (task || name)) {
      const free = [...this.#byCall.values()].flat().filter((spawn) => !spawn.child && spawn.parent !== child)
      const match =
        free.find(({ prompt }) => task && prompt?.trim() === task.trim()) ??
        free.find((spawn) => name && spawn.name === name)
      this.#link(match, child)
    }
    return this.#byChild.get(child)
  }

  outcomeOf(child: string): Outcome | undefined {
    return this.#notified.get(child) ?? this.#byChild.get(child)?.outcome
  }

  /** An agent that is resumed keeps the call that first started it. */
  #link(spawn: Spawn | undefined, child: string | undefined): void {
    if (!spawn || !child || this.#byChild.has(child)) return
    spawn.child ??= child
    this.#byChild.set(child, spawn)
  }
}
