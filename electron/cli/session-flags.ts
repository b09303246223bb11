import { resolve } from 'node:path'
import { InvalidArgumentError, Option, type Command } from 'commander'
import { messageOf } from '#shared/errors'
import { EFFORTS, MODEL_ALIASES, type Effort } from '#shared/models'
import { PERMISSION_MODES, type PermissionMode } from '#shared/permissions'
import { splitRules } from '#shared/rules'
import type { SessionOptions } from '#shared/session-options'

/** The options that set a session up, as commander hands them over. */
export interface SessionFlags {
  cwd?: string
  model?: string
  effort?: Effort
  agent?: string
  agents?: Record<string, unknown>
  permissionMode?: PermissionMode | 'manual'
  allowedTools?: string[]
  disallowedTools?: string[]
  addDir?: string[]
  pluginDir?: string[]
  mcpConfig?: string[]
  worktree?: true | string
  maxBudgetUsd?: number
}

/** The options that decide which agent definitions are in force. */
export function addDefinitionFlags(command: Command): Command {
  return command
    .option('--cwd <dir>', 'the folder to work in (default: this one)', absolute)
    .option('--agents <json>', 'more agent definitions, by name', parseJsonObject)
    .option('--plugin-dir <dir>', 'load a plugin from a folder (repeatable)', repeatable(absolute))
}

/** A list is given by repeating its option: one that took many values would swallow the prompt. */
export function addSessionFlags(command: Command): Command {
  const rules = repeatable(splitRules)
  return addDefinitionFlags(command)
    .option('--name <title>', "the session's title (default: from the prompt)")
    .option('--model <model>', `${MODEL_ALIASES.join(', ')} or a full id`)
    .addOption(new Option('--effort <level>', 'how hard the model thinks').choices(EFFORTS))
    .option('--agent <name>', 'run the lead as this definition')
    .addOption(
      new Option('--permission-mode <mode>', 'what needs asking').choices([...PERMISSION_MODES, 'manual']),
    )
    .option('--allowed-tools, --allowedTools <rules>', 'allow these without asking (repeatable)', rules)
    .option('--disallowed-tools, --disallowedTools <rules>', 'deny these (repeatable)', rules)
    .option('--add-dir <dir>', 'another folder to work in (repeatable)', repeatable(absolute))
    .option('--mcp-config <file-or-json>', 'more MCP servers (repeatable)', repeatable(fileOrJson))
    .option('-w, --worktree [name]', 'work in a new git worktree')
    .option('--max-budget-usd <dollars>', 'pause the session at this cost', parseDollars)
}

export function sessionOptionsOf(flags: SessionFlags): SessionOptions {
  return {
    cwd: flags.cwd ?? process.cwd(),
    model: flags.model,
    effort: flags.effort,
    agent: flags.agent,
    agents: flags.agents,
    permissionMode: flags.permissionMode === 'manual' ? 'default' : flags.permissionMode,
    allowedTools: flags.allowedTools,
    disallowedTools: flags.disallowedTools,
    addDirs: flags.addDir,
    pluginDirs: flags.pluginDir,
    mcpConfigs: flags.mcpConfig,
    worktree: flags.worktree,
    maxBudgetUsd: flags.maxBudgetUsd,
  }
}

export function parseJsonObject(text: string): Record<string, unknown> {
  let value: unknown
  try {
    value = JSON.parse(text)
  } catch (error) {
    throw new InvalidArgumentError(`It is not JSON: ${messageOf(error)}.`)
  }
  if (typeof value !== 'object' || value === null || Array.isArray(value)) {
    throw new InvalidArgumentError('It must be a JSON object.')
  }
  return value as Record<string, unknown>
}

/** An unset shell variable gives an empty path, which must not come to mean this folder. */
export function absolute(path: string): string {
  if (path.trim() === '') throw new InvalidArgumentError('The path is empty.')
  return resolve(path)
}

function repeatable(
  parse: (text: string) => string | string[],
): (text: string, earlier?: string[]) => string[] {
  return (text, earlier = []) => earlier.concat(parse(text))
}

function fileOrJson(text: string): string {
  return text.trimStart().startsWith('{') ? text : absolute(text)
}

function parseDollars(text: string): number {
  const dollars = Number(text)
  if (!Number.isFinite(dollars) || dollars <= 0) {
    throw new InvalidArgumentError('It must be a number above zero, such as 5 or 0.50.')
  }
  return dollars
}
