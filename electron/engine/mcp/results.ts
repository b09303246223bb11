import type { CallToolResult, ContentBlock } from '@modelcontextprotocol/sdk/types.js'
import { messageOf } from '#shared/errors'
import { textBlock, type Content } from '#shared/transcript'
import { imageBlock } from '../tools/image'
import { plainText } from '../tools/processes/bounded-output'
import type { ToolOutput } from '../tools/tool'

const MAX_IMAGES = 20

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
    if (data === undefined) blocks.push(textBlock(plainText(describe(part)).toWellFormed()))
    else if (++images <= MAX_IMAGES) blocks.push(await decodedImage(data))
  }
  if (images > MAX_IMAGES) blocks.push(textBlock(`[Only ${MAX_IMAGES} of ${images} images are shown.]`))

  // Most servers repeat their structured result as text.
  const isRepeated = content.some((part) => part.type === 'text' && repeats(part.text, structuredContent))
  if (structuredContent && !isRepeated) blocks.push(textBlock(JSON.stringify(structuredContent, null, 1)))

  const shown = blocks.filter((block) => block.type !== 'text' || block.text.trim() !== '')
  return { status: isError ? 'error' : 'ok', content: shown.length > 0 ? shown : [textBlock('[No output]')] }
}

function repeats(text: string, structured: Record<string, unknown> = {}): boolean {
  const values = Object.values(structured)
  return /^\s*[{[]/.test(text) || (values.length === 1 && values[0] === text)
}

function imageData(part: ContentBlock): string | undefined {
  if (part.type === 'image') return part.data
  if (part.type !== 'resource' || !('blob' in part.resource)) return undefined
  return part.resource.mimeType?.startsWith('image/') ? part.resource.blob : undefined
}

function decodedImage(base64: string): Promise<Content> {
  return imageBlock(Buffer.from(base64, 'base64')).then(
    ({ block }) => block,
    (error: unknown) => textBlock(`[An image is left out. ${messageOf(error)}]`),
  )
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
