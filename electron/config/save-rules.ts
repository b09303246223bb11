import { randomUUID } from 'node:crypto'
import { mkdir, readFile, rename, stat, writeFile } from 'node:fs/promises'
import { dirname, join } from 'node:path'
import { applyEdits, modify } from 'jsonc-parser'
import { z } from 'zod'
import { messageOf, TreelineError } from '#shared/errors'
import { realPathOf } from './project'

const BYTE_ORDER_MARK = '\ufeff'
const settingsSchema = z.object({
  permissions: z.object({ allow: z.array(z.unknown()).optional() }).optional(),
})

export function localSettingsOf(project: string): string {
  return join(project, '.claude', 'settings.local.json')
}

/** Adds allow rules to a settings file, and leaves the rest of it as it was written. */
export async function saveAllowRules(file: string, rules: readonly string[]): Promise<void> {
  const path = await realPathOf(file)
  try {
    const stats = await stat(path).catch(() => undefined)
    if (stats && !stats.isFile()) throw new Error('it is not a file')
    const written = stats
      ? new TextDecoder('utf-8', { fatal: true, ignoreBOM: true }).decode(await readFile(path))
      : ''
    const mark = written.startsWith(BYTE_ORDER_MARK) ? BYTE_ORDER_MARK : ''
    const text = withRules(written.trim() === '' ? '{}\n' : written.slice(mark.length), rules)
    // Sessions read this file between calls, and must never find half of it.
    const draft = `${path}.${randomUUID()}`
    await mkdir(dirname(path), { recursive: true })
    await writeFile(draft, mark + text, { mode: stats?.mode })
    await rename(draft, path)
  } catch (error) {
    const cause = error instanceof z.ZodError ? '"permissions.allow" is not a list' : messageOf(error)
    throw new TreelineError('conflict', `Could not add the rule to ${file} (${cause}). Nothing was changed.`)
  }
}

function withRules(text: string, rules: readonly string[]): string {
  const present = settingsSchema.parse(JSON.parse(text)).permissions?.allow ?? []
  const indent = /^[ \t]+/m.exec(text)?.[0] ?? '  '
  const formattingOptions = { insertSpaces: !indent.includes('\t'), tabSize: indent.length }
  return rules
    .filter((rule) => !present.includes(rule))
    .reduce(
      (before, rule) =>
        applyEdits(before, modify(before, ['permissions', 'allow', -1], rule, { formattingOptions })),
      text,
    )
}
