import { randomUUID } from 'node:crypto'
import { z } from 'zod'
import type { Coded } from '#shared/language/coded'
import type { Environment } from '#shared/session-options'
import type { Call } from '#shared/tool-calls'
import type { Content, ReplyEntry, ResultEntry, ToolCall, ToolSpec } from '#shared/transcript'

/** What a tool gets from the agent that calls it. */
export interface ToolContext {
  callId: string
  cwd: string
  /** Where `cd` has left the agent. The relative paths that it is given must start there. */
  shellFolder: string
  /** For the processes that it starts. It holds no API key. */
  env: Environment
  /** Aborts when the turn is interrupted or the agent stopped. */
  signal: AbortSignal
  /** Where to keep output too long for the model. The agent may read it; it may not exist yet. */
  outputFolder: string
  /** The digest of each file as the agent last read or wrote it, by real path. */
  seenFiles: ReadonlyMap<string, string>
  /** Whether the gate keeps this absolute path from the agent, so that a search must leave it out. */
  isHidden: (path: string) => boolean
  /** Set when the call's command must run in the sandbox. */
  sandbox?: CommandSandbox
}

/** All that it takes to start a process. */
export interface Launch {
  program: string
  args: readonly string[]
  cwd: string
  env: Environment
}

export interface CommandSandbox {
  /** The one place outside the working folders that the command can write. It exists, at the same path inside. */
  tempFolder: string
  /** What to start in place of `launch`. It throws if the sandbox cannot start, and then nothing may run. */
  contain: (launch: Launch) => Promise<ContainedCommand>
}

/**
 * It inherits only stdin, stdout and stderr. Whatever it starts ends when the program in `launch` exits, so that
 * program must stay for as long as anything that it left running should.
 */
export interface ContainedCommand extends Launch {
  /** Where the host reaches a server that listens on this port inside. */
  hostPortOf: (port: number) => number
  /** Hears of each change to that, until the command has ended. */
  onPortMoved: (listener: () => void) => void
  /**
   * Call it once, when the command has ended or failed to start. It raises the denial for whatever was blocked, and
   * gives a note about that to put after the output.
   */
  ended: (outcome: CommandOutcome) => Promise<string | undefined>
}

export interface CommandOutcome {
  /** Null if it was stopped, or never started. */
  exitCode: number | null
  /** What it printed, or the last few thousand characters of that. */
  output: string
}

export interface ToolOutput extends Omit<ResultEntry, 'kind' | 'callId' | 'status' | 'summary' | 'coded'> {
  /** A few words for the folded row. */
  summary?: Coded
  /** `ok` unless given. */
  status?: 'ok' | 'error'
  /** What hooks get as `tool_response`, or as `error`, in Claude Code's shape. It is not stored. */
  response?: Record<string, unknown> | Content[] | string
}

/** A tool fails by throwing an Error whose message tells the model what to do differently. */
export interface Tool<Input = unknown> {
  name: string
  description: string
  input: z.ZodType<Input>
  /** What the model is shown instead of `input`, for a tool that is defined elsewhere. */
  inputSchema?: ToolSpec['input_schema']
  /** Whether it changes nothing, and so may run beside the other calls of its turn. */
  concurrent: boolean
  /** Its call waits for a subagent, so no later call of the turn waits for it. */
  delegates?: boolean
  /** It hands the conversation over, so it runs after every other call of its turn. */
  handsOff?: boolean
  /** Its whole effect commits together with its result, so after a crash it either happened or can simply run. */
  atomic?: boolean
  /** It is not offered to the model. */
  hidden?: boolean
  /** Why it cannot be used. A call gets this as its error. */
  unavailable?: string
  /** The call that permission rules see in its place. */
  judgedAs?(input: Input): Call
  /** Why the user must approve this call whatever the rules say, if they must. */
  needsApproval?(input: Input): Promise<Coded | undefined>
  /** The diff that `run` would make. It throws what `run` would, so that the user is not asked about a call that would fail. */
  preview?(input: Input, context: ToolContext): Promise<string>
  /** Null means that the supervisor commits the result itself, as it does a subagent's report. */
  run(input: Input, context: ToolContext): Promise<ToolOutput | null>
}

/** A tool that the model is not offered, and that says why if it is called anyway. */
export function unavailableTool(name: string, why: string): Tool {
  return {
    name,
    description: why,
    unavailable: why,
    hidden: true,
    input: z.unknown(),
    concurrent: true,
    run: () => Promise.resolve(null),
  }
}

export function withCallId({ name, input }: Call): ToolCall {
  return { type: 'tool_use', id: `toolu_${randomUUID().replaceAll('-', '')}`, name, input }
}

/** A reply with calls that Treeline makes for the user. They pass the hooks and the gate like the model's own. */
export function syntheticReply(...calls: Call[]): ReplyEntry {
  return { kind: 'reply', content: calls.map(withCallId), model: null, stopReason: 'tool_use' }
}
