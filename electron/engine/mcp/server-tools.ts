import type { CallToolResult, Tool as ListedTool } from '@modelcontextprotocol/sdk/types.js'
import { Ajv2020 } from 'ajv/dist/2020.js'
import { z } from 'zod'
import { messageOf } from '#shared/errors'
import { head } from '../tools/text-limits'
import type { Tool } from '../tools/tool'
import { toolName } from './names'
import { toolOutput } from './results'
import { schemaForModel, standardSchema, type Schema } from './schema'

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
  const ajv = new Ajv2020({
    strict: false,
    allErrors: true,
    validateFormats: false,
    unicodeRegExp: false,
    logger: false,
  })
  ajv.removeKeyword('pattern')

  const tools: Tool[] = []
  const problems: string[] = []
  for (const { name, description, title, inputSchema, annotations, execution } of byName.values()) {
    try {
      if (execution?.taskSupport === 'required')
        throw new Error('it runs only as an MCP task, which Treeline does not support')
      const schema = standardSchema(inputSchema)
      if (!ajv.validateSchema(schema))
        throw new Error(ajv.errorsText(ajv.errors?.slice(0, 1), { dataVar: 'inputSchema' }))
      const tool: Tool<Arguments> = {
        name: toolName(prefix, name, names),
        description: head(description || title || name, MAX_DESCRIPTION_CHARS).toWellFormed(),
        input: argumentsMatching(schema, ajv),
        inputSchema: schemaForModel(schema),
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

function argumentsMatching(schema: Schema, ajv: Ajv2020): z.ZodType<Arguments> {
  const validate = ajv.compile(schema)
  return z.record(z.string(), z.unknown()).superRefine((input, context) => {
    if (validate(input)) return
    for (const { instancePath, message = 'is not valid', params } of validate.errors ?? []) {
      const detail: unknown = params.allowedValues ?? params.additionalProperty
      context.addIssue({
        code: 'custom',
        path: instancePath.split('/').slice(1),
        message: detail === undefined ? message : `${message}: ${JSON.stringify(detail)}`,
      })
    }
  })
}
