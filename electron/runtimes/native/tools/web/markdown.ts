import { setImmediate as nextTurn } from 'node:timers/promises'
import type { ElementNode } from '@mdream/js'

const SLICE_CHARS = 32_000

/** Converts a slice at a time, so that a large page does not stall the other sessions of its worker. */
export async function htmlToMarkdown(html: string, url: string, signal: AbortSignal): Promise<string> {
  const { streamHtmlToMarkdown } = await import('@mdream/js')
  let start = 0
  const slices = new ReadableStream<string>({
    async pull(controller) {
      await nextTurn(undefined, { signal })
      if (start >= html.length) controller.close()
      else controller.enqueue(html.slice(start, (start += SLICE_CHARS)))
    },
  })

  let markdown = ''
  const options = { origin: url, hooks: [{ processAttributes: dropInlineData }] }
  for await (const piece of streamHtmlToMarkdown(slices, options)) markdown += piece
  return markdown.trim()
}

/** An inline image is thousands of tokens that say nothing. */
function dropInlineData({ attributes }: ElementNode): void {
  if (attributes.src?.startsWith('data:')) attributes.src = 'data:'
}
