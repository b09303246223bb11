import { resolve } from 'node:path'
import { z } from 'zod'
import { lostCharacters } from '#shared/decode-text'
import { messageOf } from '#shared/errors'
import { coded } from '#shared/language/coded'
import { head, plural, lineBreakOf } from '#shared/text'
import { textBlock } from '#shared/transcript'
import { imageBlock, isImage } from '../../../platform/images'
import { isPdf, MAX_PDF_PAGES, showPdf } from './files/pdf'
import { textOfFile, loadFile } from './files/text-file'
import { notFoundError } from './files/similar-names'
import { PAGE_CHARS } from './output-limits'
import type { Tool, ToolOutput } from './tool'

const MAX_MEGABYTES = 32
const DEFAULT_LINES = 2000
const MAX_LINE_CHARS = 2000

const input = z.object({
  file_path: z.string().min(1).describe("Absolute, or relative to the shell's folder."),
  offset: z.int().min(0).optional().describe('The number of the first line to show, counting from 1.'),
  limit: z.int().min(1).optional().describe(`How many lines to show. Default ${DEFAULT_LINES}.`),
  pages: z.string().optional().describe('For a PDF: one page or one range, such as "3" or "1-5".'),
})
type Input = z.infer<typeof input>

export const readTool: Tool<Input> = {
  name: 'Read',
  description: `Shows a text file with numbered lines, a PDF, or a PNG, JPEG, GIF or WebP image.

- Each line is its number, a tab, then the text. The number and that tab are not in the file.
- A long file comes in pages, and each page ends with the offset of the next. If you know which part you need, give offset and limit.
- Lines over ${MAX_LINE_CHARS} characters are cut. Files over ${MAX_MEGABYTES} MB and other binary files need Grep or Bash.
- A PDF comes as each page's text, with a picture of a page that holds anything else, up to ${MAX_PDF_PAGES} pages a call.
- Edit and Write only change a file that you have read with this tool; cat does not count.
- To read several files, make all the calls in one turn.`,
  input,
  concurrent: true,

  async run(request, context) {
    const path = resolve(context.cwd, request.file_path)
    const file = await loadFile(path, MAX_MEGABYTES)
    if (!file) throw await notFoundError(path, 'Use Glob to look for it.')
    const output = isPdf(path, file.bytes)
      ? await showPdf(path, file.bytes, request.pages, context.signal)
      : isImage(file.bytes)
        ? await showImage(path, file.bytes, context.signal)
        : showText(path, file.bytes, request)
    return { ...output, seen: { path: file.realPath, digest: file.digest } }
  },
}

async function showImage(path: string, bytes: Buffer, signal: AbortSignal): Promise<ToolOutput> {
  const { block, size } = await imageBlock(bytes, signal).catch((error: unknown) => {
    throw new Error(`${path} cannot be shown. ${messageOf(error)}`)
  })
  const file = { base64: block.source.data, type: block.source.media_type, originalSize: bytes.length }
  return { content: [block], summary: coded('summary.image', { size }), response: { type: 'image', file } }
}

function showText(path: string, bytes: Buffer, { offset = 1, limit = DEFAULT_LINES }: Input): ToolOutput {
  const first = Math.max(1, offset)
  const text = textOfFile(path, bytes)
  const { page, total } = pageOf(text, first, limit)
  const last = first + page.length - 1
  // Hooks count the empty line after a final line break, as Claude Code does.
  const tail = total === 0 || /[\r\n]$/.test(text) ? [''] : []
  const lines = last >= total ? [...page, ...tail] : page
  const response = {
    type: 'text',
    file: {
      filePath: path,
      content: lines.join('\n'),
      numLines: lines.length,
      startLine: first,
      totalLines: total + tail.length,
    },
  }
  if (total === 0)
    return { content: [textBlock('[The file is empty.]')], summary: coded('summary.empty'), response }
  if (first > total)
    throw new Error(`offset ${first} is past the end: the file has ${plural(total, 'line')}.`)

  const parts = [numbered(page, first)]
  if (last < total) parts.push(`[Lines ${first}-${last} of ${total}. Go on with offset ${last + 1}.]`)
  if (lostCharacters(text, bytes)) {
    parts.push('[The file is not valid UTF-8. Each \ufffd stands for bytes in some other encoding.]')
  }
  return {
    content: [textBlock(parts.join('\n\n'))],
    summary:
      page.length === total
        ? coded('summary.lines', { count: total })
        : coded('summary.range', { range: `${first}–${last}`, total }),
    response,
  }
}

export function numbered(lines: readonly string[], first: number): string {
  return lines.map((line, index) => `${first + index}\t${line}`).join('\n')
}

function pageOf(text: string, first: number, limit: number): { page: string[]; total: number } {
  const page: string[] = []
  let room = PAGE_CHARS
  let total = 0
  const lineBreak = lineBreakOf(text)
  for (let start = 0; start < text.length;) {
    const match = lineBreak.exec(text)
    total++
    if (total >= first && page.length < limit && room > 0) {
      const line = cut(text.slice(start, match?.index))
      room -= `${total}\t${line}\n`.length
      if (room >= 0) page.push(line)
    }
    start = match ? lineBreak.lastIndex : text.length
  }
  return { page, total }
}

function cut(line: string): string {
  const shown = head(line, MAX_LINE_CHARS)
  return shown === line ? line : `${shown}… [${plural(line.length - shown.length, 'more character')}]`
}
