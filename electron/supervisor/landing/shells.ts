import { randomUUID } from 'node:crypto'
import { addAbortListener } from 'node:events'
import { MAX_CHECK_OUTPUT_CHARS } from '#shared/merging'
import type { Environment } from '#shared/session-options'
import { tail } from '#shared/text'
import type { TimedCommand } from '../../config/profile'
import type { Scratch } from '../../git/scratch'
import type { ProcessRecords } from '../../platform/processes/process-records'
import { runProcess, type RunResult } from '../../platform/processes/run-process'
import { bashArguments } from '../../platform/processes/shell'
import type { ContainedRequest, SessionContext } from '../../runtimes/runtime'
import type { WorkerPool } from '../workers/pool'

/** Runs hooks and checks, one at a time. */
export interface Shell {
  /** Resolves once its processes are gone. */
  run: (command: TimedCommand, checkout: Scratch, signal: AbortSignal) => Promise<RunResult>
  /** The end of what the command that runs has printed so far. */
  output: () => Promise<string>
}

export function plainShell(env: Environment, records: ProcessRecords): Shell {
  let output = ''
  return {
    output: () => Promise.resolve(output),
    run({ command, timeoutSeconds }, { path }, signal) {
      output = ''
      const onOutput = (text: string): string => (output = tail(output + text, MAX_CHECK_OUTPUT_CHARS))
      const options = { cwd: path, env, records, signal, onOutput, timeoutMs: timeoutSeconds * 1000 }
      return runProcess('bash', bashArguments(command), options)
    },
  }
}

/** For the work of a session in the sandbox, since hooks and checks run its code. Only workers have sandboxes. */
export function containedShell(
  pool: WorkerPool,
  context: SessionContext,
  request: Pick<ContainedRequest, 'agentId' | 'grants' | 'env'>,
): Shell {
  let output = (): Promise<string> => Promise.resolve('')
  return {
    output: () => output(),
    run: ({ command, timeoutSeconds }, checkout, signal) =>
      pool.borrow(async ({ api }) => {
        signal.throwIfAborted()
        const key = randomUUID()
        const result = api.runContained(key, context, {
          ...request,
          command,
          checkout,
          timeoutMs: timeoutSeconds * 1000,
        })
        // If the worker is lost, `result` says so.
        output = () => api.containedOutput(key).catch(() => '')
        const listener = addAbortListener(signal, () => void api.stopContained(key).catch(() => undefined))
        return result.finally(() => listener[Symbol.dispose]())
      }),
  }
}
