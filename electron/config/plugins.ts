import { stat } from 'node:fs/promises'
import { basename, join, resolve } from 'node:path'
import { problemAt, type Hook, type McpServer } from '#shared/definitions'
import { coded } from '#shared/language/coded'
import { isRecord } from '#shared/validation'
import { firstOfEachName, type Context, type Plugin } from './context'
import { readHooks } from './hooks'
import { readServerFile } from './mcp-config'
import { isWithin } from '../platform/paths'
import { warnOfUnused, type Field } from './reading/field'
import { findMarkdown, isMarkdown } from './reading/folders'
import { readJson } from './reading/json'

export interface LoadedPlugin extends Plugin {
  agentFiles: string[]
  /** Each is a folder or one Markdown file. */
  commandPaths: string[]
  skillFolders: string[]
  hooks: Hook[]
  mcpServers: McpServer[]
}

const UNSUPPORTED_PARTS = ['lspServers', 'outputStyles', 'userConfig', 'channels', 'monitors']

/** The plugins of `--plugin-dir`, then the installed ones that settings enable. */
export async function loadPlugins(
  pluginDirs: string[],
  choices: Record<string, boolean>,
  context: Context,
): Promise<LoadedPlugin[]> {
  const enabledIds = Object.keys(choices).filter((id) => choices[id])
  const given = pluginDirs
    .map((folder) => resolve(context.cwd, folder))
    .map((root) => ({ name: basename(root), root }))
  const plugins = [...given, ...(await findInstalled(enabledIds, context))]
  const loaded = await Promise.all(plugins.map((plugin) => loadPlugin(plugin, context)))
  return firstOfEachName(loaded.flat()).kept
}

async function findInstalled(
  ids: string[],
  { configFolder, cwd, trustFolder, problems }: Context,
): Promise<Plugin[]> {
  if (ids.length === 0) return []
  const path = join(configFolder, 'plugins', 'installed_plugins.json')
  const installed = (await readJson(path, problems))?.get('plugins')
  return ids.flatMap((id) => {
    // The file's first version has one install for each plugin, and its second a list of them.
    const installs = installed?.get(id).items() ?? []
    const projectOf = (install: Field): string | undefined => install.get('projectPath').text()
    const install =
      installs.find((candidate) => [cwd, trustFolder].includes(projectOf(candidate) ?? '')) ??
      installs.find((candidate) => projectOf(candidate) === undefined) ??
      installs[0]
    const root = install?.get('installPath').text()
    if (root !== undefined)
      return { name: id.replace(/@[^@]*$/, ''), root: resolve(configFolder, 'plugins', root) }
    problems.push(problemAt(path, 'warning', coded('plugin.not-installed', { id })))
    return []
  })
}

async function loadPlugin({ name, root }: Plugin, { problems }: Context): Promise<LoadedPlugin[]> {
  if (!(await stat(root).catch(() => undefined))?.isDirectory()) {
    problems.push(problemAt(root, 'error', coded('plugin.no-folder', { name })))
    return []
  }
  const manifest = await readJson(join(root, '.claude-plugin', 'plugin.json'), problems)
  const plugin = { name: manifest?.get('name').text() ?? name, root }
  warnOfUnused(UNSUPPORTED_PARTS.flatMap((key) => manifest?.get(key) ?? []).filter(({ isSet }) => isSet))

  const listed = (key: string): Field[] => manifest?.get(key).items() ?? []
  const pathsOf = async (standard: string, entries: Field[]): Promise<string[]> => {
    const paths = await Promise.all(entries.map((entry) => manifestPath(entry, root)))
    return [...new Set([join(root, standard), ...paths.flat()])]
  }
  /** Hooks and servers may be written in the manifest itself, or in files that it names. */
  const contentsOf = async (standard: string, key: string): Promise<Field[]> => {
    const paths = await pathsOf(
      standard,
      listed(key).filter(({ value }) => !isRecord(value)),
    )
    const files = await Promise.all(paths.map((path) => readJson(path, problems)))
    return [...files.flatMap((file) => file ?? []), ...listed(key).filter(({ value }) => isRecord(value))]
  }

  const [agentPaths, commandPaths, skillFolders, hookFiles, serverFiles] = await Promise.all([
    pathsOf('agents', listed('agents')),
    pathsOf('commands', listed('commands')),
    pathsOf('skills', listed('skills')),
    contentsOf('hooks/hooks.json', 'hooks'),
    contentsOf('.mcp.json', 'mcpServers'),
  ])
  const agentFiles = await Promise.all(
    agentPaths.map(async (path) => (isMarkdown(path) ? [path] : findMarkdown(path, problems))),
  )
  return [
    {
      ...plugin,
      agentFiles: [...new Set(agentFiles.flat())],
      commandPaths,
      skillFolders,
      hooks: hookFiles.flatMap((file) => readHooks(file.get('hooks').isSet ? file.get('hooks') : file, root)),
      mcpServers: serverFiles.flatMap((file) => readServerFile(file, plugin)),
    },
  ]
}

async function manifestPath(entry: Field, root: string): Promise<string[]> {
  const written = entry.text()
  if (written === undefined) return []
  const path = resolve(root, written.replace('${CLAUDE_PLUGIN_ROOT}', '.'))
  if (isWithin(path, root) && (await stat(path).catch(() => undefined))) return [path]
  entry.fail(coded('plugin.no-such-path', { written, key: entry.key }))
  return []
}
