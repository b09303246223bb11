import { addAbortListener } from 'node:events'
import type { Readable } from 'node:stream'
import { BoundedOutput } from './bounded-output'
import { spawnGroup, type GroupOptions } from './process-group'

/** The longest delay that a timer takes. One that is set for longer fires at once. */
export const MAX_TIMER_MS = 2 ** 31 - 1

export interface RunOptions extends Omit<GroupOptions, 'openStdin'> {
  /** Text for its standard input. */
  stdin?: string
  /** Hears its standard output as that comes. */
  onOutput?: (text: string) => void
  timeoutMs: number
  signal: AbortSignal
}

export interface RunResult {
  /** How it came to end. */
  outcome: 'exited' | 'timed-out' | 'aborted'
  /** 128 + the signal, if it was killed. */
  exitCode: number
  /** Bounded, and free of terminal escapes. */
  stdout: string
  stderr: string
}

/** Runs a program to its end, leaving no process behind. It throws only if the program does not start. */
export async function runProcess(
  program: string,
  args: readonly string[],
  { stdin, onOutput, timeoutMs, signal, ...options }: RunOptions,
): Promise<RunResult> {
  signal.throwIfAborted()
  const group = await spawnGroup(program, args, { ...options, openStdin: stdin !== undefined })
  const stdout = collect(group.stdout, onOutput)
  const stderr = collect(group.stderr)
  group.stdin?.end(stdin)

  let outcome: RunResult['outcome'] = 'exited'
  const cutShort = (reason: RunResult['outcome']): void => {
    if (outcome === 'exited') outcome = reason
    void group.end()
  }
  const timer = setTimeout(cutShort, Math.min(timeoutMs, MAX_TIMER_MS), 'timed-out')
  const listener = addAbortListener(signal, () => cutShort('aborted'))
  const exitCode = await group.finished
  clearTimeout(timer)
  listener[Symbol.dispose]()
  return { outcome, exitCode, stdout: stdout(), stderr: stderr() }
}

function collect(stream: Readable, onOutput?: RunOptions['onOutput']): () => string {
  let text = ''
  const output = new BoundedOutput((piece) => {
    text += piece
    onOutput?.(piece)
  })
  output.read(stream)
  return () => {
    output.end()
    return text
  }
}
