import { existsSync } from 'node:fs'
import { mkdir, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { AGENT_PROGRAMS } from '../../../bin/tasks/agents.mjs'
import { SCRIPTED_KEY, writeFiles, type Files } from '../../../electron/demo/sandbox'

export type RealAgent = keyof typeof AGENTS

interface Place {
  /** Stands first on the sandbox's PATH. */
  bin: string
  home: string
  project: string
  modelUrl: string
}

interface Setup {
  programs: (keyof typeof AGENT_PROGRAMS)[]
  env: Record<string, string>
  homeFiles?: Files
}

const AGENTS = {
  'claude-code': ({ project, modelUrl }: Place): Setup => ({
    programs: ['claude', 'claude-agent-acp'],
    env: {
      ANTHROPIC_API_KEY: SCRIPTED_KEY,
      ANTHROPIC_BASE_URL: modelUrl,
      CLAUDE_CODE_EXECUTABLE: AGENT_PROGRAMS.claude,
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
      DISABLE_AUTOUPDATER: '1',
    },
    homeFiles: {
      // So that it starts in a terminal without asking anything.
      '.claude.json': JSON.stringify({
        hasCompletedOnboarding: true,
        theme: 'dark',
        customApiKeyResponses: { approved: [SCRIPTED_KEY.slice(-20)] },
        projects: { [project]: { hasTrustDialogAccepted: true } },
      }),
    },
  }),
  opencode: ({ modelUrl }: Place): Setup => ({
    programs: ['opencode'],
    env: {
      ANTHROPIC_API_KEY: SCRIPTED_KEY,
      OPENCODE_DISABLE_MODELS_FETCH: '1',
      OPENCODE_DISABLE_AUTOUPDATE: '1',
      OPENCODE_DISABLE_DEFAULT_PLUGINS: '1',
      OPENCODE_DISABLE_LSP_DOWNLOAD: '1',
    },
    homeFiles: {
      '.config/opencode/opencode.json': JSON.stringify({
        model: 'anthropic/claude-sonnet-4-5',
        provider: { anthropic: { options: { baseURL: `${modelUrl}/v1` } } },
      }),
    },
  }),
  codex: ({ modelUrl }: Place): Setup => ({
    programs: ['codex', 'codex-acp'],
    env: { SCRIPTED_KEY, CODEX_PATH: AGENT_PROGRAMS.codex },
    homeFiles: {
      '.codex/config.toml': `
        model = "scripted"
        model_provider = "scripted"
        check_for_update_on_startup = false
        analytics.enabled = false
        features = { plugins = false, apps = false }
        model_providers.scripted = { name = "Scripted", base_url = "${modelUrl}/v1", env_key = "SCRIPTED_KEY" }`,
    },
  }),
  gemini: ({ modelUrl }: Place): Setup => ({
    programs: ['gemini'],
    env: { GEMINI_API_KEY: SCRIPTED_KEY, GOOGLE_GEMINI_BASE_URL: modelUrl },
    homeFiles: {
      '.gemini/settings.json': JSON.stringify({
        // With no model named, it asks one to choose.
        model: { name: 'gemini-2.5-pro' },
        general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
        privacy: { usageStatisticsEnabled: false },
        security: { auth: { selectedType: 'gemini-api-key' } },
      }),
    },
  }),
}

/**
 * Puts an agent's programs on the sandbox's PATH, as if the user had installed them and signed in. Whatever
 * environment they are started with, they get the sandbox's home, the scripted model and no other host.
 */
export async function provideAgent(agent: RealAgent, place: Place): Promise<void> {
  const { programs, env, homeFiles = {} } = AGENTS[agent](place)
  const { bin, home, modelUrl } = place
  const sealed = {
    HOME: home,
    HTTP_PROXY: modelUrl,
    HTTPS_PROXY: modelUrl,
    NO_PROXY: '127.0.0.1,localhost',
    ...env,
  }
  const exports = Object.entries(sealed).map(([name, value]) => `export ${name}=${quote(value)}\n`)
  await mkdir(bin, { recursive: true })
  for (const name of programs) {
    const program = AGENT_PROGRAMS[name]
    if (!existsSync(program)) throw new Error(`${program} is missing. \`npm run agents\` installs it.`)
    await writeFile(join(bin, name), `#!/bin/sh\n${exports.join('')}exec ${quote(program)} "$@"\n`, {
      mode: 0o755,
    })
  }
  await writeFiles(home, homeFiles)
}

function quote(word: string): string {
  return `'${word.replaceAll("'", "'\\''")}'`
}
