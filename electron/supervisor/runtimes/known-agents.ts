import { EFFORTS } from '#shared/models'
import { PERMISSION_MODES } from '#shared/permissions'
import type { BuiltInAgent, RuntimeInfo, RuntimeOption } from '#shared/runtimes'
import type { Program } from '../../runtimes/runtime'

/** A package that speaks the protocol for an agent that does not. */
export interface Adapter {
  package: string
  version: string
  /** Its name on PATH, if the user has installed it. */
  program: string
  /** Within the package. */
  script: string
  /** Tells it where the user's own program is, so that it needs no copy. */
  programVariable: string
}

/** What a session can be given. */
export interface Traits {
  options: RuntimeOption[]
  /** Until a session has reported the real ones. */
  choices: NonNullable<RuntimeInfo['choices']>
  /** Whether it has a use for the shell's Anthropic credentials. */
  readsAnthropicKey: boolean
}

export interface KnownAgent extends Traits {
  program: string
  /** Make the program speak the protocol, if it needs no adapter. */
  args?: string[]
  adapter?: Adapter
  minimumVersion?: string
  /** The npm package of the program, for the user to install. */
  package: string
  signIn: string
  sandbox?: Program['sandbox']
}

export const KNOWN_AGENTS: Record<BuiltInAgent, KnownAgent> = {
  'claude-code': {
    program: 'claude',
    package: '@anthropic-ai/claude-code',
    minimumVersion: '2.1.328',
    adapter: {
      package: '@agentclientprotocol/claude-agent-acp',
      version: '0.117.1',
      program: 'claude-agent-acp',
      script: 'dist/index.js',
      programVariable: 'CLAUDE_CODE_EXECUTABLE',
    },
    signIn: 'claude auth login',
    readsAnthropicKey: true,
    sandbox: 'setting',
    options: [
      'sandbox',
      'allowedTools',
      'effort',
      'maxBudgetUsd',
      'addDirs',
      'fallbackModels',
      'maxTurns',
      'appendSystemPrompt',
      'settings',
      'jsonSchema',
    ],
    choices: {
      models: ['Opus', 'Sonnet', 'Haiku'].map((name) => ({ id: name.toLowerCase(), name })),
      modes: [...PERMISSION_MODES],
      efforts: [...EFFORTS],
    },
  },
  codex: {
    program: 'codex',
    package: '@openai/codex',
    adapter: {
      package: '@agentclientprotocol/codex-acp',
      version: '2.13.0',
      program: 'codex-acp',
      script: 'dist/index.js',
      programVariable: 'CODEX_PATH',
    },
    signIn: 'codex login',
    readsAnthropicKey: false,
    // It reports no cost, so a budget could never stop it. Nor does Gemini CLI.
    options: ['allowedTools', 'effort', 'addDirs', 'sandbox'],
    sandbox: 'modes',
    choices: { models: [], modes: [...PERMISSION_MODES], efforts: [...EFFORTS] },
  },
  gemini: {
    program: 'gemini',
    package: '@google/gemini-cli',
    args: ['--acp'],
    signIn: 'gemini',
    readsAnthropicKey: false,
    // Its prompts do not carry the call's input, so no rule could answer one.
    options: [],
    choices: { models: [], modes: PERMISSION_MODES.filter((mode) => mode !== 'auto'), efforts: [] },
  },
  opencode: {
    program: 'opencode',
    package: 'opencode-ai',
    args: ['acp'],
    signIn: 'opencode auth login',
    readsAnthropicKey: true,
    options: ['allowedTools', 'effort', 'maxBudgetUsd'],
    choices: { models: [], modes: PERMISSION_MODES.filter((mode) => mode !== 'auto'), efforts: [] },
  },
}

/** An agent from the settings may take whatever the protocol can carry. If it does not, its session fails. */
export const UNKNOWN_AGENT: Traits = {
  readsAnthropicKey: true,
  options: ['allowedTools', 'effort', 'maxBudgetUsd', 'addDirs'],
  choices: { models: [], modes: ['default', 'acceptEdits', 'dontAsk', 'bypassPermissions'], efforts: [] },
}
