import { spawn } from 'node:child_process'
import { addAbortListener } from 'node:events'
import { extname, join } from 'node:path'
import type { Order, Report } from './throwaway-main'

/** Tests run the programs unbuilt, so those import only packages. */
const EXTENSION = extname(import.meta.filename)

/** The program crashed, or ran out of time or memory. */
export class CutShort extends Error {}

export interface ThrowawayOptions {
  timeoutMs: number
  signal?: AbortSignal
  /** For Node. */
  flags?: string[]
}

/**
 * Does one job in a process of its own, for a library that may block, crash or keep its memory. The program,
 * named without its extension, is a thread: it takes `workerData`, and posts one message or throws.
 */
export async function runThrowaway<Result>(
  program: string,
  job: unknown,
  { timeoutMs, signal, flags = [] }: ThrowawayOptions,
): Promise<Result> {
  signal?.throwIfAborted()
  const child = spawn(process.execPath, [...flags, join(import.meta.dirname, `throwaway-main${EXTENSION}`)], {
    stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
    serialization: 'advanced',
    windowsHide: true,
  })
  const end = (): void => void child.kill('SIGKILL')
  const timer = setTimeout(end, timeoutMs)
  const listener = signal && addAbortListener(signal, end)
  // Not an argument, since any user can read those and the job may hold a key.
  if (child.connected) child.send({ program: program + EXTENSION, job } satisfies Order, () => undefined)

  let report: Report | undefined
  child.once('message', (message: Report) => {
    report = message
    end()
  })
  try {
    await new Promise((resolve, reject) => child.once('close', resolve).once('error', reject))
  } finally {
    clearTimeout(timer)
    listener?.[Symbol.dispose]()
  }
  signal?.throwIfAborted()
  if (!report) throw new CutShort()
  if ('failure' in report) throw new Error(report.failure)
  return report.result as Result
}
