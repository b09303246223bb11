import { DEFAULT_RUNTIME } from './capabilities'
import type { Coded } from './language/coded'
import type { Offer } from './offer'
import type { NewSession } from './session-options'

export const BUILT_IN_AGENTS = {
  'claude-code': 'Claude Code',
  codex: 'Codex',
  gemini: 'Gemini CLI',
  opencode: 'OpenCode',
}
export type BuiltInAgent = keyof typeof BUILT_IN_AGENTS

export function isBuiltInAgent(name: string): name is BuiltInAgent {
  return Object.hasOwn(BUILT_IN_AGENTS, name)
}

/** What people call a runtime. One from the settings goes by its name. */
export function runtimeTitle(name: string): string {
  if (name === DEFAULT_RUNTIME) return 'Treeline'
  return isBuiltInAgent(name) ? BUILT_IN_AGENTS[name] : name
}

/** The options of a new session that some runtime cannot honour, each with its flag. */
export const RUNTIME_OPTIONS = {
  effort: '--effort',
  maxBudgetUsd: '--max-budget-usd',
  addDirs: '--add-dir',
  agent: '--agent',
  agents: '--agents',
  allowedTools: '--allowedTools',
  disallowedTools: '--disallowedTools',
  pluginDirs: '--plugin-dir',
  mcpConfigs: '--mcp-config',
  team: '--teammate',
  sandbox: '--sandbox',
  fallbackModels: '--fallback-model',
  maxTurns: '--max-turns',
  appendSystemPrompt: '--append-system-prompt',
  settings: '--settings',
  jsonSchema: '--json-schema',
} satisfies Partial<Record<keyof NewSession, string>>
export type RuntimeOption = keyof typeof RUNTIME_OPTIONS

/** A runtime, as found with one shell's environment. */
export interface RuntimeInfo {
  name: string
  title: string
  available: boolean
  /** Of the agent's own program. Null if that is missing, is from the settings, or was not asked. */
  version: string | null
  /** What it lacks, or else what it runs. */
  detail: string
  /** `detail` as a code. */
  why: Coded
  /** `program` covers one that is too old. */
  lacks: 'key' | 'program' | 'adapter' | null
  /** The package that `runtimes.install` would fetch, if there is any point in that. */
  installs: string | null
  options: RuntimeOption[]
  /** What an outside agent offered last, or else is known to offer. Null for Treeline's own runtime. */
  choices: Pick<Offer, 'models' | 'modes' | 'efforts'> | null
  /** The shell's variables that would have the agent bill an API key, and whether it gets them. */
  shellKey: { variables: string[]; isPassed: boolean } | null
}
