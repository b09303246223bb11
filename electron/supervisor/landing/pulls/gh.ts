import type { z } from 'zod'
import { conflict, unlessThrown } from '#shared/errors'
import type { Environment } from '#shared/session-options'

const TIMEOUT_SECONDS = 60
const NEEDS_LOGIN = 4

/** Whatever the user's shell sets, gh asks nothing, prints plainly and looks at the folder's own repository. */
const UNATTENDED = {
  GH_PROMPT_DISABLED: '1',
  GH_NO_UPDATE_NOTIFIER: '1',
  GIT_TERMINAL_PROMPT: '0',
  NO_COLOR: '1',
  CLICOLOR_FORCE: undefined,
  GH_FORCE_TTY: undefined,
  GH_DEBUG: undefined,
  DEBUG: undefined,
  GIT_DIR: undefined,
  GIT_WORK_TREE: undefined,
}

/** The user's GitHub command line, in one repository. Give each value as `--flag=value`, so that it stays one. */
export class Gh {
  readonly #cwd: string
  readonly #signal: AbortSignal
  readonly env: Environment

  constructor(cwd: string, env: Environment, signal: AbortSignal) {
    this.#cwd = cwd
    this.#signal = signal
    this.env = env
  }

  async text(args: string[], input = ''): Promise<string> {
    const { execa } = await import('execa')
    const result = await execa('gh', args, {
      cwd: this.#cwd,
      env: { ...this.env, ...UNATTENDED },
      extendEnv: false,
      input,
      timeout: TIMEOUT_SECONDS * 1000,
      cancelSignal: this.#signal,
      reject: false,
    })
    if (!result.failed) return result.stdout
    if (result.code === 'ENOENT') throw conflict('gh.missing')
    if (result.timedOut) throw conflict('gh.timedOut', { seconds: TIMEOUT_SECONDS })
    if (result.exitCode === NEEDS_LOGIN) throw conflict('gh.noLogin')
    // Its warnings are about the main checkout's files, which have no part in this.
    const output = result.stderr.replace(/^Warning: .*\n/gm, '').trim()
    throw conflict('gh.failed', { output: output || (result.shortMessage ?? '') })
  }

  async json<Schema extends z.ZodType>(schema: Schema, args: string[]): Promise<z.output<Schema>> {
    const output = await this.text(args)
    const parsed = schema.safeParse(unlessThrown((): unknown => JSON.parse(output)))
    if (!parsed.success) throw conflict('gh.unreadable')
    return parsed.data
  }
}
