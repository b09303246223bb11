import { MAX_TEXT_KILOBYTES, type Attachment } from '#shared/attachments'
import { decodeText, lostCharacters } from '#shared/decode-text'
import { t } from '../../../ui/language'

const IMAGE_TYPES = ['image/png', 'image/jpeg', 'image/gif', 'image/webp']
/** Enough of a file to tell text from anything else, without reading a huge one. */
const SAMPLE_BYTES = 8000

export interface Attached {
  id: string
  attachment: Attachment
  bytes: number
  /** An image's `data:` address. */
  preview?: string
}

export function isImage({ type }: File): boolean {
  return IMAGE_TYPES.includes(type)
}

/** Throws an error that tells the user why the file cannot be attached. */
export async function readAttachment(file: File): Promise<Attached> {
  const { name, size: bytes } = file
  const id = crypto.randomUUID()
  if (!isImage(file)) return { id, bytes, attachment: { kind: 'text', name, text: await readText(file) } }

  const bitmap = await createImageBitmap(file, { resizeWidth: 1, resizeHeight: 1 }).catch(() => {
    throw new Error(t('{{name}} is damaged, or is not an image.', { name }))
  })
  bitmap.close()
  const preview = await readDataUrl(file)
  const data = preview.slice(preview.indexOf(',') + 1)
  return { id, bytes, preview, attachment: { kind: 'image', name, data } }
}

/** The browser tells an image's type from its bytes. */
export function fromAttachment(attachment: Attachment): Attached {
  const id = crypto.randomUUID()
  return attachment.kind === 'text'
    ? { id, attachment, bytes: new Blob([attachment.text]).size }
    : {
        id,
        attachment,
        bytes: (attachment.data.length * 3) / 4,
        preview: `data:image/png;base64,${attachment.data}`,
      }
}

async function readText(file: File): Promise<string> {
  const { name, size } = file
  const isTooLong = size > MAX_TEXT_KILOBYTES * 1000
  const buffer = await (isTooLong ? file.slice(0, SAMPLE_BYTES) : file).arrayBuffer().catch(() => {
    throw new Error(t('{{name}} is a folder, or cannot be read.', { name }))
  })
  const bytes = new Uint8Array(buffer)
  const text = decodeText(bytes)
  if (text.includes('\0') || (!isTooLong && lostCharacters(text, bytes))) {
    throw new Error(
      t(
        '{{name}} is neither UTF-8 text nor a PNG, JPEG, GIF or WebP image. Give the agent its path instead.',
        { name },
      ),
    )
  }
  if (isTooLong) {
    const limit = MAX_TEXT_KILOBYTES
    throw new Error(t('{{name}} is over {{limit}} kB. Give the agent its path instead.', { name, limit }))
  }
  if (text === '') throw new Error(t('{{name}} is empty.', { name }))
  return text.replace(/\r\n?/g, '\n')
}

function readDataUrl(file: File): Promise<string> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader()
    reader.onloadend = () => {
      if (typeof reader.result === 'string') resolve(reader.result)
      else reject(new Error(t('{{name}} is a folder, or cannot be read.', { name: file.name })))
    }
    reader.readAsDataURL(file)
  })
}
