import type { Definition, Hook, McpServer, Problem, Scope } from '#shared/definitions'
import type { Effort } from '#shared/models'
import type { PermissionMode, Rule } from '#shared/permissions'
import type { Grant } from '#shared/trust'
import type { Project } from '../git/project'
import type { SandboxSettings } from './sandbox-settings'

/** A CLAUDE.md, AGENTS.md or rules file, with its imports in place and its comments dropped. */
export interface Instruction {
  path: string
  text: string
}

/** A rules file that loads once a matching file is used. */
export interface PathRule extends Instruction {
  /** Globs, relative to `root`. */
  patterns: string[]
  root: string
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

/** A shell command of the settings, such as the one that makes a new worktree ready for work. */
export interface TimedCommand {
  command: string
  timeoutSeconds: number
}

/** Everything that a user's files and a session's options say about working in one folder. */
export interface Profile extends Project {
  home: string
  /** The folder that holds the project's `.claude`, and is CLAUDE_PROJECT_DIR to hooks. */
  projectRoot: string
  /** `~/.claude`, or CLAUDE_CONFIG_DIR. */
  configFolder: string
  managedFolder: string
  trusted: boolean
  /** What is ignored until the folder is trusted. */
  withheld: Grant[]
  /** The ones in force, built-ins included. */
  definitions: Definition[]
  shadowed: Definition[]
  skills: Skill[]
  /** The ones that load at the start, in order. */
  instructions: Instruction[]
  pathRules: PathRule[]
  /** Whether AGENTS.md stands in for CLAUDE.md, which the project lacks. */
  readsAgentsMd: boolean
  rules: Rule[]
  /** Where settings are read from, whether or not there is a file. */
  settingsFiles: string[]
  /** Settings files that could not be read, and so may hold deny rules that are not in `rules`. */
  unreadableSettings: string[]
  extraFolders: string[]
  sandbox: SandboxSettings
  hooks: Hook[]
  mcpServers: McpServer[]
  env: Record<string, string>
  /** Settings forbid the bypassPermissions mode. */
  bypassDisabled: boolean
  /** This and the next four come from settings alone: a session's own options go before them. */
  defaultMode?: PermissionMode
  model?: string
  fallbackModels?: string[]
  effort?: Effort
  /** The definition that the lead runs as. */
  agent?: string
  worktreeBase: 'default-branch' | 'head'
  worktreeSetup?: TimedCommand
  problems: Problem[]
}
