import { Option } from 'commander'
import { DEFAULT_RUNTIME } from '#shared/capabilities'
import { EFFORTS, MODEL_ALIASES, type Effort } from '#shared/models'
import { PERMISSION_MODES, type PermissionMode } from '#shared/permissions'
import { isRuleList, splitRules } from '#shared/rules'
import { BUILT_IN_AGENTS } from '#shared/runtimes'
import type { SessionOptions } from '#shared/session-options'
import {
  absolute,
  countUpTo,
  fileOrJson,
  parseNames,
  parseDollars,
  parseJsonObject,
  repeatable,
} from './arguments'
import type { Command } from './command'
import { currentFolder } from './machine'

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
  base?: string
  sandbox?: boolean
  maxBudgetUsd?: number
  fallbackModel?: string[]
  maxTurns?: number
  appendSystemPrompt?: string
  settings?: string
  jsonSchema?: Record<string, unknown>
}

/** The options that decide which agent definitions are in force. */
export function addDefinitionFlags(command: Command): Command {
  return command
    .option('--cwd <dir>', 'the folder to work in (default: this one)', absolute)
    .option('--agents <json>', 'more agent definitions, by name', parseJsonObject)
    .option('--plugin-dir <dir>', 'load a plugin from a folder (repeatable)', repeatable(absolute))
}

export function runtimeOption(): Option {
  return new Option(
    '--runtime <name>',
    `the agent to run it on: ${[DEFAULT_RUNTIME, ...Object.keys(BUILT_IN_AGENTS)].join(', ')} or your own`,
  )
}

/** Each option takes one value: one that took many would swallow the prompt. */
export function addSessionFlags(command: Command): Command {
  const rules = repeatable(splitRules)
  return addDefinitionFlags(command)
    .option('--name <title>', "the session's title (default: from the prompt)")
    .option('--model <model>', `${MODEL_ALIASES.join(', ')} or a full id`)
    .choice('--effort <level>', 'how hard the model thinks', EFFORTS)
    .option('--agent <name>', 'run the lead as this definition')
    .choice('--permission-mode <mode>', 'what needs asking', [...PERMISSION_MODES, 'manual'])
    .option('--allowed-tools, --allowedTools <rules>', 'allow these without asking (one or more)', rules)
    .option('--disallowed-tools, --disallowedTools <rules>', 'deny these (one or more)', rules)
    .option('--add-dir <dir>', 'another folder to work in (repeatable)', repeatable(absolute))
    .option('--mcp-config <file-or-json>', 'more MCP servers (repeatable)', repeatable(fileOrJson))
    .option('-w, --worktree [name]', 'work in a new git worktree')
    .option('--base <ref>', 'start the worktree at this branch, tag or commit')
    .option('--sandbox', "run commands in the system's sandbox, where they need no prompt")
    .option('--no-sandbox', 'do not, though the settings say so')
    .option('--max-budget-usd <dollars>', 'pause the session at this cost', parseDollars)
    .option('--fallback-model <models>', 'answer in turn while the model stays overloaded', parseNames)
    .option('--max-turns <count>', 'fail once the lead has made this many replies', countUpTo(1_000_000))
    .option('--append-system-prompt <text>', "add to the lead's system prompt")
    .option('--settings <file-or-json>', "settings that go before the user's and the project's", fileOrJson)
    .option('--json-schema <schema>', 'make the result JSON that fits this schema', parseJsonObject)
}

/**
 * Turns `--allowedTools A B` into `--allowedTools A --allowedTools B`. A list ends at the first word that is no
 * rule, such as the prompt, or at the tool that `check` is asked about, which its input follows.
 */
export function withRuleFlagsRepeated(args: string[]): string[] {
  const end = args.includes('--') ? args.indexOf('--') : args.length
  let flag: string | undefined
  return args.flatMap((arg, index) => {
    const before = args[index - 1] ?? ''
    if (index < end && /^--(dis)?allowed(Tools|-tools)$/.test(before)) flag = before
    else if (flag && isRuleList(arg) && !/^\s*\{/.test(args[index + 1] ?? '')) return [flag, arg]
    else flag = undefined
    return arg
  })
}

export function sessionOptionsOf(flags: SessionFlags): SessionOptions {
  return {
    cwd: flags.cwd ?? currentFolder(),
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
    base: flags.base,
    sandbox: flags.sandbox,
    maxBudgetUsd: flags.maxBudgetUsd,
    fallbackModels: flags.fallbackModel,
    maxTurns: flags.maxTurns,
    appendSystemPrompt: flags.appendSystemPrompt,
    settings: flags.settings,
    jsonSchema: flags.jsonSchema,
  }
}
