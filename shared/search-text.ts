/** Offsets into a string: the start, and one past the end. */
export type Range = [start: number, end: number]

/** ASCII and whole Hangul and Han characters, which folding leaves where they are. */
const STABLE = '\\p{ASCII}가-힣一-鿿'
const UNSTABLE_RUN = new RegExp(`[^${STABLE}]+`, 'gu')
/** One character with the marks, Hangul vowels and finals, or kana voicing signs that join it. */
const UNSTABLE_CHARACTER = new RegExp(`[^${STABLE}][\\p{M}\\u1160-\\u11ff\\uff9e\\uff9f]*`, 'gu')

function foldRun(run: string): string {
  return run
    .normalize('NFKD')
    .replace(/[\u0300-\u036f]/g, '')
    .toLowerCase()
    .toUpperCase()
    .toLowerCase()
    .replaceAll('ς', 'σ')
    .normalize('NFC')
}

/** The text without the differences that a search ignores: case, accents, width and normal form. */
export function fold(text: string): string {
  return text.replace(UNSTABLE_RUN, foldRun).toLowerCase()
}

/** Where a global pattern, written for folded text, matches in the text as it is. */
export function foldedMatches(text: string, pattern: RegExp, limit = Infinity): Range[] {
  /** From the folded offset `from` on, the original is `by` further along. */
  const shifts: { from: number; by: number }[] = []
  let by = 0
  const folded = text.replace(UNSTABLE_CHARACTER, (character, offset: number) => {
    const plain = foldRun(character)
    if (plain.length !== character.length) {
      const from = offset - by + plain.length
      by += character.length - plain.length
      shifts.push({ from, by })
    }
    return plain
  })
  const original = (offset: number): number =>
    offset + (shifts.findLast(({ from }) => from <= offset)?.by ?? 0)
  const ranges: Range[] = []
  for (const { index, 0: match } of folded.toLowerCase().matchAll(pattern)) {
    if (ranges.push([original(index), original(index + match.length)]) >= limit) break
  }
  return ranges
}

/** Where `query` occurs in `text`, for finding within a transcript. */
export function findRanges(text: string, query: string, limit?: number): Range[] {
  const wanted = fold(query).trim()
  if (wanted === '') return []
  const pattern = wanted.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&').replace(/\s+/g, '\\s+')
  return foldedMatches(text, new RegExp(pattern, 'g'), limit)
}

/** What Claude Code and Treeline wrap text in for the model. A person is shown the text alone. */
const WRAPPERS =
  /<\/?(task-notification|teammate-message|system-reminder|tool_use_error|persisted-output|retrieval_status|usage|attached-file|fork-boilerplate|user-prompt-submit-hook|ide_\w+|(local-)?command-[a-z]+|bash-(input|std\w+))( [^<>]*)?>/g
/** These are also ordinary XML, so they are taken out only beside a wrapper. */
const FIELDS =
  /<\/?(result|summary|status|output|task[-_](id|type)|tool-use-id|output-file|exit_code|total_tokens|subagent_tokens|tool_uses|duration_ms|note)>/g

export function withoutWrappers(text: string): string {
  const bare = text.includes('<') ? text.replace(WRAPPERS, '\n') : text
  return bare.length === text.length ? text : bare.replace(FIELDS, '\n')
}
