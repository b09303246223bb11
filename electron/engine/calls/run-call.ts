import { messageOf } from '#shared/errors'
import { textBlock, textOf, textResult, type ResultEntry, type ToolCall } from '#shared/transcript'
import type { Agent } from '../agent'
import { fireHooks } from '../hooks/fire'
import { capOutput } from '../tools/cap-output'
import type { Tool } from '../tools/tool'
import { clearCall, type Clearance } from './clear-call'
import { withInstructions } from './instructions'

/** Takes one call to its result. Whatever goes wrong with it is a result too, for the model to read. */
export async function runCall(agent: Agent, call: ToolCall, tool: Tool | undefined): Promise<void> {
  const { host, signal } = agent
  const asResult = (error: unknown): ResultEntry => {
    signal.throwIfAborted()
    return textResult(call.id, 'error', messageOf(error))
  }

  const [standing] = await Promise.all([host.standing(call.id), agent.session.refreshSettings()])
  if (standing.handedOver) {
    await host.awaitResult(call.id)
    return
  }
  const clearance = await clearCall(agent, call, tool, standing).catch((error: unknown) =>
    host.finishCall(asResult(error)),
  )
  if (!clearance) return

  if (!clearance.tool.atomic) await host.startCall(call.id)
  const result = await perform(agent, clearance).catch(asResult)
  signal.throwIfAborted()
  if (!result) {
    await afterHandOver(agent, clearance, await host.awaitResult(call.id))
    return
  }
  const reviewed = await review(agent, clearance, result)
  await host.finishCall(reviewed)
  // The next call of this reply starts before the loop reads the transcript again.
  if (result.seen) agent.conversation.seenFiles.set(result.seen.path, result.seen.digest)
}

async function perform(agent: Agent, { tool, input, context }: Clearance): Promise<ResultEntry | null> {
  const output = await tool.run(input, context)
  if (!output) return null
  const capped = await capOutput(output, context)
  return withInstructions(agent, {
    ...capped,
    kind: 'result',
    callId: context.callId,
    status: capped.status ?? 'ok',
  })
}

/** Lets the hooks that follow a call add to its result. */
async function review(agent: Agent, { call, notes }: Clearance, result: ResultEntry): Promise<ResultEntry> {
  const text = textOf(result.content)
  const { blocked, context, updatedOutput } =
    result.status === 'ok'
      ? await fireHooks(agent, 'PostToolUse', { call, payload: { tool_response: responseOf(call, text) } })
      : await fireHooks(agent, 'PostToolUseFailure', { call, payload: { error: text } })
  const remarks = [...notes, ...context, ...(blocked === undefined ? [] : [blocked])]
  const content = updatedOutput === undefined ? result.content : [textBlock(updatedOutput)]
  return {
    ...result,
    content: [...content, ...remarks.map((remark) => textBlock(`[Treeline] From a hook: ${remark}`))],
  }
}

/** The result is already committed, so what hooks have to say follows it as a message. */
async function afterHandOver(agent: Agent, clearance: Clearance, result: ResultEntry): Promise<void> {
  const { content } = await review(agent, clearance, result)
  const added = content.filter((block) => !result.content.includes(block))
  if (added.length > 0) await agent.host.append([{ kind: 'message', origin: 'system', content: added }])
}

/** The fields that people's hooks read from `tool_response`. */
function responseOf({ name, input }: ToolCall, text: string): Record<string, unknown> {
  if (name === 'Bash') return { stdout: text, stderr: '', interrupted: false }
  return { success: true, filePath: input.file_path, content: text }
}
