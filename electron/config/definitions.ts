import { join, parse } from 'node:path'
import { problemAt, type Definition, type McpServer } from '#shared/definitions'
import { coded, type Coded } from '#shared/language/coded'
import { EFFORTS } from '#shared/models'
import { parseRule } from '#shared/rules'
import { wordList } from '#shared/text'
import { TOOL_NAMES } from '#shared/tool-calls'
import { withSlashes } from '../platform/paths'
import { readText } from '../platform/text-file'
import {
  holdForTrust,
  projectFoldersNamed,
  readKnownModel,
  readPermissionMode,
  type Context,
  type Origin,
} from './context'
import { hookText, serverText } from './grants'
import { readHooks } from './hooks'
import { readLinks } from './links'
import { readServers } from './mcp-config'
import type { LoadedPlugin } from './plugins'
import { Field, fold, readNames, readPhrases, warnOfUnused, withoutUnset } from './reading/field'
import { findMarkdown, isReadme } from './reading/folders'
import { parseMarkdown } from './reading/frontmatter'

/** The definitions of every scope above plugins, highest priority first. */
export async function loadOwnDefinitions(
  agentsOption: Record<string, unknown> | undefined,
  context: Context,
): Promise<Definition[]> {
  const readFolder = async (folder: string, scope: Origin['scope']): Promise<Definition[]> =>
    readFiles(await findMarkdown(folder, context.problems), { scope }, context)
  const projectFolders = await projectFoldersNamed('agents', context)
  const [managed, ...others] = await Promise.all([
    readFolder(join(context.managedFolder, '.claude', 'agents'), 'managed'),
    ...projectFolders.map((folder) => readFolder(folder, 'project')),
    readFolder(join(context.configFolder, 'agents'), 'user'),
  ])
  return [...managed, ...readOption(agentsOption, context), ...others.flat()]
}

export async function loadPluginDefinitions(
  plugins: LoadedPlugin[],
  context: Context,
): Promise<Definition[]> {
  const found = plugins.map((plugin) => readFiles(plugin.agentFiles, { scope: 'plugin', plugin }, context))
  return (await Promise.all(found)).flat()
}

/** Reads one folder's files. Between folders a repeated name is an override; within one it is a mistake. */
async function readFiles(paths: string[], origin: Origin, context: Context): Promise<Definition[]> {
  const found = (await Promise.all(paths.map((path) => readFile(path, origin, context)))).flat()
  const firstPaths = new Map<string, string | null>()
  for (const { definition, fields } of found) {
    const { name, path } = definition
    const first = firstPaths.get(name)
    if (first) fields.get('name').warn(coded('definition.duplicate', { name, first }))
    else firstPaths.set(name, path)
  }
  return found.map(({ definition }) => definition)
}

async function readFile(
  path: string,
  origin: Origin,
  context: Context,
): Promise<{ definition: Definition; fields: Field }[]> {
  const { text } = await readText(path, context.problems)
  const file = text === undefined ? undefined : parseMarkdown(text, path, DEFINITION_KEYS, context.problems)
  if (!file) return []
  const { fields, body } = file
  if (isReadme(path) && !fields.get('name').isSet) return []
  if (!fields.isSet) {
    context.problems.push(problemAt(path, 'warning', coded('definition.no-frontmatter'), 1))
    return []
  }
  const name = fields.get('name').text() ?? (origin.plugin && parse(path).name)
  const definition = readDefinition(fields, { ...origin, name, path, prompt: body }, context)
  return definition ? [{ definition, fields }] : []
}

function readOption(agents: Record<string, unknown> | undefined, context: Context): Definition[] {
  return Object.entries(agents ?? {}).flatMap(([name, value]) => {
    const source = { path: '--agents', problems: [] }
    const fields = new Field(value, source)
    const prompt = fields.get('prompt').text()
    const definition = readDefinition(
      fields,
      { scope: 'cli', name, path: null, prompt: prompt ?? '' },
      context,
    )
    if (definition && prompt === undefined) fields.warn(coded('definition.no-prompt'))
    // There are no lines to point at, so each message names its agent.
    for (const problem of fields.source.problems) {
      context.problems.push(
        problemAt(problem.path, problem.severity, coded('named-fault', { name, fault: problem.coded })),
      )
    }
    return definition ?? []
  })
}

export const DEFINITION_KEYS =
  wordList(`name description tools disallowedTools model permissionMode maxTurns skills
  mcpServers hooks memory background effort isolation color initialPrompt omitClaudeMd handoffs agentTools`)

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
  if (description === undefined) fields.get('description').fail(coded('definition.no-description'))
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
  if (unknown.length > 0) field.warn(coded('definition.unknown-tools', { names: unknown.join(', ') }))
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
  if (written === 'bypassPermissions') modeField.warn(coded('definition.own-bypass'))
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
