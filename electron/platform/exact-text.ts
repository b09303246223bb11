import { isUtf8 } from 'node:buffer'

/** `legacy` is anything that is not Unicode. It is held as one character per byte, so that no byte changes. */
type Encoding = 'utf-8' | 'utf-16le' | 'utf-16be' | 'legacy'

export interface TextFile {
  /** Without the byte-order mark. */
  text: string
  encoding: Encoding
  hasBom: boolean
}

const BOM = '\ufeff'

/** A file's text for editing: `encode` gives back the very same bytes, even those that are not valid Unicode. */
export function decodeExactly(bytes: Buffer): TextFile {
  const encoding = encodingOf(bytes)
  const text =
    encoding === 'utf-16be'
      ? Buffer.from(bytes).swap16().toString('utf-16le')
      : bytes.toString(encoding === 'legacy' ? 'latin1' : encoding)
  const hasBom = text.startsWith(BOM)
  return { text: hasBom ? text.slice(1) : text, encoding, hasBom }
}

export function encode({ text, encoding, hasBom }: TextFile): Buffer {
  const marked = hasBom && !text.startsWith(BOM) ? BOM + text : text
  return encoding === 'utf-16be'
    ? Buffer.from(marked, 'utf-16le').swap16()
    : Buffer.from(marked, encoding === 'legacy' ? 'latin1' : encoding)
}

function encodingOf(bytes: Buffer): Encoding {
  const mark = bytes.length % 2 === 0 ? bytes.toString('hex', 0, 2) : ''
  if (mark === 'fffe') return 'utf-16le'
  if (mark === 'feff') return 'utf-16be'
  return isUtf8(bytes) ? 'utf-8' : 'legacy'
}
