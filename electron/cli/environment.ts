import type { Environment } from '#shared/session-options'
import { refusal } from './output'

/** What a session started from here hands to its tools. */
export function clientEnvironment(): Environment {
  return process.env as Environment
}

export function isAgentShell(): boolean {
  return process.env.TREELINE_AGENT_ID !== undefined
}

/** An agent that could run `treeline allow` would answer its own prompts. */
export function refuseInAgentShell(): void {
  if (isAgentShell()) {
    throw refusal(
      'conflict',
      "Inside an agent's shell, treeline only looks. Ask the user to run this command.",
    )
  }
}
