import { join, parse } from 'node:path'
import { problemAt, type Definition } from '#shared/definitions'
import { coded } from '#shared/language/coded'
import type { Context, Origin } from './context'
import { DEFINITION_KEYS, readDefinition } from './definition'
import type { LoadedPlugin } from './plugins'
import { projectFoldersNamed } from './project-folders'
import { Field } from './reading/field'
import { findMarkdown, isReadme } from './reading/folders'
import { parseMarkdown } from './reading/frontmatter'
import { readText } from '../platform/text-file'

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
    const message = coded('definition.no-frontmatter')
    context.problems.push(problemAt(path, 'warning', message, 1))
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
        problemAt(problem.path, problem.severity, coded('definition.named', { name, fault: problem.coded })),
      )
    }
    return definition ?? []
  })
}
