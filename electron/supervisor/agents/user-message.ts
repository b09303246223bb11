import { MAX_ATTACHED_MEGABYTES, wrapFile, type Attachment } from '#shared/attachments'
import { codedOf, invalid } from '#shared/errors'
import { parseCommand } from '#shared/slash-commands'
import { textBlock, type Content, type MessageEntry } from '#shared/transcript'
import { imageBlock } from '../../platform/images'

export interface AttachmentBlock {
  name: string
  block: Content
}

export function userMessage(text: string, blocks: AttachmentBlock[] = []): MessageEntry {
  const content = [textBlock(text), ...blocks.map(({ block }) => block)]
  const attached = blocks.length > 0 && { display: text, attachments: blocks.map(({ name }) => name) }
  return { kind: 'message', origin: 'user', content, ...attached }
}

/** Turns attachments into what the model reads, and refuses any that the API would. */
export async function encodeAttachments(
  text: string,
  attachments: readonly Attachment[] = [],
): Promise<AttachmentBlock[]> {
  if (attachments.length > 0 && parseCommand(text)) throw invalid('attach.toCommand')
  const blocks = await Promise.all(
    attachments.map(async (attachment) => ({ name: attachment.name, block: await blockOf(attachment) })),
  )
  const bytes = blocks.reduce((sum, { block }) => sum + sizeOf(block), 0)
  if (bytes > MAX_ATTACHED_MEGABYTES * 1e6)
    throw invalid('attach.tooLarge', { megabytes: MAX_ATTACHED_MEGABYTES })
  return blocks
}

async function blockOf(attachment: Attachment): Promise<Content> {
  if (attachment.kind === 'text') return textBlock(wrapFile(attachment.name, attachment.text))
  try {
    return (await imageBlock(Buffer.from(attachment.data, 'base64'))).block
  } catch (error) {
    throw invalid('attach.failed', { name: attachment.name, cause: codedOf(error) })
  }
}

function sizeOf(block: Content): number {
  return block.type === 'text'
    ? Buffer.byteLength(block.text)
    : Buffer.byteLength(block.source.data, 'base64')
}
