import type { CallToolResult, Tool as ListedTool } from '@modelcontextprotocol/sdk/types.js'
import { messageOf } from '#shared/errors'
import { checkedInput, createValidator } from '../../schemas/checked-input'
import { head } from '../tools/text-limits'
import type { Tool } from '../tools/tool'
import { toolName } from './names'
import { toolOutput } from './results'

const MAX_DESCRIPTION_CHARS = 4000

type Arguments = Record<string, unknown>
type Call = (name: string, input: Arguments, signal: AbortSignal) => Promise<CallToolResult>

/** A server's tools in name order. One that would make the API reject every request is left out, with why. */
export function serverTools(
  listed: ListedTool[],
  prefix: string,
  call: Call,
): { tools: Tool[]; problems: string[] } {
  const byName = new Map(listed.map((tool) => [tool.name, tool]))
  const names = [...byName.keys()]
  // Patterns and formats are left to the server: its dialect may differ, and a pattern could stall the worker.
  const ajv = createValidator({ patterns: false })

  const tools: Tool[] = []
  const problems: string[] = []
  for (const { name, description, title, inputSchema, annotations, execution } of byName.values()) {
    try {
      if (execution?.taskSupport === 'required')
        throw new Error('it runs only as an MCP task, which Treeline does not support')
      const tool: Tool<Arguments> = {
        name: toolName(prefix, name, names),
        description: head(description || title || name, MAX_DESCRIPTION_CHARS).toWellFormed(),
        ...checkedInput(inputSchema, ajv),
        concurrent: annotations?.readOnlyHint === true,
        run: async (input, { signal }) => toolOutput(await call(name, input, signal)),
      }
      tools.push(tool)
    } catch (error) {
      problems.push(`Its tool ${name} is left out: ${messageOf(error)}.`)
    }
  }
  return { tools: tools.sort((a, b) => (a.name < b.name ? -1 : 1)), problems }
}
