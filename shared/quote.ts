/** In a message, "@name" attaches a file or calls an agent. Text that is not the user's must do neither. */
export function withoutMentions(text: string): string {
  return text.replace(/(?<![\p{L}\p{N}/])@/gu, '＠')
}

/** Someone else's text, for a message to an agent. Every line is marked, so that none can pass for the user's. */
export function quote(text: string): string {
  return withoutMentions(text)
    .split(/\r\n|[\n\v\f\r\x85\u2028\u2029]/)
    .map((line) => `> ${line}`)
    .join('\n')
}
