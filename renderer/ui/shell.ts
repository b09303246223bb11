import { TreelineError } from '#shared/errors'
import type { ShellBridge } from '#shared/shell-bridge'

/** Undefined in a browser tab. */
export const shell = (window as { treelineShell?: ShellBridge }).treelineShell

/** Electron would turn a thrown error into English with its own preamble, so the shell gives its failure as a code. */
export async function showOwnSessions(request: 'startSupervisor' | 'leaveDemo'): Promise<void> {
  const failure = await shell?.[request]()
  if (failure) throw new TreelineError('internal', failure)
}
