import type { ToolCall } from '#shared/transcript'
import { haltReason, type Agent } from '../agent'
import type { HookAnswer } from '../hooks/answer'
import { fireHooks } from '../hooks/fire'

/** What hooks have made of a call before the user is asked. */
export interface Screening extends Pick<HookAnswer, 'permission' | 'context'> {
  /** With the input that they gave it. */
  call: ToolCall
  /** Why it must not run, naming the file of the hook that says so. */
  refusal?: string
}

export async function screen(
  agent: Agent,
  event: 'PreToolUse' | 'PermissionRequest',
  call: ToolCall,
): Promise<Screening> {
  const {
    blocked = haltReason(agent),
    blockedBy,
    permission,
    context,
    updatedInput,
  } = await fireHooks(agent, event, { call })
  const who = blockedBy ? `A ${event} hook in ${blockedBy}` : 'A hook'
  return {
    call: updatedInput ? { ...call, input: updatedInput } : call,
    refusal: blocked === undefined ? undefined : `${who} blocked it: ${blocked}`,
    permission,
    context,
  }
}

/** Nothing waits for these hooks, which may play a sound or ring a phone. */
export function notify(
  agent: Agent,
  type: 'permission_prompt' | 'elicitation_dialog',
  message: string,
): void {
  void fireHooks(agent, 'Notification', {
    match: type,
    payload: { notification_type: type, message },
    detached: true,
  })
}
