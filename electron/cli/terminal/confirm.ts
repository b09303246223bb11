import { createInterface } from 'node:readline/promises'

/** Whether the person at the terminal types yes. */
export async function typesYes(prompt: string): Promise<boolean> {
  const terminal = createInterface({ input: process.stdin, output: process.stderr })
  const answer = await terminal.question(prompt).catch(() => '')
  terminal.close()
  return /^y(es)?$/i.test(answer.trim())
}
