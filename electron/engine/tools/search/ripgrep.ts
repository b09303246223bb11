import { addAbortListener } from 'node:events'
import { rgPath } from '@vscode/ripgrep'
import { spawnGroup } from '../processes/process-group'
import { head } from '../text-limits'
import type { ToolContext } from '../tool'

const TIMEOUT_SECONDS = 60
const MAX_ERROR_CHARS = 2000

/** `--no-messages` keeps the names of unreadable files out of errors, since some may be hidden. */
const COMMON = ['--no-config', '--no-messages', '--hidden', '--glob=!.git', '--null']

export interface Search {
  args: string[]
  /** Absolute, so that ripgrep prints absolute paths. */
  root: string
  /** What ends a record of the output. */
  separator: '\0' | '\n'
  /** Returns false once it has enough. */
  onRecord: (record: string) => boolean
}

export async function ripgrep(
  { args, root, separator, onRecord }: Search,
  context: ToolContext,
): Promise<void> {
  const timeout = AbortSignal.timeout(TIMEOUT_SECONDS * 1000)
  const group = await spawnGroup(rgPath, [...COMMON, ...args, '--', root], context)
  const listener = addAbortListener(AbortSignal.any([context.signal, timeout]), () => void group.end())

  let errors = ''
  let partial = ''
  let wantsMore = true
  group.stderr
    .setEncoding('utf8')
    .on('data', (chunk: string) => (errors = head(errors + chunk, MAX_ERROR_CHARS)))
  group.stdout.setEncoding('utf8').on('data', (chunk: string) => {
    if (!wantsMore) return
    const records = (partial + chunk).split(separator)
    partial = records.pop() ?? ''
    wantsMore = records.every(onRecord)
    if (!wantsMore) void group.end()
  })
  const exitCode = await group.finished
  listener[Symbol.dispose]()

  context.signal.throwIfAborted()
  if (timeout.aborted)
    throw new Error(`The search passed its limit of ${TIMEOUT_SECONDS} s. Narrow the path.`)
  if (exitCode === 2 && errors !== '') throw new Error(errors.replace(/^rg: /, '').trim())
}
