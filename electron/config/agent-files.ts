import { lstat, readdir, readlink } from 'node:fs/promises'
import { join } from 'node:path'
import { isBuiltInAgent, type BuiltInAgent } from '#shared/runtimes'
import { wordList } from '#shared/text'
import type { Grant, GrantKind } from '#shared/trust'
import { isRecord } from '#shared/validation'
import { readText } from '../platform/text-file'
import { parseJson } from './reading/json'

// The project files that other agents act on, and that Treeline does not interpret. They are shown as written.

const MAX_FILES = 100
const MAX_CHARACTERS = 20_000

/** The files and folders from which each agent loads servers, hooks, plugins or permissions. */
const CONFIGURATION: Record<Exclude<BuiltInAgent, 'claude-code'>, string[]> = {
  codex: ['.codex'],
  gemini: ['.gemini'],
  opencode: ['.opencode', 'opencode.json', 'opencode.jsonc'],
}
export const AGENT_FILE_NAMES = Object.values(CONFIGURATION).flat()

/** Keys of Claude Code's settings that are listed as grants of their own, or that run and allow nothing. */
const ACCOUNTED_FOR = new Set(
  wordList(`$schema permissions hooks env enabledPlugins disableAllHooks worktree model effortLevel agent outputStyle language
  enableAllProjectMcpServers enabledMcpjsonServers disabledMcpjsonServers attribution includeCoAuthoredBy
  includeGitInstructions alwaysThinkingEnabled cleanupPeriodDays spinnerTipsEnabled respectGitignore`),
)

/** Only Treeline's own runtime acts on these. */
const NATIVE_KINDS: GrantKind[] = ['callback', 'setup', 'check']

const TOKEN =
  /((?:token|key|secret|password|authorization)["']?\s*[:=]\s*["']?(?:Bearer )?[\w-]{4})[\w+=-]{16,}/gi

/** What other agents would load from this very folder. Above a project, Treeline itself reads no servers. */
export async function agentFileGrants(folder: string, isAbove: boolean): Promise<Grant[]> {
  const settings = ['settings.json', 'settings.local.json'].map((name) => join(folder, '.claude', name))
  const grants = await Promise.all([
    ...settings.map(otherClaudeSettings),
    ...[...AGENT_FILE_NAMES, ...(isAbove ? ['.mcp.json'] : [])].map((name) => filesAt(join(folder, name))),
  ])
  return grants.flat()
}

/** Whether the agent would act on it. One from the settings may be any agent, so it would act on all. */
export function concerns(runtime: string, { kind, file }: Grant): boolean {
  if (NATIVE_KINDS.includes(kind)) return false
  if (!isBuiltInAgent(runtime) || kind === 'link') return true
  const parts = file.toLowerCase().split(/[/\\]/)
  return runtime === 'claude-code'
    ? kind !== 'agent-file' || parts.at(-2) === '.claude' || parts.at(-1) === '.mcp.json'
    : CONFIGURATION[runtime].some((name) => parts.includes(name))
}

/** Such as `apiKeyHelper`, which is a command. A file that Treeline cannot parse may still parse there. */
async function otherClaudeSettings(file: string): Promise<Grant[]> {
  const read = await readText(file, [])
  if (read.text === undefined) return read.reason === 'absent' ? [] : [grantOf(file, '…')]
  const content = parseJson(read.text, file, [])?.value
  if (!isRecord(content)) return [grantOf(file, read.text)]
  const others = Object.entries(content).filter(
    ([key, value]) => !ACCOUNTED_FOR.has(key) || loosensMode(value),
  )
  return others.map(([key, value]) => grantOf(file, `${key}: ${JSON.stringify(value)}`))
}

/** Treeline never takes these modes from a project, so they are no grant of their own. */
function loosensMode(permissions: unknown): boolean {
  return isRecord(permissions) && ['auto', 'bypassPermissions'].includes(String(permissions.defaultMode))
}

/** Shallowest first. A link is named and not followed, since it could lead to any of the user's files. */
async function filesAt(top: string): Promise<Grant[]> {
  const grants: Grant[] = []
  const paths = [top]
  // The list grows as it is walked.
  for (const path of paths) {
    if (grants.length >= MAX_FILES) return [...grants, grantOf(top, '…')]
    const stats = await lstat(path).catch(() => undefined)
    if (!stats) continue
    if (stats.isSymbolicLink()) grants.push(grantOf(path, `→ ${await readlink(path)}`))
    else if (!stats.isDirectory()) grants.push(grantOf(path, (await readText(path, [])).text ?? '…'))
    else if (path.endsWith('node_modules')) grants.push(grantOf(path, '…'))
    else paths.push(...(await readdir(path).catch(() => [])).sort().map((name) => join(path, name)))
  }
  return grants.filter(({ text }) => text !== '')
}

function grantOf(file: string, content: string): Grant {
  const text = content.trim().replace(TOKEN, '$1…')
  return {
    kind: 'agent-file',
    file,
    text: text.length > MAX_CHARACTERS ? `${text.slice(0, MAX_CHARACTERS)}\n…` : text,
  }
}
