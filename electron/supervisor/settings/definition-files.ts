import { rmSync } from 'node:fs'
import { join, resolve } from 'node:path'
import type { DefinitionFile, DefinitionList, EditableScope } from '#shared/customising'
import type { ConfigReport } from '#shared/definitions'
import { codedOf, conflict, invalid, notFound } from '#shared/errors'
import { projectFoldersNamed, type Context } from '../../config/context'
import { formOf } from '../../config/definition-form'
import { isWithin } from '../../platform/paths'
import { realPathOf } from '../../git/project'
import { isMarkdown } from '../../config/reading/folders'
import { inStyleOf, plainText, readWritten, replaceFile, versionOf } from '../../config/writing/files'

const MAX_STEM_CHARS = 50

/** The definitions' files as seen from one working folder. It writes only in the project's and the user's folders. */
export class DefinitionFiles {
  readonly #folders: { scope: EditableScope; path: string }[]
  readonly #managedFolder: string

  static async open(context: Context): Promise<DefinitionFiles> {
    return new DefinitionFiles(await projectFoldersNamed('agents', context), context)
  }

  private constructor(projectFolders: string[], { configFolder, managedFolder }: Context) {
    this.#folders = [
      ...projectFolders.map((path) => ({ scope: 'project' as const, path })),
      { scope: 'user', path: join(configFolder, 'agents') },
    ]
    this.#managedFolder = join(managedFolder, '.claude', 'agents')
  }

  list(report: ConfigReport): DefinitionList {
    const loaded = new Set([...report.agents, ...report.shadowed].map(({ path }) => path))
    const faulty = new Set(report.problems.map(({ path }) => path).filter((path) => !loaded.has(path)))
    const unloaded = [...faulty].filter(isMarkdown).flatMap((path) => {
      const scope = isWithin(path, this.#managedFolder) ? ('managed' as const) : this.#folderOf(path)?.scope
      return scope ? [{ path, scope }] : []
    })
    return { ...report, unloaded, folders: { project: this.#homeOf('project'), user: this.#homeOf('user') } }
  }

  /** `path` is one that `list` gave. */
  async read(path: string): Promise<DefinitionFile> {
    const written = attempt('definition.unreadable', path, () => readWritten(path))
    if (written === undefined) throw notFound('definition.fileGone', { path })
    const isEditable = (await this.#writable(path)) !== undefined
    const text = plainText(written)
    return { text, form: formOf(text), version: isEditable ? versionOf(written) : null }
  }

  /** The file is named after the agent, with a number if that name is taken. */
  async create(scope: EditableScope, name: string, text: string): Promise<string> {
    const folder = this.#homeOf(scope)
    if (!folder) throw invalid('definition.noProject')
    const real = await realPathOf(folder)
    const words = name.toLowerCase().match(/[\p{L}\p{M}\p{N}]+/gu) ?? ['agent']
    const stem = Array.from(words.join('-')).slice(0, MAX_STEM_CHARS).join('')
    return attempt('definition.uncreatable', folder, () => {
      let file = `${stem}.md`
      for (let copy = 2; readWritten(join(real, file)) !== undefined; copy++) file = `${stem}-${copy}.md`
      replaceFile(join(real, file), plainText(text))
      return join(folder, file)
    })
  }

  update(path: string, version: string, text: string): Promise<void> {
    return this.#change(path, version, (real, written) => replaceFile(real, inStyleOf(written, text)))
  }

  delete(path: string, version: string): Promise<void> {
    return this.#change(path, version, () => rmSync(path))
  }

  /** Whether two files compete for a name within one folder, where neither is an override of the other. */
  areNeighbours(path: string, other: string): boolean {
    return this.#folderOf(path) !== undefined && this.#folderOf(path) === this.#folderOf(other)
  }

  async #change(path: string, version: string, act: (real: string, written: string) => void): Promise<void> {
    const real = await this.#writable(path)
    if (!real) throw invalid('definition.foreignFile', { path })
    const written = attempt('definition.unreadable', path, () => readWritten(real))
    if (written === undefined) throw conflict('definition.deletedMeanwhile', { path })
    if (versionOf(written) !== version) throw conflict('definition.changedMeanwhile', { path })
    attempt('definition.unwritable', path, () => act(real, written))
  }

  /** Its real path, unless a link leads out of the folder. */
  async #writable(path: string): Promise<string | undefined> {
    const folder = this.#folderOf(path)
    if (!folder || !isMarkdown(path) || resolve(path) !== path) return undefined
    const [real, realFolder] = await Promise.all([realPathOf(path), realPathOf(folder.path)])
    return isWithin(real, realFolder) ? real : undefined
  }

  #folderOf(path: string): { scope: EditableScope; path: string } | undefined {
    return this.#folders.find((folder) => isWithin(path, folder.path))
  }

  #homeOf(scope: EditableScope): string | undefined {
    return this.#folders.findLast((folder) => folder.scope === scope)?.path
  }
}

function attempt<Result>(
  failure: `definition.${'unreadable' | 'uncreatable' | 'unwritable'}`,
  path: string,
  work: () => Result,
): Result {
  try {
    return work()
  } catch (error) {
    throw invalid(failure, { path, cause: codedOf(error) })
  }
}
