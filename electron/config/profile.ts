import type { Definition, Hook, McpServer, Problem, Scope } from '#shared/definitions'
import type { Effort } from '#shared/models'
import type { PermissionMode, Rule } from '#shared/permissions'

/** A CLAUDE.md, AGENTS.md or rules file, with its imports in place and its comments dropped. */
export interface Instruction {
  path: string
  text: string
}

/** A skill, or a command from a `commands` folder. */
export interface Skill {
  name: string
  description: string
  scope: Scope
  path: string
  body: string
  argumentHint?: string
  argumentNames: string[]
  modelInvocable: boolean
  userInvocable: boolean
  /** Rules allowed for the rest of the turn that uses it. Empty until its folder is trusted. */
  allowedTools: string[]
  disallowedTools: string[]
  model?: string
  effort?: Effort
  /** Runs in a subagent of its own. */
  fork: boolean
  agent?: string
  background?: boolean
  hooks: Hook[]
  /** Whether its inline shell commands may run. */
  trusted: boolean
  pluginRoot?: string
}

/** Everything that a user's files and a session's options say about working in one folder. */
export interface Profile {
  /** The folder that holds the project's `.claude`, and is CLAUDE_PROJECT_DIR to hooks. */
  projectRoot: string
  /** `~/.claude`, or CLAUDE_CONFIG_DIR. */
  configFolder: string
  trustFolder: string
  trusted: boolean
  awaitingTrust: string[]
  /** The ones in force, built-ins included. */
  definitions: Definition[]
  shadowed: Definition[]
  skills: Skill[]
  /** The ones that load at the start, in order. */
  instructions: Instruction[]
  rules: Rule[]
  /** Settings files that could not be read, and so may hold deny rules that are not in `rules`. */
  unreadableSettings: string[]
  extraFolders: string[]
  hooks: Hook[]
  mcpServers: McpServer[]
  env: Record<string, string>
  defaultMode?: PermissionMode
  model?: string
  effort?: Effort
  /** The definition that the lead runs as. */
  agent?: string
  worktreeBase: 'default-branch' | 'head'
  problems: Problem[]
}
