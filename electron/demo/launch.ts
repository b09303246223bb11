import { fork } from 'node:child_process'
import { join } from 'node:path'
import { TreelineError } from '#shared/errors'
import { coded, type Coded, type Value } from '#shared/language/coded'

/** What the demo's process tells the one that started it. */
export type DemoReport = { url: string; dataFolder: string } | { failure: Coded }

export interface Demo {
  /** Opens the UI, token included. */
  url: string
  dataFolder: string
  /** Settles when the demo has ended, for any reason, and removed its files. */
  ended: Promise<void>
  stop(): Promise<void>
}

/** Starts the demo in a process of its own, which also ends when this one does. */
export function launchDemo(
  env: NodeJS.ProcessEnv,
  script = join(import.meta.dirname, 'demo.js'),
): Promise<Demo> {
  const child = fork(script, { env, execArgv: [], stdio: ['ignore', 'ignore', 'ignore', 'ipc'] })
  const ended = new Promise<void>((resolve) => {
    child.once('exit', () => resolve())
  })
  const stop = (): Promise<void> => {
    // Windows has no signal that a process can catch, but every platform notices a closed channel.
    if (child.connected) child.disconnect()
    return ended
  }

  return new Promise((resolve, reject) => {
    const fail = (cause: Value): void =>
      reject(new TreelineError('internal', coded('start.noDemo', { cause })))
    child.once('message', (report: DemoReport) => {
      if ('failure' in report) fail(report.failure)
      else resolve({ ...report, ended, stop })
    })
    child.once('error', ({ message }) => fail(message))
    child.once('disconnect', () => fail(coded('start.demoEnded')))
  })
}
