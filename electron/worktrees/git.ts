import { execFile } from 'node:child_process'
import { promisify } from 'node:util'
import type { Environment } from '#shared/session-options'

const run = promisify(execFile)

/** Runs git and gives its output. It rejects with git's own words. */
export type Git = (...args: string[]) => Promise<string>

export function gitIn(cwd: string, env: Environment, overrides: Environment = {}): Git {
  // A session started from a git hook inherits variables that would aim git at that hook's repository.
  const clean = Object.fromEntries(
    Object.entries(env).filter(([name]) => !/^GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR)$/.test(name)),
  )
  return async (...args) => {
    try {
      // A repository's own config could otherwise have a mere `git status` start a program.
      const { stdout } = await run('git', ['-c', 'core.fsmonitor=false', '--no-optional-locks', ...args], {
        cwd,
        env: { ...clean, ...overrides },
        maxBuffer: 64 * 1024 * 1024,
        windowsHide: true,
      })
      return stdout.replace(/\n$/, '')
    } catch (error) {
      const { stderr, message } = error as Error & { stderr?: string }
      throw new Error(stderr?.trim() ? stderr.trim() : message, { cause: error })
    }
  }
}

/** The output of a git command that may simply have no answer. */
export function orNothing(output: Promise<string>): Promise<string | undefined> {
  return output.catch(() => undefined)
}
