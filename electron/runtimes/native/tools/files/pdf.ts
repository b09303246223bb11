import { join } from 'node:path'
import { messageOf } from '#shared/errors'
import { coded } from '#shared/language/coded'
import { plural } from '#shared/text'
import { textBlock, textOf, type Content } from '#shared/transcript'
import { DECODER_LIMITS, runDecoder } from '../../../../platform/images'
import { CutShort } from '../../../../platform/processes/throwaway'
import { PAGE_CHARS } from '../output-limits'
import type { ToolOutput } from '../tool'
import type { PdfContent, PdfJob, PdfPage } from './pdf-thread'

export const MAX_PDF_PAGES = 20

/** By its first bytes or, since readers accept something before those, by its name. */
export function isPdf(path: string, bytes: Buffer): boolean {
  return (
    bytes.toString('latin1', 0, 5) === '%PDF-' ||
    (/\.pdf$/i.test(path) && bytes.subarray(0, 1024).includes('%PDF-'))
  )
}

/**
 * Each page's text, and its picture if it holds anything else. The file itself is not sent: one that the API
 * rejects would fail every later request, and a secret in it could not be blanked.
 */
export async function showPdf(
  path: string,
  bytes: Buffer,
  range: string | undefined,
  signal: AbortSignal,
): Promise<ToolOutput> {
  const [first, wanted] = parseRange(range ?? '1-')
  const program = join(import.meta.dirname, 'pdf-thread')
  const job: PdfJob = {
    bytes,
    first,
    last: Math.min(wanted, first + MAX_PDF_PAGES - 1),
    maxChars: PAGE_CHARS,
  }
  const { total, pages } = await runDecoder<PdfContent>(program, job, signal).catch((error: unknown) => {
    signal.throwIfAborted()
    throw new Error(`${path} ${faultOf(error)}`)
  })
  if (first > total) throw new Error(`Page ${first} is past the end: the PDF has ${plural(total, 'page')}.`)

  const last = first + pages.length - 1
  const content = pages.flatMap((page, index) => blocksOf(page, first + index, total))
  if (last < Math.min(wanted, total))
    content.push(textBlock(`[There is more. Go on with pages "${last + 1}-".]`))
  return {
    content,
    summary:
      pages.length === total
        ? coded('summary.pages', { count: total })
        : coded('summary.pageRange', { range: first === last ? String(first) : `${first}–${last}`, total }),
    response: { type: 'pdf', file: { filePath: path, originalSize: bytes.length }, content: textOf(content) },
  }
}

function parseRange(range: string): [first: number, last: number] {
  const [, from, dash, to] = /^\s*(\d+)\s*(?:([-–])\s*(\d+)?)?\s*$/.exec(range) ?? []
  const [first, last] = [Number(from), Number(dash ? (to ?? Infinity) : from)]
  if (first >= 1 && last >= first) return [first, last]
  throw new Error('pages must be one page or one range, counting from 1, such as "3", "1-5" or "21-".')
}

function faultOf(error: unknown): string {
  const message = messageOf(error)
  const { seconds, gigabytes } = DECODER_LIMITS
  if (error instanceof CutShort)
    return `was not read within ${seconds} s and ${gigabytes} GB of memory. Ask for fewer pages.`
  return /password|security/i.test(message)
    ? 'is encrypted, and needs a password to open. Ask the user for a copy without one.'
    : `is a damaged or incomplete PDF, and cannot be read (${message}).`
}

function blocksOf({ text, picture }: PdfPage, number: number, total: number): Content[] {
  const words = textBlock(`[Page ${number} of ${total}]\n${text || '[It has no text layer.]'}`)
  if (!picture) return [words]
  return [words, { type: 'image', source: { type: 'base64', media_type: 'image/jpeg', data: picture } }]
}
