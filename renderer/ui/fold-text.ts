/** Text as a filter compares it, whatever its letter case or Unicode form. */
export function fold(text: string): string {
  return text.normalize('NFKC').toLowerCase()
}
