import { isDeepStrictEqual } from 'node:util'
import {
  ContentBlockSchema,
  type CallToolResult,
  type ContentBlock,
} from '@modelcontextprotocol/sdk/types.js'
import { z } from 'zod'
import { codedOf, conflict } from '#shared/errors'
import { coded, type Coded } from '#shared/language/coded'
import { head } from '#shared/text'
import { textBlock, type Content } from '#shared/transcript'
import { isRecord } from '#shared/validation'
import { checkedInput, createValidator } from '../../../config/json-schema'
import { imageOrNote } from '../../../platform/images'
import { withoutEscapes } from '../../../platform/processes/bounded-output'
import type { Tool, ToolOutput } from '../tools/tool'
import { toolName } from './names'

const MAX_DESCRIPTION_CHARS = 4000
const MAX_IMAGES = 20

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

/** A server's tools in name order. One that would make the API reject every request is left out and reported. */
export function serverTools(
  listed: unknown[],
  prefix: string,
  call: Call,
): { tools: Tool[]; problems: Coded[] } {
  const named = listed.flatMap((tool) => listedSchema.safeParse(tool).data ?? [])
  const byName = new Map(named.map((tool) => [tool.name, tool]))
  const names = [...byName.keys()]
  // Patterns and formats are left to the server: its dialect may differ, and a pattern could stall the worker.
  const ajv = createValidator({ patterns: false })

  const tools: Tool[] = []
  const problems = named.length < listed.length ? [coded('mcp.namelessTool')] : []
  for (const { name, description, title, inputSchema, annotations, execution } of byName.values()) {
    try {
      if (execution?.taskSupport === 'required') throw conflict('mcp.taskOnly')
      const schema = inputSchema === true ? {} : (inputSchema ?? {})
      if (!isRecord(schema)) throw conflict('mcp.badSchema')
      const tool: Tool<Arguments> = {
        name: toolName(prefix, name, names),
        description: head(description || title || name, MAX_DESCRIPTION_CHARS).toWellFormed(),
        ...checkedInput(schema, ajv),
        concurrent: annotations.readOnlyHint,
        run: async (input, { signal }) => toolOutput(await call(name, input, signal)),
      }
      tools.push(tool)
    } catch (error) {
      problems.push(coded('mcp.toolLeftOut', { name, cause: codedOf(error) }))
    }
  }
  return { tools: tools.sort((a, b) => (a.name < b.name ? -1 : 1)), problems }
}

/** The call has run by now, so a malformed part of its result must not discard the rest or make it look failed. */
export const resultSchema = z
  .looseObject({
    content: z.unknown().optional(),
    structuredContent: z.unknown().optional(),
    isError: z.unknown().optional(),
  })
  .transform(({ content, structuredContent, isError, _meta, ...rest }): CallToolResult => {
    const parts = [content ?? []]
      .flat()
      .map((part) => ContentBlockSchema.safeParse(part).data ?? asText(part))
    const structured =
      structuredContent ?? (parts.length === 0 && Object.keys(rest).length > 0 ? rest : undefined)
    return {
      content: parts,
      structuredContent:
        structured === undefined || isRecord(structured) ? structured : { result: structured },
      isError: isError === true,
    }
  })

function asText(part: unknown): ContentBlock {
  const text = isRecord(part) && part.type === 'text' ? part.text : part
  return textBlock(typeof text === 'string' ? text : JSON.stringify(text ?? null))
}

/** A server's result in blocks that the API accepts: no empty text, and no image that has not been decoded. */
export async function toolOutput({
  content,
  structuredContent,
  isError,
}: CallToolResult): Promise<ToolOutput> {
  const blocks: Content[] = []
  let images = 0
  for (const part of content) {
    const data = imageData(part)
    if (data === undefined) blocks.push(textBlock(withoutEscapes(describe(part)).toWellFormed()))
    else if (++images <= MAX_IMAGES) blocks.push(await imageOrNote(data))
  }
  if (images > MAX_IMAGES) blocks.push(textBlock(`[Only ${MAX_IMAGES} of ${images} images are shown.]`))

  if (structuredContent && !repeats(structuredContent, content)) {
    blocks.push(textBlock(JSON.stringify(structuredContent, null, 1)))
  }

  const shown = blocks.filter((block) => block.type !== 'text' || block.text.trim() !== '')
  const output = { content: shown.length > 0 ? shown : [textBlock('[No output]')] }
  if (isError) return { ...output, status: 'error' }
  // Hooks get the structured form alone only where it is all that the model gets.
  const isAllStructured = structuredContent && shown.length === 1 && images === 0
  return { ...output, status: 'ok', response: isAllStructured ? JSON.stringify(structuredContent) : shown }
}

/** Most servers send their content a second time as the structured result, bare or under a single key. */
function repeats(structured: Record<string, unknown>, content: ContentBlock[]): boolean {
  const values = Object.values(structured)
  const forms = values.length === 1 ? [structured, values[0]] : [structured]
  const compact = (value: unknown): string =>
    (typeof value === 'string' ? value : JSON.stringify(value)).replace(/\s+/g, '')
  const texts = content.flatMap((part) => (part.type === 'text' ? [compact(part.text)] : []))
  return forms.some((form) => isDeepStrictEqual(form, content) || texts.includes(compact(form)))
}

function imageData(part: ContentBlock): string | undefined {
  if (part.type === 'image') return part.data
  if (part.type !== 'resource' || !('blob' in part.resource)) return undefined
  return part.resource.mimeType?.startsWith('image/') ? part.resource.blob : undefined
}

function describe(part: ContentBlock): string {
  switch (part.type) {
    case 'text':
      return part.text
    case 'resource_link':
      return `[Resource ${part.name}: ${part.uri}] ${part.description ?? ''}`.trim()
    case 'resource': {
      const { resource } = part
      return 'text' in resource
        ? `[Resource ${resource.uri}]\n${resource.text}`
        : `[Resource ${resource.uri} is binary data (${resource.mimeType ?? 'no type'}), and is left out.]`
    }
    default:
      return `[Content of type ${part.mimeType} is left out.]`
  }
}
