import { mkdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { INSTALL_FLAGS, packagesIn } from '../checkout.mjs'
import { withLock } from '../lock.mjs'
import { CACHE } from '../paths.mjs'
import { runQuietly, say } from '../run.mjs'

const FOLDER = join(CACHE, 'agents')
const MODULES = join(FOLDER, 'node_modules')
const PLATFORM = `${process.platform}-${process.arch}`
const CODEX = '0.172.0'

/**
 * The real agents that the tests and benchmarks run. Each binary's package is named here so that optional
 * packages can be left out: they hold second copies, of hundreds of megabytes each.
 */
const PACKAGES = {
  [`@anthropic-ai/claude-code-${PLATFORM}`]: '2.1.358',
  '@agentclientprotocol/claude-agent-acp': '0.117.1',
  [`opencode-${PLATFORM}`]: '1.19.5',
  '@openai/codex': CODEX,
  [`@openai/codex-${PLATFORM}`]: `npm:@openai/codex@${CODEX}-${PLATFORM}`,
  '@agentclientprotocol/codex-acp': '2.13.0',
  '@google/gemini-cli': '0.72.0',
}

/** By the name that each has on a user's PATH. */
export const AGENT_PROGRAMS = {
  claude: join(MODULES, `@anthropic-ai/claude-code-${PLATFORM}/claude`),
  'claude-agent-acp': join(MODULES, '.bin/claude-agent-acp'),
  opencode: join(MODULES, `opencode-${PLATFORM}/bin/opencode`),
  codex: join(MODULES, '.bin/codex'),
  'codex-acp': join(MODULES, '.bin/codex-acp'),
  gemini: join(MODULES, '.bin/gemini'),
}

export const CLAUDE_CODE_VERSION = PACKAGES[`@anthropic-ai/claude-code-${PLATFORM}`]

/** @returns {Promise<void>} Settles once the cache has the pinned versions. They are no dependency of Treeline. */
export function installAgents() {
  return withLock(join(CACHE, 'agent-locks'), async () => {
    // npm writes this record last, so an install that was cut short does not count.
    const installed = packagesIn(join(MODULES, '.package-lock.json'))
    const isCurrent = Object.entries(PACKAGES).every(
      ([name, wanted]) => installed[`node_modules/${name}`]?.version === wanted.split('@').at(-1),
    )
    if (isCurrent) return
    say('Installing the agents that the tests run…')
    mkdirSync(FOLDER, { recursive: true })
    writeFileSync(join(FOLDER, 'package.json'), JSON.stringify({ private: true, dependencies: PACKAGES }))
    const flags = ['--prefix', FOLDER, '--omit=optional', '--no-package-lock', ...INSTALL_FLAGS]
    await runQuietly('Installing the agents', 'npm', ['install', ...flags])
  })
}
