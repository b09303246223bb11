/** Text as a filter compares it, whatever its letter case or Unicode form. */
export function comparable(text: string): string {
  return text.normalize('NFKC').toLowerCase()
}

/** Tests whether a text holds every word that was typed. */
export function wordFilter(typed: string): (text: string) => boolean {
  const words = comparable(typed).split(/\s+/)
  return (text) => {
    const held = comparable(text)
    return words.every((word) => held.includes(word))
  }
}
