import { callsOf, textOf, type HistoryEntry } from '#shared/transcript'
import { head, tail } from '../tools/text-limits'

/** A history as one text, without thinking or images. Past `maxChars`, its middle is left out. */
export function flatten(history: readonly HistoryEntry[], maxChars = Infinity): string {
  const text = history
    .flatMap((entry) => {
      const said = textOf(entry.content)
      if (entry.kind === 'message') return [`${entry.origin === 'user' ? 'User' : 'Message'}: ${said}`]
      if (entry.kind === 'result') return [`Tool result (${entry.status}): ${said}`]
      const calls = callsOf(entry).map(({ name, input }) => `Tool call: ${name} ${JSON.stringify(input)}`)
      return said === '' ? calls : [`Assistant: ${said}`, ...calls]
    })
    .join('\n\n')
  return clip(text, maxChars)
}

export function clip(text: string, maxChars: number): string {
  if (text.length <= maxChars) return text
  return `${head(text, Math.floor(maxChars / 4))}\n\n[A part is left out here.]\n\n${tail(text, Math.floor((maxChars * 3) / 4))}`
}
