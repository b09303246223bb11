import { join } from 'node:path'
import PQueue from 'p-queue'
import { conflict, messageOf } from '#shared/errors'
import { textBlock, type Content, type ImageBlock } from '#shared/transcript'
import type { EncodedImage } from './image-thread'
import { CutShort, runThrowaway } from './processes/throwaway'

export const DECODER_LIMITS = { seconds: 60, gigabytes: 1 }
const WASM_PAGES_PER_GIGABYTE = 16_384

const decoders = new PQueue({ concurrency: 2 })

const SIGNATURE = /^(?:\x89PNG\r\n|\xff\xd8\xff|GIF8[79]a|RIFF[^]{4}WEBP)/

/** Whether the bytes begin as a PNG, JPEG, GIF or WebP image does, whatever the file is called. */
export function isImage(bytes: Buffer): boolean {
  return SIGNATURE.test(bytes.toString('latin1', 0, 16))
}

/** Runs a program that reads a file from outside, so that the worst file costs one throwaway process. */
export function runDecoder<Result>(program: string, job: unknown, signal?: AbortSignal): Promise<Result> {
  const { seconds, gigabytes } = DECODER_LIMITS
  // Without addons sharp uses its WebAssembly build. Its native one clashes with Electron's GLib on Linux.
  const flags = ['--no-addons', `--wasm-max-mem-pages=${gigabytes * WASM_PAGES_PER_GIGABYTE}`]
  const options = { flags, timeoutMs: seconds * 1000, signal }
  return decoders.add(() => runThrowaway<Result>(program, job, options), { signal })
}

/**
 * Decodes an image and encodes it afresh. An image that the API rejects would fail every later request of
 * its conversation, so no bytes from outside are passed on.
 */
export async function imageBlock(
  bytes: Buffer,
  signal?: AbortSignal,
): Promise<{ block: ImageBlock; size: string }> {
  if (!isImage(bytes)) throw conflict('image.unknownFormat')
  try {
    const program = join(import.meta.dirname, 'image-thread')
    const { mediaType, base64, width, height } = await runDecoder<EncodedImage>(program, bytes, signal)
    return {
      block: { type: 'image', source: { type: 'base64', media_type: mediaType, data: base64 } },
      size: `${width}×${height}`,
    }
  } catch (error) {
    if (error instanceof CutShort || messageOf(error).includes('out of memory'))
      throw conflict('image.pastLimits', DECODER_LIMITS)
    throw conflict('image.undecodable', { cause: messageOf(error).trim() })
  }
}

/** For an image among other content, which is worth having without it. */
export function imageOrNote(base64: string): Promise<Content> {
  return imageBlock(Buffer.from(base64, 'base64')).then(
    ({ block }) => block,
    (error: unknown) => textBlock(`[An image is left out. ${messageOf(error)}]`),
  )
}
