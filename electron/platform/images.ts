import { conflict, messageOf } from '#shared/errors'
import { textBlock, type Content, type ImageBlock } from '#shared/transcript'

/** What the API allows once a conversation holds many images. */
const MAX_SIDE_PIXELS = 2000
/** The API's limit of 5 MB counts the base64 form. */
const MAX_BYTES = 3_750_000

const SIGNATURE = /^(?:\x89PNG\r\n|\xff\xd8\xff|GIF8[79]a|RIFF[^]{4}WEBP)/

/** Whether the bytes begin as a PNG, JPEG, GIF or WebP image does, whatever the file is called. */
export function isImage(bytes: Buffer): boolean {
  return SIGNATURE.test(bytes.toString('latin1', 0, 16))
}

/**
 * Decodes an image and encodes it afresh. An image that the API rejects would fail every later request of
 * its conversation, so no bytes from outside are passed on.
 */
export async function imageBlock(bytes: Buffer): Promise<{ block: ImageBlock; size: string }> {
  if (!isImage(bytes)) throw conflict('image.unknownFormat')
  const { default: sharp } = await import('sharp')
  try {
    const image = sharp(bytes, { autoOrient: true, failOn: 'error' })
    const { format, autoOrient } = await image.metadata()
    image.resize(MAX_SIDE_PIXELS, MAX_SIDE_PIXELS, { fit: 'inside', withoutEnlargement: true })

    const lossless = format === 'jpeg' ? undefined : await image.png().toBuffer()
    const isLossless = lossless !== undefined && lossless.length <= MAX_BYTES
    // At this size and quality even pure noise is under the limit.
    const data = isLossless ? lossless : await image.flatten({ background: 'white' }).jpeg().toBuffer()
    const media_type = isLossless ? 'image/png' : 'image/jpeg'
    return {
      block: { type: 'image', source: { type: 'base64', media_type, data: data.toString('base64') } },
      size: `${autoOrient.width}×${autoOrient.height}`,
    }
  } catch (error) {
    throw conflict('image.undecodable', { cause: messageOf(error).trim() })
  }
}

/** For RGBA pixels that Treeline has drawn, no more than the API allows on a side. */
export async function pixelsBlock({
  data,
  ...size
}: {
  data: Uint8Array
  width: number
  height: number
}): Promise<ImageBlock> {
  const { default: sharp } = await import('sharp')
  const jpeg = await sharp(data, { raw: { ...size, channels: 4 } })
    .jpeg()
    .toBuffer()
  return {
    type: 'image',
    source: { type: 'base64', media_type: 'image/jpeg', data: jpeg.toString('base64') },
  }
}

/** For an image among other content, which is worth having without it. */
export function imageOrNote(base64: string): Promise<Content> {
  return imageBlock(Buffer.from(base64, 'base64')).then(
    ({ block }) => block,
    (error: unknown) => textBlock(`[An image is left out. ${messageOf(error)}]`),
  )
}
