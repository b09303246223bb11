import { callsOf, textBlock, type HistoryEntry, type ToolCall } from '#shared/transcript'
import type { Tool } from './tool'

const NAME = 'StructuredOutput'

/** The tool by which a lead gives the result of a session that has a JSON Schema. */
export async function structuredOutputTool(schema: Record<string, unknown>): Promise<Tool> {
  const { checkedOutput } = await import('../../../config/json-schema')
  return {
    name: NAME,
    description:
      'Gives your final result to the program that started this session, and ends your turn. That program reads nothing else, so call this once, when the work is done, in place of a final message.',
    ...checkedOutput(schema),
    concurrent: false,
    atomic: true,
    run: () => Promise.resolve({ content: [textBlock('The result was accepted.')] }),
  }
}

/** The result as JSON, if the last reply gave one, all its calls went well, and nothing has been said since. */
export function acceptedOutput(history: readonly HistoryEntry[]): string | undefined {
  const index = history.findLastIndex(({ kind }) => kind !== 'result')
  const call = outputCalls(history[index]).at(-1)
  const wentWell = history.slice(index + 1).every((entry) => entry.kind === 'result' && entry.status === 'ok')
  return call && wentWell ? JSON.stringify(call.input) : undefined
}

/** How often the agent has failed to give a result since its last news or result: by a wrong one, or by none. */
export class MissedOutputs {
  count = 0
  readonly #callIds = new Set<string>()

  /** Takes each entry of the history, in order. */
  note(entry: HistoryEntry): void {
    const calls = outputCalls(entry)
    for (const { id } of calls) this.#callIds.add(id)
    const isResult = entry.kind === 'result' && entry.status === 'ok' && this.#callIds.has(entry.callId)
    const isNews = entry.kind === 'message' && entry.origin !== 'system'
    const isReminder = entry.kind === 'message' && entry.coded?.code === 'told.giveStructuredOutput'
    if (isResult || isNews) this.count = 0
    else if (isReminder || calls.length > 0) this.count++
  }
}

function outputCalls(entry: HistoryEntry | undefined): ToolCall[] {
  return entry?.kind === 'reply' ? callsOf(entry).filter(({ name }) => name === NAME) : []
}
