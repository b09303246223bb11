import type { Definition, McpServer } from '#shared/definitions'
import { EFFORTS } from '#shared/models'
import { parseRule } from '#shared/rules'
import { TOOL_NAMES } from '#shared/tool-calls'
import { holdForTrust, type Context, type Origin } from './context'
import { hookText, serverText } from './grants'
import { withSlashes } from '../platform/paths'
import { readHooks } from './hooks'
import { readLinks } from './links'
import { readServers } from './mcp-servers'
import { fold, warnOfUnused, withoutUnset, type Field } from './reading/field'
import { readNames, readPhrases } from './reading/lists'
import { readKnownModel, readPermissionMode } from './values'

export const DEFINITION_KEYS = `name description tools disallowedTools model permissionMode maxTurns skills
  mcpServers hooks memory background effort isolation color initialPrompt omitClaudeMd handoffs agentTools`.split(
  /\s+/,
)

const MAX_NAME_CHARS = 256
const MAX_PRELOADED_SKILLS = 32

/** What a file gives in its body and place, and `--agents` in its keys. */
interface Basics extends Origin {
  name: string | undefined
  prompt: string
  path: string | null
}

/** Checks a definition's fields. Undefined, and reported, if it lacks a usable name or a description. */
export function readDefinition(fields: Field, basics: Basics, context: Context): Definition | undefined {
  const { name, scope, path, plugin } = basics
  const fault = name === undefined ? 'This agent has no "name". Add one' : nameFault(name)
  if (fault !== undefined) fields.get('name').fail(`${fault}, or it cannot load.`)
  const description = fields.get('description').text()
  if (description === undefined) {
    fields.get('description').fail('This agent has no "description". Say when to use it, or it cannot load.')
  }
  if (name === undefined || fault !== undefined || description === undefined) return undefined

  warnOfOtherKeys(fields, path === null ? [...DEFINITION_KEYS, 'prompt'] : DEFINITION_KEYS)
  const prompt = basics.prompt.trim()
  return withoutUnset({
    name: plugin ? `${plugin.name}:${name}` : name,
    // Claude Code's own editor writes a description on one line, with \n for each break.
    description,
    scope,
    path,
    prompt: plugin ? prompt.replaceAll('${CLAUDE_PLUGIN_ROOT}', () => withSlashes(plugin.root)) : prompt,
    tools: readTools(fields.get('tools')),
    disallowedTools: readToolNames(fields.get('disallowedTools')),
    model: readModel(fields.get('model'), context),
    maxTurns: fields.get('maxTurns').positiveNumber({ whole: true }),
    skills: readSkillNames(fields.get('skills')),
    memory: fields.get('memory').choice(['user', 'project', 'local']),
    background: fields.get('background').flag(),
    effort: fields.get('effort').choice(EFFORTS),
    isolation: fields.get('isolation').choice(['worktree']),
    color: fields.get('color').text()?.toLowerCase(),
    initialPrompt: fields.get('initialPrompt').text(),
    omitClaudeMd: fields.get('omitClaudeMd').flag(),
    ...readLinks(fields, name, basics, context),
    ...readPowers(fields, basics, context),
  })
}

function nameFault(name: string): string | undefined {
  if (name.length > MAX_NAME_CHARS) return `The name is over ${MAX_NAME_CHARS} characters. Shorten it`
  if (name.includes(':')) return `The name "${name}" has a colon, which is kept for plugins. Remove it`
  if (name.startsWith('-')) return `The name "${name}" starts with a dash. Remove it`
  if (name === '') return 'The name is empty. Write one'
  return /\p{Cc}/u.test(name) ? 'The name runs over several lines. Put it on one' : undefined
}

function warnOfOtherKeys(fields: Field, keys: string[]): void {
  const allowedTools = fields.get('allowedTools')
  if (allowedTools.isSet) {
    const effect = fields.get('tools').isSet ? 'is ignored' : 'is ignored and this agent gets every tool'
    allowedTools.warn(
      `An agent lists its tools under "tools", so "${allowedTools.key}" ${effect}. Rename it.`,
    )
  }
  warnOfUnused(fields.entriesOtherThan([...keys, 'allowedTools']))
}

function readTools(field: Field): string[] | null {
  if (field.value === null) field.warn('"tools" is blank, so this agent gets every tool. For none, write [].')
  const word = typeof field.value === 'string' ? fold(field.value) : undefined
  if (!field.isSet || word === 'all' || word === 'alltools' || word === 'inherit') return null
  const names = word === 'none' ? [] : readToolNames(field)
  return names.includes('*') ? null : names
}

function readToolNames(field: Field): string[] {
  const names = readNames(field)
  const unknown = names.filter((name) => !isKnownTool(name))
  if (unknown.length > 0) {
    field.warn(
      `Treeline has no tool named ${unknown.join(', ')}. Check the spelling; an MCP tool is written mcp__server__tool.`,
    )
  }
  return names
}

function isKnownTool(written: string): boolean {
  const name = parseRule(written)?.tool.toLowerCase() ?? ''
  const spellings = [...TOOL_NAMES, 'Task', '*'].map((tool) => tool.toLowerCase())
  return name.startsWith('mcp__') || spellings.includes(name)
}

function readModel(field: Field, context: Context): string | null {
  const written = field.text()
  if (written === undefined) return null
  readKnownModel(field, context)
  return ['inherit', 'default'].includes(fold(written)) ? 'inherit' : written
}

function readSkillNames(field: Field): string[] | undefined {
  if (!field.isSet) return undefined
  const names = readPhrases(field)
  if (names.length > MAX_PRELOADED_SKILLS) {
    field.warn(`Only the first ${MAX_PRELOADED_SKILLS} skills are preloaded. List fewer.`)
  }
  return names.slice(0, MAX_PRELOADED_SKILLS)
}

type Powers = Pick<Definition, 'permissionMode' | 'hooks' | 'mcpServers'>

/** The fields that run programs or skip prompts, which not every origin may set. */
function readPowers(fields: Field, { scope }: Origin, context: Context): Powers {
  const modeField = fields.get('permissionMode')
  const hooksField = fields.get('hooks')
  const serversField = fields.get('mcpServers')
  if (scope === 'plugin') {
    for (const field of [modeField, hooksField, serversField].filter(({ isSet }) => isSet)) {
      field.warn(`A plugin's agent cannot set "${field.key}". To use it, copy the file to .claude/agents.`)
    }
    return {}
  }

  const written = readPermissionMode(modeField)
  if (written === 'bypassPermissions') {
    modeField.warn('An agent cannot give itself bypassPermissions. Start the session in that mode instead.')
  }
  const permissionMode = written === 'bypassPermissions' ? undefined : written
  const hooks = hooksField.isSet ? readHooks(hooksField) : undefined
  const mcpServers = serversField.isSet ? serversField.items().flatMap(readServerChoice) : undefined
  if (scope !== 'project' || context.trusted) return { permissionMode, hooks, mcpServers }

  holdForTrust(
    {
      mode: permissionMode && [permissionMode],
      hook: hooks?.map(hookText),
      server: mcpServers?.map((server) => (typeof server === 'string' ? server : serverText(server))),
    },
    fields.source.path,
    context,
  )
  return {}
}

function readServerChoice(item: Field): (string | McpServer)[] {
  return typeof item.value === 'string' ? readPhrases(item) : readServers(item)
}
