import { addAbortListener } from 'node:events'
import { realpath, stat } from 'node:fs/promises'
import { rgPath } from '@vscode/ripgrep'
import { head } from '#shared/text'
import { isAbsent } from '../../../../platform/text-file'
import { spawnGroup } from '../../../../platform/processes/process-group'
import type { ToolContext } from '../tool'

/** Where a search starts. */
export interface SearchRoot {
  path: string
  isFolder: boolean
  /** Whether the agent may see this file under the root, by the name given or by its real one. */
  shows: (file: string) => boolean
}

/** Undefined if nothing is at the path. */
export async function searchRoot(path: string, context: ToolContext): Promise<SearchRoot | undefined> {
  const stats = await stat(path).catch((error: unknown) => {
    if (!isAbsent(error)) throw error
  })
  if (!stats) return undefined
  if (!stats.isDirectory() && !stats.isFile())
    throw new Error(`${path} is neither a folder nor a regular file.`)
  const real = await realpath(path)
  return {
    path,
    isFolder: stats.isDirectory(),
    shows: (file) =>
      !context.isHidden(file) && (real === path || !context.isHidden(real + file.slice(path.length))),
  }
}

const TIMEOUT_SECONDS = 60
const NEAR_MISS_SECONDS = 2
const MAX_NEAR_MISSES = 10
const MAX_ERROR_CHARS = 2000

/** `--no-messages` keeps the names of unreadable files out of errors, since some may be hidden. */
const COMMON_ARGS = ['--no-config', '--no-messages', '--hidden', '--glob=!.git', '--null']

interface Search {
  args: string[]
  /** Absolute, so that ripgrep prints absolute paths. */
  root: string
  /** What ends a record of the output. */
  separator: '\0' | '\n'
  /** Returns false once it has enough. */
  onRecord: (record: string) => boolean
}

/** Runs a search, and gives a note for the model if some files could not be searched. */
export async function ripgrep(
  { args, root, separator, onRecord }: Search,
  context: ToolContext,
): Promise<string[]> {
  const timeout = AbortSignal.timeout(TIMEOUT_SECONDS * 1000)
  context.signal.throwIfAborted()
  const group = await spawnGroup(rgPath, [...COMMON_ARGS, ...args, '--', root], context)
  const listener = addAbortListener(AbortSignal.any([context.signal, timeout]), () => void group.end())

  let errors = ''
  let partial = ''
  const state = { hasEnough: false }
  group.stderr
    .setEncoding('utf8')
    .on('data', (chunk: string) => (errors = head(errors + chunk, MAX_ERROR_CHARS)))
  group.stdout.setEncoding('utf8').on('data', (chunk: string) => {
    if (state.hasEnough) return
    const records = (partial + chunk).split(separator)
    partial = records.pop() ?? ''
    state.hasEnough = !records.every(onRecord)
    if (state.hasEnough) void group.end()
  })
  const exitCode = await group.finished
  listener[Symbol.dispose]()

  context.signal.throwIfAborted()
  if (timeout.aborted)
    throw new Error(`The search passed its limit of ${TIMEOUT_SECONDS} s. Narrow the path.`)
  if (exitCode === 2 && errors !== '') throw new Error(errors.replace(/^rg: /, '').trim())
  if (exitCode > 2 && !state.hasEnough) throw new Error(`The search broke off with exit code ${exitCode}.`)
  return exitCode === 2 ? ['[Some files or folders could not be read, and were not searched.]'] : []
}

export interface NearMissSearch extends Pick<Search, 'args' | 'root'> {
  /** Why a file is a near miss, or undefined if it is not one. */
  describe: (file: string) => string | undefined
  /** A slower check of each near miss before it is shown. */
  mayShow?: (file: string) => Promise<boolean>
}

/** After a search with no results, a short one that includes what git ignores, so that the model learns why. */
export async function nearMisses(
  { args, root, describe, mayShow }: NearMissSearch,
  context: ToolContext,
): Promise<string[]> {
  const fileByLine = new Map<string, string>()
  const onRecord = (file: string): boolean => {
    const line = describe(file)
    if (line !== undefined) fileByLine.set(line, file)
    return fileByLine.size < MAX_NEAR_MISSES
  }
  const signal = AbortSignal.any([context.signal, AbortSignal.timeout(NEAR_MISS_SECONDS * 1000)])
  const search = { args: [...args, '--no-ignore'], root, separator: '\0', onRecord } satisfies Search
  const isComplete = await ripgrep(search, { ...context, signal }).then(
    () => fileByLine.size < MAX_NEAR_MISSES,
    () => false,
  )
  context.signal.throwIfAborted()

  const lines: string[] = []
  for (const [line, file] of fileByLine) if ((await mayShow?.(file)) ?? true) lines.push(line)
  if (lines.length === 0) return isComplete ? [] : ['[What git ignores was not searched in full.]']
  return [['These come close:', ...lines.sort(), ...(isComplete ? [] : ['and perhaps more'])].join('\n')]
}
