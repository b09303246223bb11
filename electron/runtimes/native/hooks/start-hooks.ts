import { mkdir, rm, stat } from 'node:fs/promises'
import { join } from 'node:path'
import { coded } from '#shared/language/coded'
import { notice, type NoticeEntry } from '#shared/transcript'
import { summarise } from '../../../config/grants'
import type { Profile } from '../../../config/profile'
import { exists } from '../../../git/worktree'
import type { AgentRun } from '../agent-run'
import type { LiveSession } from '../live-session'
import { exportsInside, type Hooks } from './hooks'

const EXPORTS_TIMEOUT_SECONDS = 30
/** Sources the file and prints the environment. It prints JSON, because a value may hold any character. */
const PRINT_EXPORTS = '. "$1" >&2; ELECTRON_RUN_AS_NODE=1 exec "$2" -p "JSON.stringify(process.env)"'

/** Runs the start hooks of a new subagent, or of a session each time it opens, and gives their context. */
export async function runStartHooks(
  deps: Pick<AgentRun, 'session' | 'conversation' | 'host' | 'hooks'>,
): Promise<string[]> {
  const { session, conversation, host, hooks } = deps
  const { depth, kind } = hooks.agent
  const isNew = !conversation.hasBegun
  if (depth > 0) return isNew ? (await hooks.fire('SubagentStart', { match: hooks.agentType })).context : []
  // After a rewind to the first message, the conversation no longer has what the hooks told it.
  const isStartup = kind === 'lead' && isNew
  if (session.hookState.onClose && !isStartup) return []
  const notices = isStartup ? configurationNotices(session.profile) : []
  if (notices.length > 0) await host.append(notices)
  session.hookState.onClose = () =>
    hooks.beyondRun().fire('SessionEnd', { match: 'other', payload: { reason: 'other' } })
  return fireSessionStart(hooks, session, isNew ? 'startup' : 'resume')
}

/** SessionStart hooks can write `export` lines to CLAUDE_ENV_FILE, which then hold for the session's tools. */
export async function fireSessionStart(
  hooks: Hooks,
  session: LiveSession,
  source: 'startup' | 'resume' | 'compact',
): Promise<string[]> {
  if (hooks.matching('SessionStart', source).length === 0) return []
  const file = join(session.context.filesFolder, `exports-${hooks.agent.id}.sh`)
  const inside = exportsInside(session.tempFolder, file)
  await mkdir(session.context.filesFolder, { recursive: true })
  try {
    const options = { match: source, payload: { source }, env: { CLAUDE_ENV_FILE: file } }
    const { context } = await hooks.fire('SessionStart', options)
    if ((await stat(file).catch(() => undefined))?.size)
      session.hookState.exported = { ...session.hookState.exported, ...(await exportsOf(hooks, file)) }
    if (await exists(inside)) {
      // It may be a link by now, so it is read from within.
      const { stdout } = await hooks.runCommand(
        { command: 'cat', args: [inside], place: 'inside' },
        '',
        EXPORTS_TIMEOUT_SECONDS,
      )
      ;(await session.sandbox()).addExports(stdout)
    }
    return context
  } finally {
    // The file may hold secrets.
    await Promise.all([file, inside].map((each) => rm(each, { recursive: true, force: true })))
  }
}

async function exportsOf(hooks: Hooks, file: string): Promise<Record<string, string>> {
  const command = {
    command: 'bash',
    args: ['-c', PRINT_EXPORTS, 'bash', file, process.execPath],
    place: 'outside' as const,
  }
  const { exitCode, stdout } = await hooks.runCommand(command, '', EXPORTS_TIMEOUT_SECONDS)
  const variables = Object.entries(exitCode === 0 ? (JSON.parse(stdout) as Record<string, string>) : {})
  return Object.fromEntries(
    variables.filter(([name]) => !/^(_|PWD|OLDPWD|SHLVL|ELECTRON_RUN_AS_NODE)$/.test(name)),
  )
}

/** Notices that the session starts without some of its folder's configuration. */
function configurationNotices({ withheld, trustFolder, problems }: Profile): NoticeEntry[] {
  const errors = problems.filter(({ severity }) => severity === 'error')
  const files = new Set(errors.map(({ path }) => path))
  return [
    withheld.length > 0 && coded('notice.untrusted', { folder: trustFolder, withheld: summarise(withheld) }),
    files.size > 0 && coded('notice.faultyFiles', { count: files.size }),
  ].flatMap((text) => (text ? [notice('warning', text)] : []))
}
