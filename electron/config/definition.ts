import type { Definition, McpServer } from '#shared/definitions'
import { coded, type Coded } from '#shared/language/coded'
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
  const fault = name === undefined ? coded('definition.no-name') : nameFault(name)
  if (fault !== undefined) fields.get('name').fail(coded('definition.cannot-load', { fault }))
  const description = fields.get('description').text()
  if (description === undefined) {
    fields.get('description').fail(coded('definition.no-description'))
  }
  if (name === undefined || fault !== undefined || description === undefined) return undefined

  warnOfOtherKeys(fields, path === null ? [...DEFINITION_KEYS, 'prompt'] : DEFINITION_KEYS)
  const prompt = basics.prompt.trim()
  return withoutUnset({
    name: plugin ? `${plugin.name}:${name}` : name,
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

function nameFault(name: string): Coded | undefined {
  if (name.length > MAX_NAME_CHARS) return coded('definition.long-name', { limit: MAX_NAME_CHARS })
  if (name.includes(':')) return coded('definition.colon-in-name', { name })
  if (name.startsWith('-')) return coded('definition.dash-in-name', { name })
  if (name === '') return coded('definition.empty-name')
  return /\p{Cc}/u.test(name) ? coded('definition.multiline-name') : undefined
}

function warnOfOtherKeys(fields: Field, keys: string[]): void {
  const allowedTools = fields.get('allowedTools')
  if (allowedTools.isSet) {
    const code = fields.get('tools').isSet ? 'definition.tools-key' : 'definition.tools-key-gets-all'
    allowedTools.warn(coded(code, { key: allowedTools.key }))
  }
  warnOfUnused(fields.entriesOtherThan([...keys, 'allowedTools']))
}

function readTools(field: Field): string[] | null {
  if (field.value === null) field.warn(coded('definition.blank-tools'))
  const word = typeof field.value === 'string' ? fold(field.value) : undefined
  if (!field.isSet || word === 'all' || word === 'alltools' || word === 'inherit') return null
  const names = word === 'none' ? [] : readToolNames(field)
  return names.includes('*') ? null : names
}

function readToolNames(field: Field): string[] {
  const names = readNames(field)
  const unknown = names.filter((name) => !isKnownTool(name))
  if (unknown.length > 0) {
    field.warn(coded('definition.unknown-tools', { names: unknown.join(', ') }))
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
    field.warn(coded('definition.many-skills', { limit: MAX_PRELOADED_SKILLS }))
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
      field.warn(coded('definition.key-in-plugin', { key: field.key }))
    }
    return {}
  }

  const written = readPermissionMode(modeField)
  if (written === 'bypassPermissions') {
    modeField.warn(coded('definition.own-bypass'))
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
