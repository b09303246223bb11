import type { CallToolResult } from '@modelcontextprotocol/sdk/types.js'
import { z } from 'zod'
import { messageOf } from '#shared/errors'
import { isRecord } from '../../../config/reading/field'
import { checkedInput, createValidator } from '../../../config/json-schema/checked-input'
import { head } from '../tools/text-limits'
import type { Tool } from '../tools/tool'
import { toolName } from './names'
import { toolOutput } from './results'

const MAX_DESCRIPTION_CHARS = 4000

/** Only the name must be right. A tool that says nothing of its input takes any. */
const listedSchema = z.object({
  name: z.string().min(1),
  title: z.string().catch(''),
  description: z.string().catch(''),
  inputSchema: z.unknown().optional(),
  annotations: z.object({ readOnlyHint: z.boolean() }).catch({ readOnlyHint: false }),
  execution: z.object({ taskSupport: z.string() }).optional().catch(undefined),
})

type Arguments = Record<string, unknown>
type Call = (name: string, input: Arguments, signal: AbortSignal) => Promise<CallToolResult>

/** A server's tools in name order. One that would make the API reject every request is left out, with why. */
export function serverTools(
  listed: unknown[],
  prefix: string,
  call: Call,
): { tools: Tool[]; problems: string[] } {
  const named = listed.flatMap((tool) => listedSchema.safeParse(tool).data ?? [])
  const byName = new Map(named.map((tool) => [tool.name, tool]))
  const names = [...byName.keys()]
  // Patterns and formats are left to the server: its dialect may differ, and a pattern could stall the worker.
  const ajv = createValidator({ patterns: false })

  const tools: Tool[] = []
  const problems = named.length < listed.length ? ['A tool that has no name is left out.'] : []
  for (const { name, description, title, inputSchema, annotations, execution } of byName.values()) {
    try {
      if (execution?.taskSupport === 'required')
        throw new Error('it runs only as an MCP task, which Treeline does not support')
      const schema = inputSchema === true ? {} : (inputSchema ?? {})
      if (!isRecord(schema)) throw new Error('its inputSchema is not a JSON Schema')
      const tool: Tool<Arguments> = {
        name: toolName(prefix, name, names),
        description: head(description || title || name, MAX_DESCRIPTION_CHARS).toWellFormed(),
        ...checkedInput(schema, ajv),
        concurrent: annotations.readOnlyHint,
        run: async (input, { signal }) => toolOutput(await call(name, input, signal)),
      }
      tools.push(tool)
    } catch (error) {
      problems.push(`Its tool ${name} is left out: ${messageOf(error)}.`)
    }
  }
  return { tools: tools.sort((a, b) => (a.name < b.name ? -1 : 1)), problems }
}
