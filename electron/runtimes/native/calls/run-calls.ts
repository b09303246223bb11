import type { Problem } from '#shared/definitions'
import { messageOf } from '#shared/errors'
import { coded, word } from '#shared/language/coded'
import {
  notice,
  summarised,
  textBlock,
  textOf,
  textResult,
  type ResultEntry,
  type TextBlock,
  type ToolCall,
} from '#shared/transcript'
import { instructionsFor } from '../../../config/instructions'
import type { AgentRun } from '../agent-run'
import { formatInstruction } from '../prompts/system-prompt'
import type { Toolbox } from '../toolbox'
import { capOutput } from '../tools/output-limits'
import { unavailableTool, type Tool, type ToolOutput } from '../tools/tool'
import { authorize, deny, equipped, type AllowedCall, type AuthorizedCall } from './authorize'
import { hooksAfterCall } from './call-hooks'
import { onlyReads, startOf } from './reach'

interface Shortcuts {
  /** The calls whose start is already recorded. */
  started: readonly AllowedCall[]
  /** Commits a result in place of `finishCall`, if no other call has anything left to do. */
  finishLast: Finish
}

type Finish = (result: ResultEntry) => Promise<void>

/**
 * Runs one reply's calls. A change waits for the reads and changes before it, and everything waits for the
 * changes before it. Only a handoff waits for a subagent, since that may itself be waiting for the user.
 */
export async function runCalls(
  agent: AgentRun,
  toolbox: Toolbox,
  calls: readonly ToolCall[],
  { started, finishLast }: Shortcuts,
): Promise<void> {
  const tools = await Promise.all(calls.map(({ name }) => toolbox.find(name)))
  const handoffAt = tools.findIndex((tool) => tool?.handsOff)
  const all: Promise<void>[] = []
  let lastChange: Promise<unknown> = Promise.resolve()
  let reads: Promise<void>[] = []
  const busy = new Set(calls)

  async function run(call: ToolCall, tool: Tool | undefined): Promise<void> {
    const allowed = started.find((each) => each.call.id === call.id)
    await runCall(agent, call, tool, allowed, (result) => {
      busy.delete(call)
      return busy.size === 0 ? finishLast(result) : agent.host.finishCall(result)
    })
    busy.delete(call)
  }

  for (const [index, call] of calls.entries()) {
    if (index === handoffAt) continue
    const tool = tools[index]?.handsOff
      ? unavailableTool(call.name, 'Ignored: of two handoffs in one turn, the first wins.')
      : tools[index]
    const changes = tool?.concurrent === false
    const done = Promise.all([lastChange, ...(changes ? reads : [])]).then(() => run(call, tool))
    all.push(done)
    if (changes) [lastChange, reads] = [done, []]
    else if (!tool?.delegates) reads.push(done)
  }

  // All are awaited even after a failure, so that no process of this run is left when it returns.
  const failure = (await Promise.allSettled(all)).find((settled) => settled.status === 'rejected')
  if (failure) throw failure.reason
  const handoff = calls[handoffAt]
  if (handoff) await run(handoff, tools[handoffAt])
}

/** Takes one call to its result. Whatever goes wrong with it is a result too, for the model to read. */
async function runCall(
  agent: AgentRun,
  call: ToolCall,
  tool: Tool | undefined,
  started: AllowedCall | undefined,
  finish: Finish,
): Promise<void> {
  const { host, signal } = agent
  const authorized = await (started
    ? equipped(agent, started).catch((error: unknown) => finish(failureOf(agent, call, error)))
    : begin(agent, call, tool))
  if (!authorized) return
  signal.throwIfAborted()

  const startedAt = Date.now()
  const output = await perform(authorized)
  const blockage = authorized.containment?.settle()
  signal.throwIfAborted()
  if (!output) {
    await afterHandOver(agent, authorized, await host.awaitResult(call.id), startedAt)
    return
  }
  const result = await resultOf(agent, authorized, output, startedAt)
  if (blockage) {
    // A denial begins with the sandbox's note.
    const printed = textOf(result.content)
      .replace(`[${word(blockage.why)}]`, '')
      .trim()
    await deny(agent, authorized.call, { ...blockage, output: printed, shellFolder: result.shellFolder })
  } else await finish(result)
  agent.conversation.noteEffects(result)
}

/** Authorizes the call, and records that it starts. Where it gives nothing, the call has its result. */
async function begin(
  agent: AgentRun,
  call: ToolCall,
  tool: Tool | undefined,
): Promise<AuthorizedCall | undefined> {
  const { host, session } = agent
  // This may wait for a checkpoint, so the rules are read after it.
  const state = await host.permissionState(call.id, onlyReads(agent, call))
  await session.refreshSettings()
  if (state.handedOver) {
    await host.awaitResult(call.id)
    return undefined
  }
  try {
    const authorized = await authorize(agent, call, tool, state)
    if (authorized && !authorized.tool.atomic) {
      const { input, reach } = startOf(agent, authorized)
      await host.startCall(call.id, input, reach)
    }
    return authorized
  } catch (error) {
    const result = failureOf(agent, call, error)
    // An open prompt can be refused while its call is judged again, and the call then has its result.
    if (!(await host.permissionState(call.id)).handedOver) await host.finishCall(result)
    return undefined
  }
}

function failureOf({ signal }: AgentRun, { id }: ToolCall, error: unknown): ResultEntry {
  signal.throwIfAborted()
  return textResult(id, 'error', messageOf(error))
}

async function perform({ tool, input, context }: AuthorizedCall): Promise<ToolOutput | null> {
  try {
    return await tool.run(input, context)
  } catch (error) {
    return { status: 'error', content: [textBlock(messageOf(error))] }
  }
}

/** Hooks see the whole output before it is cut or saved, so that what they blank is kept nowhere. */
async function resultOf(
  agent: AgentRun,
  { call, notes }: AuthorizedCall,
  output: ToolOutput,
  startedAt: number,
): Promise<ResultEntry> {
  const timing = { durationMs: Date.now() - startedAt, isResultFinal: false }
  const { content = output.content, remarks } = await hooksAfterCall(agent, call, output, timing)
  const screen = content === output.content ? output.screen : undefined
  const { response, status = 'ok', summary, ...capped } = await cap(agent, { ...output, content, screen })
  const result = await withInstructions(agent, {
    ...capped,
    ...(summary && summarised(summary)),
    kind: 'result',
    callId: call.id,
    status,
  })
  return { ...result, content: [...result.content, ...[...notes, ...remarks].map(remarkBlock)] }
}

/** The result is already committed, so what hooks have to say follows it as a message. */
async function afterHandOver(
  agent: AgentRun,
  { call, notes }: AuthorizedCall,
  result: ResultEntry,
  startedAt: number,
): Promise<void> {
  const output: ToolOutput = {
    ...result,
    summary: undefined,
    status: result.status === 'ok' ? 'ok' : 'error',
  }
  const timing = { durationMs: Date.now() - startedAt, isResultFinal: true }
  const { content = [], remarks } = await hooksAfterCall(agent, call, output, timing)
  const added = [...(await cap(agent, { content })).content, ...[...notes, ...remarks].map(remarkBlock)]
  if (added.length > 0) await agent.host.append([{ kind: 'message', origin: 'system', content: added }])
}

function cap({ session, id }: AgentRun, output: ToolOutput): Promise<ToolOutput> {
  return capOutput(output, session, (path) => session.host.outputSaved(id, path))
}

function remarkBlock(remark: string): TextBlock {
  return textBlock(`[Treeline] From a hook: ${remark}`)
}

/** Adds the CLAUDE.md files and rules that concern a file, the first time that the agent uses one they cover. */
async function withInstructions(agent: AgentRun, result: ResultEntry): Promise<ResultEntry> {
  const { session, conversation } = agent
  if (!result.seen || agent.definition?.omitClaudeMd) return result
  const { path } = result.seen
  const problems: Problem[] = []
  const found = await instructionsFor(path, session.profile, problems, session.context.env)

  const isNew = (file: { path: string }): boolean => !conversation.givenInstructions.has(file.path)
  const [fresh, faults] = [found.filter(isNew), problems.filter(isNew)]
  for (const file of [...fresh, ...faults]) conversation.givenInstructions.add(file.path)
  for (const fault of faults)
    await session.host.note(
      agent.id,
      notice('warning', coded('named-fault', { name: fault.path, fault: fault.coded })),
    )
  if (fresh.length === 0) return result
  return {
    ...result,
    content: [
      ...result.content,
      ...fresh.map((instruction) => textBlock(`[Treeline] ${formatInstruction(instruction)}`)),
    ],
    instructions: fresh.map((instruction) => instruction.path),
  }
}
