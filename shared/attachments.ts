import { z } from 'zod'

export const MAX_ATTACHMENTS = 10
/** Of one message's files together. As base64 they must fit in one frame, and in one request to the API. */
export const MAX_ATTACHED_MEGABYTES = 20
/** About a third of the smallest context window. */
export const MAX_TEXT_KILOBYTES = 250

const name = z.string().trim().min(1, 'The attachment has no name.').max(255)

const attachmentSchema = z.discriminatedUnion('kind', [
  /** PNG, JPEG, GIF or WebP, as base64. */
  z.object({ kind: z.literal('image'), name, data: z.string() }),
  z.object({
    kind: z.literal('text'),
    name,
    text: z.string().max(MAX_TEXT_KILOBYTES * 1000, `A text file may have up to ${MAX_TEXT_KILOBYTES} kB.`),
  }),
])
export type Attachment = z.infer<typeof attachmentSchema>

export const attachmentsSchema = z
  .array(attachmentSchema)
  .max(MAX_ATTACHMENTS, `A message may have up to ${MAX_ATTACHMENTS} attachments.`)

/** A text file as the model reads it. */
export function wrapFile(name: string, text: string): string {
  return `<attached-file name=${JSON.stringify(name)}>\n${text}\n</attached-file>`
}

export function unwrapFile(wrapped: string): string {
  return wrapped.slice(wrapped.indexOf('\n') + 1, wrapped.lastIndexOf('\n'))
}
