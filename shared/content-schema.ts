import { z } from 'zod'
import type { ImageBlock, TextBlock } from './transcript'

// Apart from the transcript's types, so that their users do not load zod.

export const textBlockSchema = z.object({
  type: z.literal('text'),
  text: z.string(),
}) satisfies z.ZodType<TextBlock>

export const imageBlockSchema = z.object({
  type: z.literal('image'),
  source: z.object({
    type: z.literal('base64'),
    media_type: z.enum(['image/png', 'image/jpeg', 'image/gif', 'image/webp']),
    data: z.string(),
  }),
}) satisfies z.ZodType<ImageBlock>
