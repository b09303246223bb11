// Runs through `runDecoder`.
import { parentPort, workerData } from 'node:worker_threads'
import sharp from 'sharp'

/** What the API allows once a conversation holds many images. */
const MAX_SIDE_PIXELS = 2000
/** The API's limit of 5 MB counts the base64 form. */
const MAX_BYTES = 3_750_000

export interface EncodedImage {
  mediaType: 'image/png' | 'image/jpeg'
  base64: string
  /** Of the original. */
  width: number
  height: number
}

async function encode(bytes: Uint8Array): Promise<EncodedImage> {
  const image = sharp(bytes, { autoOrient: true, failOn: 'error' })
  const { format, autoOrient } = await image.metadata()
  image.resize(MAX_SIDE_PIXELS, MAX_SIDE_PIXELS, { fit: 'inside', withoutEnlargement: true })

  const lossless = format === 'jpeg' ? undefined : await image.png().toBuffer()
  const isLossless = lossless !== undefined && lossless.length <= MAX_BYTES
  // At this size and quality even pure noise is under the limit.
  const data = isLossless ? lossless : await image.flatten({ background: 'white' }).jpeg().toBuffer()
  return {
    mediaType: isLossless ? 'image/png' : 'image/jpeg',
    base64: data.toString('base64'),
    ...autoOrient,
  }
}

void encode(workerData as Uint8Array).then((image) => parentPort?.postMessage(image))
