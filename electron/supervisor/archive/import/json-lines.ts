import { closeSync, openSync, readSync } from 'node:fs'
import { coded, type Coded } from '#shared/language/coded'

const CHUNK_BYTES = 64 * 1024
const MAX_LINE_BYTES = 64 * 1024 * 1024
const NEWLINE = 0x0a

const utf8 = new TextDecoder('utf-8', { fatal: true })

/** `unfinished` marks a broken last line with no line end, which its writer may yet complete. */
export type JsonLine = { number: number; bytes: number } & (
  | { value: unknown }
  | { fault: Coded; unfinished: boolean }
)

/** Reads a JSONL file in constant memory. Each read goes on where the last one ended. It blocks. */
export class JsonLines {
  readonly #path: string
  /** Where the first line with no line end starts, and how many lines come before it. */
  #offset = 0
  #ended = 0
  /** The number of the last line read, not counting an unfinished one. */
  count = 0

  constructor(path: string) {
    this.#path = path
  }

  *read(): Generator<JsonLine> {
    for (const { content, bytes, ended } of rawLines(this.#path, this.#offset)) {
      const number = this.#ended + 1
      if (ended) {
        this.#offset += bytes
        this.#ended = number
      }
      // It was whole last time but for its line end.
      if (number <= this.count) continue
      const parsed = parse(content, ended)
      if (ended || (parsed && 'value' in parsed)) this.count = number
      if (parsed) yield { number, bytes, ...parsed }
    }
  }
}

interface RawLine {
  /** Null if it is over the limit. */
  content: Buffer | null
  bytes: number
  ended: boolean
}

function* rawLines(path: string, from: number): Generator<RawLine> {
  const file = openSync(path, 'r')
  let parts: Buffer[] = []
  let bytes = 0
  const take = (ended: boolean): RawLine => {
    const whole = (parts.length === 1 ? parts[0] : undefined) ?? Buffer.concat(parts)
    const line = { content: bytes > MAX_LINE_BYTES ? null : whole, bytes, ended }
    parts = []
    bytes = 0
    return line
  }
  try {
    for (let position = from; ;) {
      const buffer = Buffer.allocUnsafe(CHUNK_BYTES)
      let rest = buffer.subarray(0, readSync(file, buffer, 0, CHUNK_BYTES, position))
      if (rest.length === 0) break
      position += rest.length
      while (rest.length > 0) {
        const end = rest.indexOf(NEWLINE) + 1
        const part = end > 0 ? rest.subarray(0, end) : rest
        rest = rest.subarray(part.length)
        bytes += part.length
        if (bytes <= MAX_LINE_BYTES) parts.push(part)
        if (end > 0) yield take(true)
      }
    }
    if (bytes > 0) yield take(false)
  } finally {
    closeSync(file)
  }
}

/** Undefined for an empty line. */
function parse(
  content: Buffer | null,
  ended: boolean,
): { value: unknown } | { fault: Coded; unfinished: boolean } | undefined {
  if (!content) return { fault: coded('import.longLine'), unfinished: !ended }
  try {
    const text = utf8.decode(content).trim()
    return text === '' ? undefined : { value: JSON.parse(text) }
  } catch (error) {
    const fault = error instanceof SyntaxError ? coded('import.notJson') : coded('import.notUtf8')
    return { fault: ended ? fault : coded('import.cutOff', { fault }), unfinished: !ended }
  }
}
