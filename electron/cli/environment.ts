import { TreelineError } from '#shared/errors'
import { verbatim } from '#shared/language/coded'
import type { Environment } from '#shared/session-options'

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
    throw new TreelineError(
      'conflict',
      verbatim("Inside an agent's shell, treeline only looks. Ask the user to run this command."),
    )
  }
}
