import { randomUUID } from 'node:crypto'
import { mkdir, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { messageOf } from '#shared/errors'
import { head, plural, tail } from '#shared/text'
import { textBlock, textOf } from '#shared/transcript'
import type { ToolContext, ToolOutput } from './tool'

/** The most text that one result gives the model. */
export const MAX_OUTPUT_CHARS = 30_000

/** The size of a page of output, which leaves room for a note on how to get the next. */
export const PAGE_CHARS = MAX_OUTPUT_CHARS - 1000

/** Cuts the middle out of a text too long for the model, and keeps the whole in a file that it can read. */
export async function capOutput(
  output: ToolOutput,
  { outputFolder }: Pick<ToolContext, 'outputFolder'>,
  onSaved?: (path: string) => Promise<void>,
): Promise<ToolOutput> {
  const text = textOf(output.content)
  if (text.length <= MAX_OUTPUT_CHARS) return output

  const start = head(text, PAGE_CHARS / 2)
  const end = tail(text, PAGE_CHARS / 2)
  const leftOut = plural(text.length - start.length - end.length, 'character')
  const note = await save(text, outputFolder, onSaved).then(
    (path) => `The whole output is in ${path}; use Read or Grep on it.`,
    (error: unknown) => `The whole output could not be saved: ${messageOf(error)}`,
  )
  const capped = textBlock(`${start}\n\n[${leftOut} left out. ${note}]\n\n${end}`)
  return { ...output, content: [capped, ...output.content.filter(({ type }) => type !== 'text')] }
}

async function save(
  text: string,
  folder: string,
  onSaved?: (path: string) => Promise<void>,
): Promise<string> {
  const path = join(folder, `${randomUUID()}.txt`)
  await mkdir(folder, { recursive: true })
  await writeFile(path, text, { mode: 0o600 })
  await onSaved?.(path)
  return path
}
