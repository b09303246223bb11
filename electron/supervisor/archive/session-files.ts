import { readdirSync, readFileSync, statSync } from 'node:fs'
import { homedir } from 'node:os'
import { dirname, join } from 'node:path'
import { z } from 'zod'
import { decodeText } from '#shared/decode-text'
import { unlessThrown } from '#shared/errors'
import type { Environment } from '#shared/session-options'
import { lenient } from '#shared/validation'
import { isAlive, liveProcesses, pidNamespace, startTicksOf } from '../../platform/processes/process-table'
import { typedPath } from '../agents/folders'

/** The files beside these hold keys, and are never opened. */
const NAME = /^([1-9]\d*)\.json$/
const MAX_BYTES = 64 * 1024
/** `ps` gives a process's start to the second. */
const CLOCK_SLACK_MS = 2000

/** The `waitingFor` of any dialog but a permission prompt or a question, such as the menu of `/model`. */
export const OPEN_DIALOG = 'dialog open'

const fileSchema = z.object({
  sessionId: z.string().regex(/^[\w-]+$/),
  cwd: lenient(z.string()),
  startedAt: lenient(z.number()),
  procStart: lenient(z.union([z.string(), z.number().transform(String)])),
  pidDomain: lenient(z.string()),
  entrypoint: lenient(z.string()),
  /** `shell` is idle with a command in the background. Older versions give none. */
  status: lenient(z.enum(['busy', 'waiting', 'idle', 'shell'])),
  statusUpdatedAt: lenient(z.number()),
  waitingFor: lenient(z.string()),
})

/** What a Claude Code process says of itself. One that was killed leaves its file behind. */
export interface SessionFile extends z.infer<typeof fileSchema> {
  pid: number
  /** Undefined where that cannot be told from here. */
  isRunning: boolean | undefined
}

/** The folder of Claude Code's transcripts. */
export function claudeFolderIn({
  CLAUDE_CONFIG_DIR: configured,
  HOME: home = homedir(),
}: Environment): string {
  return join(configured?.trim() ? typedPath(configured) : join(home, '.claude'), 'projects')
}

/** Reads the `sessions/<pid>.json` that each Claude Code process keeps up to date. */
export class SessionFiles {
  readonly folder: string
  #last = new Map<number, SessionFile>()

  constructor(projectsFolder: string) {
    this.folder = join(dirname(projectsFolder), 'sessions')
  }

  async read(): Promise<SessionFile[]> {
    const files = new Map<number, SessionFile>()
    for (const name of unlessThrown(() => readdirSync(this.folder)) ?? []) {
      const pid = Number(NAME.exec(name)?.[1])
      if (!pid) continue
      const last = this.#last.get(pid)
      // A file that is caught half written still says what it last said.
      const file = unlessThrown(() => parse(join(this.folder, name))) ?? last
      if (!file) continue
      const known = last?.startedAt === file.startedAt ? last?.isRunning : undefined
      const isRunning = isElsewhere(file) ? undefined : isAlive(pid) && (await isItsProcess(pid, file, known))
      files.set(pid, { ...file, pid, isRunning })
    }
    this.#last = files
    return [...files.values()]
  }
}

type Content = z.infer<typeof fileSchema>

function parse(path: string): Content | undefined {
  const stats = statSync(path)
  if (!stats.isFile() || stats.size > MAX_BYTES) return undefined
  return fileSchema.parse(JSON.parse(decodeText(readFileSync(path))))
}

/** A container may share the folder, and its process ids mean nothing here. */
function isElsewhere({ pidDomain }: Content): boolean {
  return pidDomain?.startsWith('linux:') === true && !pidDomain.endsWith(`:${pidNamespace()}`)
}

/** Process ids are reused. Where the answer takes a listing of all processes, the `known` one stands. */
async function isItsProcess(pid: number, file: Content, known: boolean | undefined): Promise<boolean> {
  const ticks = startTicksOf(pid)
  if (ticks && file.procStart) return ticks === file.procStart
  if (known !== undefined) return known
  const startedAt = (await liveProcesses())?.find((each) => each.pid === pid)?.startedAt ?? 0
  return startedAt <= (file.startedAt ?? Infinity) + CLOCK_SLACK_MS
}
