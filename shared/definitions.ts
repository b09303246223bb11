import { worded, type Coded } from './language/coded'
import type { Effort } from './models'
import type { PermissionMode } from './permissions'
import { foldName } from './text'

/** Highest priority first. `cli` is `--agents` JSON. */
export const SCOPES = ['managed', 'cli', 'project', 'user', 'plugin', 'built-in'] as const
export type Scope = (typeof SCOPES)[number]

export const HOOK_EVENTS = [
  'PreToolUse',
  'PostToolUse',
  'PostToolUseFailure',
  'PermissionRequest',
  'PermissionDenied',
  'UserPromptSubmit',
  'SessionStart',
  'SessionEnd',
  'Stop',
  'SubagentStart',
  'SubagentStop',
  'PreCompact',
  'Notification',
  'TeammateIdle',
  'TaskCreated',
  'TaskCompleted',
] as const
export type HookEvent = (typeof HOOK_EVENTS)[number]

/** One command hook, with the event and matcher that it was listed under. */
export interface Hook {
  event: HookEvent
  matcher?: string
  command: string
  /** When present, `command` is a program run without a shell. */
  args?: string[]
  timeoutSeconds?: number
  /** A permission rule that the tool call must match. */
  if?: string
  async?: boolean
  blockOnFailure?: boolean
  /** The file that declares it. */
  source: string
  /** Its CLAUDE_PROJECT_DIR, if it comes from a project's settings: a repository can hold several. */
  projectRoot?: string
  pluginRoot?: string
}

/** `${VAR}` references stay unexpanded, so that storing a definition stores no secret. */
export type McpServer = { name: string; source: string; pluginRoot?: string } & (
  | { transport: 'stdio'; command: string; args: string[]; env: Record<string, string>; cwd?: string }
  | { transport: 'http'; url: string; headers: Record<string, string> }
)

/** What a handoff and an agent used as a tool have in common. A callback is a command: JSON in, JSON out. */
export interface Link {
  agent: string
  toolName: string
  toolDescription?: string
  /** JSON Schema of the tool's input. */
  schema?: Record<string, unknown>
  /** A boolean or a callback. */
  enabled: boolean | string
}

export interface Handoff extends Link {
  onHandoff?: string
  /** `removeAllTools` or a callback. */
  inputFilter?: string
  nestHistory?: boolean
}

export interface AgentTool
  extends Link, Pick<Definition, 'maxTurns' | 'effort' | 'hooks' | 'outputExtractor'> {
  includeInputSchema?: boolean
  inputBuilder?: string
  /** A boolean or a callback. */
  needsApproval: boolean | string
  model?: string
  keepHistory?: boolean
}

/** What an agent is: its prompt, tools and limits. */
export interface Definition {
  name: string
  description: string
  scope: Scope
  /** Null for a built-in and for `--agents` JSON. */
  path: string | null
  prompt: string
  /** As written. Null inherits all. */
  tools: string[] | null
  disallowedTools: string[]
  /** As written. */
  model: string | null
  permissionMode?: PermissionMode
  maxTurns?: number
  skills?: string[]
  /** A name refers to one of the session's servers. */
  mcpServers?: (string | McpServer)[]
  hooks?: Hook[]
  memory?: 'user' | 'project' | 'local'
  background?: boolean
  effort?: Effort
  isolation?: 'worktree'
  color?: string
  initialPrompt?: string
  omitClaudeMd?: boolean
  handoffs?: Handoff[]
  agentTools?: AgentTool[]
  /** Set by the agent that uses it as a tool: the callback that makes its output, and where that is written. */
  outputExtractor?: { command: string; origin: string }
  /** Starts without a git status, gives its parent no id and cannot be resumed by another agent. */
  oneShot?: boolean
}

/** Something in a user's file that Treeline could not use, or that is probably a mistake. */
export interface Problem {
  path: string
  line?: number
  severity: 'error' | 'warning'
  /** `coded` in English. */
  message: string
  coded: Coded
}

export function problemAt(path: string, severity: Problem['severity'], coded: Coded, line?: number): Problem {
  return { path, ...(line !== undefined && { line }), severity, ...worded(coded) }
}

/** What a folder's configuration amounts to. */
export interface ConfigReport {
  agents: Definition[]
  /** Definitions hidden by another of the same name. */
  shadowed: Definition[]
  /** The ones that a user can invoke, as `/name`. */
  skills: { name: string; description: string; path: string; argumentHint?: string }[]
  problems: Problem[]
  /** The folder that trust applies to: the repository's main checkout, or the folder itself. */
  trustFolder: string
  trusted: boolean
  /** What is ignored until the folder is trusted, a phrase each, such as "2 hooks in .claude/settings.json". */
  awaitingTrust: string[]
  /** Whether a session here has the sandbox, unless it chooses otherwise. */
  sandbox: boolean
}

export function findSkill<Skill extends { name: string }>(
  name: string,
  skills: readonly Skill[],
): Skill | undefined {
  const wanted = foldName(name.replace(/^\//, ''))
  // A plugin's skill also answers to its short name, where no other does.
  return (
    skills.find((each) => foldName(each.name) === wanted) ??
    skills.find((each) => foldName(each.name).endsWith(`:${wanted}`))
  )
}
