// What a call can change, which tells the supervisor what its checkpoints have to read.
import { tmpdir } from 'node:os'
import { basename, resolve } from 'node:path'
import type { ToolCall } from '#shared/transcript'
import { isWithin } from '../../../platform/paths'
import type { Reach } from '../../host'
import type { Opening } from '../../native-host'
import type { AgentRun } from '../agent-run'
import type { AllowedCall } from './authorize'

const READING_TOOLS = ['Read', 'Glob', 'Grep', 'WebFetch', 'WebSearch']
const CALL_EVENTS = [
  'PreToolUse',
  'PermissionRequest',
  'PermissionDenied',
  'PostToolUse',
  'PostToolUseFailure',
] as const

export function onlyReads({ hooks }: AgentRun, { name }: ToolCall): boolean {
  return (
    READING_TOOLS.includes(name) && CALL_EVENTS.every((event) => hooks.matching(event, name).length === 0)
  )
}

/** What the supervisor is told as the call starts. */
export function startOf(agent: AgentRun, allowed: AllowedCall): Opening['calls'][number] {
  const { id, name, input } = allowed.call
  return { id, input: name === 'Bash' ? input : undefined, reach: reachOf(agent, allowed) }
}

/**
 * An additional folder counts once a command names it or runs in it, since settings may open far more than a session
 * uses. The temporary folder never does, as every program writes there.
 */
function reachOf({ session, cwd: own }: AgentRun, { call, tool }: AllowedCall): Reach | undefined {
  if (tool.concurrent) return undefined
  const { file_path: file, command, cwd } = call.input
  if (['Edit', 'Write'].includes(call.name)) return { file: resolve(own, String(file)) }
  if (call.name !== 'Bash') return {}
  const isUsed = (folder: string): boolean =>
    String(command).includes(basename(folder)) ||
    (typeof cwd === 'string' && isWithin(resolve(own, cwd), folder))
  const isTemporary = (folder: string): boolean => ['/tmp', tmpdir()].some((each) => isWithin(each, folder))
  return { folders: session.profile.extraFolders.filter((folder) => isUsed(folder) && !isTemporary(folder)) }
}
