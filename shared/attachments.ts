import { z } from 'zod'
import type { MessageEntry } from './transcript'
import { atMost, because } from './validation'

export const MAX_ATTACHMENTS = 10
/** Of one message's files together. As base64 they must fit in one frame, and in one request to the API. */
export const MAX_ATTACHED_MEGABYTES = 20
/** About a third of the smallest context window. */
export const MAX_TEXT_KILOBYTES = 250

const name = z.string().trim().min(1).max(255)

const attachmentSchema = z.discriminatedUnion('kind', [
  /** PNG, JPEG, GIF or WebP, as base64. */
  z.object({ kind: z.literal('image'), name, data: z.string() }),
  z.object({
    kind: z.literal('text'),
    name,
    text: z
      .string()
      .refine(atMost(MAX_TEXT_KILOBYTES * 1000), because('attach.longText', { limit: MAX_TEXT_KILOBYTES })),
  }),
])
export type Attachment = z.infer<typeof attachmentSchema>

export const attachmentsSchema = z
  .array(attachmentSchema)
  .refine(atMost(MAX_ATTACHMENTS), because('attach.tooMany', { limit: MAX_ATTACHMENTS }))

/** A text file as the model reads it. */
export function wrapFile(name: string, text: string): string {
  return `<attached-file name=${JSON.stringify(name)}>\n${text}\n</attached-file>`
}

export function unwrapFile(wrapped: string): string {
  return wrapped.slice(wrapped.indexOf('\n') + 1, wrapped.lastIndexOf('\n'))
}

/** The files of a message, without any context that a hook added after them. */
export function attachmentsOf({ content, attachments = [] }: MessageEntry): Attachment[] {
  return content.slice(1, attachments.length + 1).map((block, index) => {
    const name = attachments[index] ?? ''
    return block.type === 'text'
      ? { kind: 'text', name, text: unwrapFile(block.text) }
      : { kind: 'image', name, data: block.source.data }
  })
}
