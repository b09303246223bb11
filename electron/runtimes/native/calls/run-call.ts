import { messageOf } from '#shared/errors'
import { textBlock, textResult, type ResultEntry, type TextBlock, type ToolCall } from '#shared/transcript'
import type { AgentRun } from '../agent-run'
import { capOutput } from '../tools/output-limits'
import type { Tool, ToolOutput } from '../tools/tool'
import { review } from './call-hooks'
import { clearCall, type Clearance } from './clear-call'
import { withInstructions } from './instructions'

/** Takes one call to its result. Whatever goes wrong with it is a result too, for the model to read. */
export async function runCall(agent: AgentRun, call: ToolCall, tool: Tool | undefined): Promise<void> {
  const { host, signal } = agent
  const asResult = (error: unknown): ResultEntry => {
    signal.throwIfAborted()
    return textResult(call.id, 'error', messageOf(error))
  }

  const [standing] = await Promise.all([host.permissionState(call.id), agent.session.refreshSettings()])
  if (standing.handedOver) {
    await host.awaitResult(call.id)
    return
  }
  const clearance = await clearCall(agent, call, tool, standing).catch((error: unknown) =>
    host.finishCall(asResult(error)),
  )
  if (!clearance) return

  if (!clearance.tool.atomic) await host.startCall(call.id)
  const startedAt = Date.now()
  const output = await perform(clearance)
  signal.throwIfAborted()
  if (!output) {
    await afterHandOver(agent, clearance, await host.awaitResult(call.id), startedAt)
    return
  }
  const result = await resultOf(agent, clearance, output, startedAt)
  await host.finishCall(result)
  // The next call of this reply starts before the loop reads the transcript again.
  if (result.seen) agent.conversation.seenFiles.set(result.seen.path, result.seen.digest)
}

async function perform({ tool, input, context }: Clearance): Promise<ToolOutput | null> {
  try {
    return await tool.run(input, context)
  } catch (error) {
    return { status: 'error', content: [textBlock(messageOf(error))] }
  }
}

/** Hooks see the whole output before it is cut or saved, so that what they blank is kept nowhere. */
async function resultOf(
  agent: AgentRun,
  { call, context, notes }: Clearance,
  output: ToolOutput,
  startedAt: number,
): Promise<ResultEntry> {
  const timing = { durationMs: Date.now() - startedAt, isResultFinal: false }
  const { content = output.content, remarks } = await review(agent, call, output, timing)
  const { response, status = 'ok', ...capped } = await capOutput({ ...output, content }, context)
  const result = await withInstructions(agent, { ...capped, kind: 'result', callId: call.id, status })
  return { ...result, content: [...result.content, ...[...notes, ...remarks].map(remarkBlock)] }
}

/** The result is already committed, so what hooks have to say follows it as a message. */
async function afterHandOver(
  agent: AgentRun,
  { call, context, notes }: Clearance,
  result: ResultEntry,
  startedAt: number,
): Promise<void> {
  const output: ToolOutput = { ...result, status: result.status === 'ok' ? 'ok' : 'error' }
  const timing = { durationMs: Date.now() - startedAt, isResultFinal: true }
  const { content = [], remarks } = await review(agent, call, output, timing)
  const added = [
    ...(await capOutput({ content }, context)).content,
    ...[...notes, ...remarks].map(remarkBlock),
  ]
  if (added.length > 0) await agent.host.append([{ kind: 'message', origin: 'system', content: added }])
}

function remarkBlock(remark: string): TextBlock {
  return textBlock(`[Treeline] From a hook: ${remark}`)
}
