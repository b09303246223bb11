import type { HistoryEntry } from '#shared/transcript'

/** Code and most scripts but English take more tokens than the usual one in four bytes. */
const BYTES_PER_TOKEN = 3
const IMAGE_TOKENS = 2000

/** For what the API has not counted yet. It errs on the large side. */
export function estimateTokens({ content }: HistoryEntry): number {
  let tokens = 0
  for (const block of content) {
    if (block.type === 'image') tokens += IMAGE_TOKENS
    if (block.type === 'text') tokens += Buffer.byteLength(block.text) / BYTES_PER_TOKEN
    if (block.type === 'tool_use') tokens += Buffer.byteLength(JSON.stringify(block.input)) / BYTES_PER_TOKEN
  }
  return Math.ceil(tokens)
}
