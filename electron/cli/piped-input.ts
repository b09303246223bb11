import { once } from 'node:events'
import { fstatSync, type Stats } from 'node:fs'
import { lstat, readdir, readlink } from 'node:fs/promises'
import { setTimeout as delay } from 'node:timers/promises'
import { MAX_TEXT_KILOBYTES, type Attachment } from '#shared/attachments'
import { decodeText } from '#shared/decode-text'
import { parseCommand } from '#shared/slash-commands'
import { liveProcesses } from '../platform/processes/process-table'
import { readAtMost } from '../platform/text-file'
import { EXIT } from './outcome'
import { refusal, warn } from './output'

/** A program that starts Treeline often leaves its input open, and never writes to it. */
const SILENCE_MS = 3000
const WRITABLE = 0o200
const TOO_LARGE = `Standard input is over the limit of ${MAX_TEXT_KILOBYTES} kB. Save it in a file, and name that in the prompt.`

/** A message with standard input attached, where an `@` is only text. A /command gets it as arguments instead. */
export async function withPipedInput(
  text: string,
  stdin: boolean | undefined,
): Promise<{ text: string; attachments: Attachment[] }> {
  const piped = await readPipedText(stdin)
  if (piped !== undefined && parseCommand(text)) return { text: `${text}\n\n${piped}`, attachments: [] }
  return { text, attachments: attachmentsOf(piped) }
}

export function attachmentsOf(piped: string | undefined): Attachment[] {
  return piped === undefined ? [] : [{ kind: 'text', name: 'stdin', text: piped }]
}

/** The text that is piped or redirected to the command, if there is any. `stdin` is as the flags set it. */
export async function readPipedText(stdin: boolean | undefined): Promise<string | undefined> {
  if (stdin === false) return undefined
  const stats = fstatSync(0)
  if (!stdin && !(stats.isFile() || stats.isFIFO() || stats.isSocket())) return undefined
  if (!stdin && !stats.isFile() && (await staysSilent()) && !(await isFedByCommand(stats))) {
    goOnWithout()
    return undefined
  }
  const reminder = setTimeout(
    warn,
    SILENCE_MS,
    'Waiting for standard input to end. --no-stdin leaves it unread.',
  )
  const bytes = await readAtMost(process.stdin, MAX_TEXT_KILOBYTES * 1000, () =>
    refusal('invalid', TOO_LARGE),
  ).finally(() => clearTimeout(reminder))
  const text = decodeText(bytes)
  if (text.includes('\0'))
    throw refusal('invalid', 'Standard input is not text. Name the file in the prompt.')
  return text.trim() === '' ? undefined : text
}

function staysSilent(): Promise<boolean> {
  const heard = once(process.stdin, 'readable').then(() => false)
  return Promise.race([heard, delay(SILENCE_MS, true, { ref: false })])
}

/** Whether the writer is an earlier command of a pipeline, which may well be slow, and not our caller. */
async function isFedByCommand(stats: Stats): Promise<boolean> {
  if (!stats.isFIFO() || process.platform === 'win32') return false
  if (process.platform !== 'linux') return true
  const parents = new Map((await liveProcesses())?.map(({ pid, parent }) => [pid, parent]))
  const callers = new Set([process.pid])
  for (const pid of callers) callers.add(parents.get(pid) ?? pid)
  const pipe = await readlink('/proc/self/fd/0')
  const writes = async (link: string): Promise<boolean> =>
    (await readlink(link)) === pipe && ((await lstat(link)).mode & WRITABLE) !== 0
  for (const pid of parents.keys()) {
    const descriptors = callers.has(pid) ? [] : await readdir(`/proc/${pid}/fd`).catch(() => [])
    const found = await Promise.all(
      descriptors.map((fd) => writes(`/proc/${pid}/fd/${fd}`).catch(() => false)),
    )
    if (found.includes(true)) return true
  }
  // The writer may have finished while it was looked for.
  return process.stdin.readableLength > 0
}

/** Input that comes after all must not pass for read. */
function goOnWithout(): void {
  warn(
    `Standard input was silent for ${SILENCE_MS / 1000} s, and is left unread. --stdin waits for it, and --no-stdin skips this wait.`,
  )
  process.stdin.unref()
  process.stdin.once('data', () => {
    warn('Standard input came too late, and the agent has not seen it. Run this again with --stdin.')
    process.once('exit', (code) => {
      if (code === 0) process.exitCode = EXIT.failed
    })
  })
}
