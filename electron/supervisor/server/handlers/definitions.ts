import type { DefinitionList, DefinitionPreview } from '#shared/customising'
import { invalid, notFound, TreelineError } from '#shared/errors'
import { joined } from '#shared/language/coded'
import type { Context } from '../../../config/context'
import { previewDefinition, fileOfBuiltIn } from '../../../config/definition-form'
import { DefinitionFiles } from '../../settings/definition-files'
import type { Handlers } from '../router'
import type { Modules } from '../modules'

interface Survey {
  context: Context
  files: DefinitionFiles
  list: DefinitionList
}

export function definitionHandlers({ configuration, sessions, pool }: Modules): Handlers<'definitions'> {
  async function survey(cwd: string): Promise<Survey> {
    const context = await configuration.context(cwd)
    const files = await DefinitionFiles.open(context)
    const report = await pool.anyWorker.inspect(await sessions.folderContext({ cwd }, undefined))
    return { context, files, list: files.list(report) }
  }

  return {
    'definitions.list': async ({ cwd }) => (await survey(cwd)).list,
    'definitions.read': async (params) => {
      const { files, list } = await survey(params.cwd)
      const loaded = [...list.agents, ...list.shadowed]
      if ('builtIn' in params) {
        const builtIn = loaded.find(({ scope, name }) => scope === 'built-in' && name === params.builtIn)
        if (builtIn) return fileOfBuiltIn(builtIn)
      } else if ([...loaded, ...list.unloaded].some(({ path }) => path === params.path)) {
        return files.read(params.path)
      }
      throw notFound('definition.unknown')
    },
    'definitions.preview': async ({ cwd, text, changes }) =>
      previewDefinition(text, changes, await configuration.context(cwd)),
    'definitions.create': async ({ cwd, scope, text, changes }, { commit }) => {
      const found = await survey(cwd)
      const preview = previewDefinition(text, changes, found.context)
      const name = usableName(preview, found.list.folders[scope] ?? '', found)
      const path = await found.files.create(scope, name, preview.text)
      await configuration.reloadSessions()
      return commit(() => ({ path }))
    },
    'definitions.update': async ({ cwd, path, version, text, changes }, { commit }) => {
      const found = await survey(cwd)
      const preview = previewDefinition(text, changes, found.context)
      usableName(preview, path, found)
      await found.files.update(path, version, preview.text)
      const file = await found.files.read(path)
      await configuration.reloadSessions()
      return commit(() => file)
    },
    'definitions.delete': async ({ cwd, path, version }, { commit }) => {
      const files = await DefinitionFiles.open(await configuration.context(cwd))
      await files.delete(path, version)
      await configuration.reloadSessions()
      return commit(() => null)
    },
  }
}

/** Refuses a definition that would not load at `place`, or that would take a neighbour's name. */
function usableName({ name, problems }: DefinitionPreview, place: string, { files, list }: Survey): string {
  if (name === null) {
    const errors = problems.filter(({ severity }) => severity === 'error')
    throw new TreelineError('invalid', joined(errors.map((problem) => problem.coded)))
  }
  const namesakes = [...list.agents, ...list.shadowed].flatMap(
    (each) => (each.name === name && each.path) || [],
  )
  const rival = namesakes.includes(place)
    ? undefined
    : namesakes.find((path) => files.areNeighbours(place, path))
  if (rival) throw invalid('definition.nameTaken', { path: rival, name })
  return name
}
