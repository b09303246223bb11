/** A number as people type it, or NaN. "1,5" is neither 15 nor 1.5 for sure, so it is NaN. */
export function typedNumber(typed: string): number {
  const text = typed
    .normalize('NFKC')
    .trim()
    .replace(/^\$\s*/, '')
  return /^(?:\d+|[1-9]\d{0,2}(?:,\d{3})+|(?=\.\d))(?:\.\d*)?$/.test(text)
    ? Number(text.replaceAll(',', ''))
    : NaN
}
