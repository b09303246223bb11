/** The most text that one result gives the model. */
export const MAX_OUTPUT_CHARS = 30_000

/** What a tool that pages may fill, leaving room to say how to go on. */
export const PAGE_CHARS = MAX_OUTPUT_CHARS - 1000

export const MEGABYTE = 1024 * 1024

function splitsPair(text: string, index: number): boolean {
  return (text.codePointAt(index - 1) ?? 0) > 0xffff
}

/** The start of a text, never ending in half a surrogate pair, which the API rejects. */
export function head(text: string, max: number): string {
  return text.slice(0, splitsPair(text, max) ? max - 1 : max)
}

/** The end of a text, never starting with half a surrogate pair. */
export function tail(text: string, max: number): string {
  const start = Math.max(0, text.length - max)
  return text.slice(splitsPair(text, start) ? start + 1 : start)
}
