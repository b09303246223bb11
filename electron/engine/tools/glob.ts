import { realpath } from 'node:fs/promises'
import { isAbsolute, relative, resolve } from 'node:path'
import picomatch from 'picomatch'
import { z } from 'zod'
import { plural } from '#shared/text'
import { textBlock } from '#shared/transcript'
import { isWithin, withSlashes } from '../../config/paths'
import { globMatcher } from './search/glob-matcher'
import { newestFirst } from './search/newest-first'
import { ripgrep } from './search/ripgrep'
import { searchRoot, shownPath } from './search/search-root'
import type { Tool, ToolContext } from './tool'

const MAX_SHOWN = 200
const MAX_FOUND = 50_000

const input = z.object({
  pattern: z
    .string()
    .min(1)
    .max(1000)
    .describe('Such as **/*.test.ts or src/**/*.{js,jsx}, relative to path.'),
  path: z.string().optional().describe('The folder to search. Default: the working folder.'),
})

export const globTool: Tool<z.infer<typeof input>> = {
  name: 'Glob',
  description: `Finds files by name, and lists up to ${MAX_SHOWN}, the most recently changed first.

- * and ? stay within one folder, and ** crosses folders: *.ts matches only at the top, **/*.ts everywhere.
- Dotfiles are included. Folders, symbolic links, .git and what git ignores are not. To look inside an ignored folder, name it: node_modules/zod/**/*.d.ts.
- To find files by their content, use Grep.`,
  input,
  concurrent: true,

  async run({ pattern, path = '.' }, context) {
    const folder = resolve(context.cwd, path)
    const found = await find(
      isAbsolute(pattern) ? withSlashes(relative(folder, pattern)) || '*' : pattern,
      folder,
      context,
    )
    if (found.length === 0) return { content: [textBlock('No files match.')], summary: 'no files' }

    const newest = (await newestFirst(found, context.signal)).slice(0, MAX_SHOWN)
    const lines = newest.map((file) => shownPath(file, context.cwd))
    const summary = `${found.length === MAX_FOUND ? 'at least ' : ''}${plural(found.length, 'file')}`
    if (found.length > MAX_SHOWN)
      lines.push('', `[${MAX_SHOWN} of ${summary}. Narrow the pattern or the path.]`)
    return { content: [textBlock(lines.join('\n'))], summary }
  },
}

async function find(pattern: string, folder: string, context: ToolContext): Promise<string[]> {
  if (!(await searchRoot(folder, context))?.isFolder) throw new Error(`There is no folder at ${folder}.`)

  // The gate has judged only `path`, so the pattern must not lead out of it.
  const start = resolve(folder, picomatch.scan(pattern, { unescape: true, nonegate: true }).base)
  const outside = new Error(`The pattern leads outside ${folder}. Give the folder to search as path.`)
  if (!isWithin(start, folder)) throw outside
  const root = await searchRoot(start, context)
  if (!root) return []
  if (!isWithin(await realpath(start), await realpath(folder))) throw outside

  const matches = globMatcher(pattern)
  const found: string[] = []
  const onRecord = (file: string): boolean => {
    if (matches(relative(folder, file)) && root.shows(file)) found.push(file)
    return found.length < MAX_FOUND
  }
  await ripgrep({ args: ['--files'], root: start, separator: '\0', onRecord }, context)
  return found
}
