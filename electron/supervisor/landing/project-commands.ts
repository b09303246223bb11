import { join, relative } from 'node:path'
import { conflict } from '#shared/errors'
import type { MergeDefaults } from '#shared/merging'
import type { Environment, SessionOptions } from '#shared/session-options'
import { shellWord } from '#shared/text'
import { createContext, type ContextRequest } from '../../config/context'
import type { TimedCommand } from '../../config/profile'
import { loadSettings } from '../../config/settings'
import { COMMAND_SECONDS } from '../../config/settings-file'
import { exists, type Worktree } from '../../git/worktree'
import { readText } from '../../platform/text-file'

export interface ProjectCommands extends Pick<MergeDefaults, 'untrustedCheck'> {
  setup: TimedCommand | undefined
  check: TimedCommand | undefined
  env: Environment
  /** The session's commands are, and so these must be too. */
  isSandboxed: boolean
  /** A settings file that does not parse, and seems to name a check. */
  unreadable: string | undefined
}

/** Reads the main checkout's settings and the session's own, since the agent can edit those in its worktree. */
export async function projectCommands(
  { path, mainCheckout }: Worktree,
  agentFolder: string,
  request: ContextRequest,
  { settings, settingsFile, sandbox: choice }: SessionOptions,
): Promise<ProjectCommands> {
  const folder = join(mainCheckout, relative(path, agentFolder))
  const cwd = (await exists(folder)) ? folder : mainCheckout
  const context = await createContext(cwd, request)
  const { worktreeSetup, mergeCheck, env, sandbox, unreadableSettings } = await loadSettings(
    { cwd, settings, settingsFile, sandbox: choice },
    context,
  )
  const withheld = context.awaitingTrust.find(({ kind }) => kind === 'check')
  const texts = await Promise.all(unreadableSettings.map((file) => readText(file, [])))
  return {
    setup: worktreeSetup,
    check: mergeCheck,
    env,
    isSandboxed: sandbox.enabled,
    untrustedCheck: withheld ? { command: withheld.text, folder: context.trustFolder } : null,
    unreadable: unreadableSettings.find((_, index) => /checkCommand/i.test(texts[index]?.text ?? '')),
  }
}

/** The check to run. A project's own that cannot run is a refusal, or work would land unchecked. */
export function chooseCheck(
  { check, untrustedCheck, unreadable }: ProjectCommands,
  chosen: string | null | undefined,
): TimedCommand | undefined {
  if (chosen === null) return undefined
  if (chosen) return { command: chosen, timeoutSeconds: check?.timeoutSeconds ?? COMMAND_SECONDS.check }
  if (unreadable) throw conflict('check.unreadable', { path: unreadable })
  if (!untrustedCheck) return check
  throw conflict('check.untrusted', { ...untrustedCheck, folder: shellWord(untrustedCheck.folder) })
}
