import { readdirSync, readFileSync, realpathSync, statSync, type Dirent, type Stats } from 'node:fs'
import { basename, dirname, join, sep } from 'node:path'
import type { ImportProblem } from '#shared/archive'
import { errorCode, unlessThrown } from '#shared/errors'
import { coded, worded } from '#shared/language/coded'
import { fileFault } from '../file-faults'
import type { Cursor } from '../../store/imports'
import { metaSchema, type Meta } from './format'
import { startsTeammate, readHead, type Head } from './heads'

export const LEAD = 'lead'
/** The record of the model calls that belong to no agent. */
export const MODEL_CALLS = 'model-calls'

const UUID = /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/i
const TRANSCRIPT = /\.jsonl$|^calls\.jsonl\.record$/i
const SKIPPED_FOLDERS = new Set(['node_modules', '.git'])

export interface SourceFile {
  path: string
  /** Unique within its session: `LEAD`, `MODEL_CALLS`, an agent's id or a teammate's session id. */
  key: string
  size: number
  modifiedAt: number
  head: Head
  meta: Meta
}

/** One Claude Code session, as the files that make it up. */
export interface Source {
  id: string
  /** What its ids in Treeline are derived from: `id`, unless another conversation has that. */
  identity: string
  /** The project's folder, which holds the lead's file if there is one. */
  folder: string
  /** The lead's first, and a parent's before its children's where the files tell. */
  files: SourceFile[]
  /** The titles in the whole project's heads, by the uuid of the line that they describe. */
  summaries: ReadonlyMap<string, string>
}

export function sizeOf({ files }: Source): number {
  return files.reduce((total, { size }) => total + size, 0)
}

export function modifiedAt({ files }: Source): number {
  return files.reduce((latest, file) => Math.max(latest, file.modifiedAt), 0)
}

export function openingOf({ files: [first] }: Source): string | undefined {
  return first?.key === LEAD ? first.head.opening : undefined
}

/** If the archive holds a different conversation under this id, returns the source with a distinct identity. */
export function withOwnIdentity(source: Source, cursor: Cursor | undefined): Source | undefined {
  const opening = openingOf(source)
  const isOther = opening !== undefined && (cursor?.opening ?? opening) !== opening
  return isOther ? { ...source, identity: `${source.identity} ${opening}` } : undefined
}

/** The transcripts in a folder and, down to `depth`, in those below it. Links are followed, to each folder once. */
export function listTranscripts(
  folder: string,
  problems: ImportProblem[],
  depth = Infinity,
  visited = new Set<string>(),
): string[] {
  try {
    const real = realpathSync.native(folder)
    if (visited.has(real)) return []
    visited.add(real)
    // A folder that is here both as itself and through a link is known by its own name.
    const entries = readdirSync(folder, { withFileTypes: true }).sort(
      (a, b) => Number(a.isSymbolicLink()) - Number(b.isSymbolicLink()),
    )
    return entries.flatMap((entry) => {
      const path = join(folder, entry.name)
      if (!isFolder(entry, path, problems))
        return TRANSCRIPT.test(entry.name) && entry.name !== 'journal.jsonl' ? [path] : []
      const continues = depth > 0 && !SKIPPED_FOLDERS.has(entry.name)
      return continues ? listTranscripts(path, problems, depth - 1, visited) : []
    })
  } catch (error) {
    if (errorCode(error) !== 'ENOENT') {
      problems.push({ path: folder, ...worded(coded('import.unlistable', { cause: fileFault(error) })) })
    }
    return []
  }
}

function isFolder(entry: Dirent, path: string, problems: ImportProblem[]): boolean {
  if (!entry.isSymbolicLink()) return entry.isDirectory()
  try {
    return statSync(path).isDirectory()
  } catch (error) {
    const fault = errorCode(error) === 'ENOENT' ? coded('file.brokenLink') : fileFault(error)
    problems.push({ path, ...worded(coded('import.badLink', { cause: fault })) })
    return false
  }
}

/** The sessions in a folder and below it, or the one that a file belongs to, oldest first. */
export function discover(path: string, problems: ImportProblem[]): Source[] {
  const finder = new Finder()
  if (statSync(path).isDirectory()) return finder.group(listTranscripts(path, problems))
  // Its subagents, its teammates and its title may be in any file beside it.
  const folder = projectFolderOf(path)
  const own = sessionFolderOf(path) ?? join(folder, stem(path))
  const paths = [
    path,
    ...listTranscripts(folder, [], 0),
    ...(own === path ? [] : listTranscripts(join(own, 'subagents'), problems)),
  ]
  return finder.group([...new Set(paths)]).filter(({ files }) => files.some((file) => file.path === path))
}

/** Sorts files into sessions. It remembers what it has read, so asking again costs a `stat` per file. */
export class Finder {
  readonly #heads = new Map<string, Head>()
  /** Whether a lead's file starts a teammate. A negative answer holds only for the file's size at the time. */
  readonly #started = new Map<string, boolean>()

  group(paths: readonly string[]): Source[] {
    const files = paths.flatMap((path) => this.#describe(path) ?? [])
    const summaries = new Map(files.flatMap(({ head }) => head.summaries))
    const leads = new Map(
      files.filter(({ key }) => key === LEAD).map((file) => [withoutExtension(file.path), file]),
    )
    const sources = new Map<string, Source>()
    const joined = new Map(
      [...leads.values()].map((file) => [file, this.#leadOf(file, leads.values()) ?? file]),
    )
    for (const file of files) {
      const sessionFolder = sessionFolderOf(file.path)
      const owner = file.key === LEAD ? file : leads.get(sessionFolder ?? '')
      const lead = owner && joined.get(owner)
      const id = lead ? idOf(lead) : (file.head.sessionId ?? stem(sessionFolder ?? file.path))
      const folder = projectFolderOf((lead ?? file).path)
      const sourceKey = JSON.stringify([folder, id])
      const source = sources.get(sourceKey) ?? { id, identity: id, folder, files: [], summaries }
      sources.set(sourceKey, source)
      source.files.push(owner === file && lead !== file ? { ...file, key: idOf(file) } : file)
    }
    for (const source of sources.values()) source.files = inReadingOrder(source.files)
    return [...sources.values()].sort((a, b) => startOf(a) - startOf(b))
  }

  #describe(path: string): SourceFile | undefined {
    const stats = statOf(path)
    if (!stats?.isFile()) return undefined
    const head = this.#heads.get(path) ?? readHead(path)
    // The head of a file that has only just been begun may still change.
    if (head.startedAt !== undefined && !head.seemsWarmUp) this.#heads.set(path, head)
    const agentId = /^agent-(.+)/.exec(stem(path))?.[1]
    const key = path.endsWith('.record')
      ? MODEL_CALLS
      : (agentId ?? (sessionFolderOf(path) ? stem(path) : LEAD))
    return {
      path,
      key,
      size: stats.size,
      modifiedAt: stats.mtimeMs,
      head,
      meta: key === LEAD ? {} : readMeta(path),
    }
  }

  /** The session that a teammate's own file belongs to: the latest earlier one that started that teammate. */
  #leadOf(
    { head: { teammate, startedAt = Infinity }, path }: SourceFile,
    all: Iterable<SourceFile>,
  ): SourceFile | undefined {
    if (!teammate) return undefined
    return [...all]
      .filter(({ head }) => !head.teammate && (head.startedAt ?? 0) <= startedAt)
      .filter((lead) => dirname(lead.path) === dirname(path))
      .sort((a, b) => (b.head.startedAt ?? 0) - (a.head.startedAt ?? 0))
      .find((lead) => {
        const pair = JSON.stringify([lead.path, teammate])
        const attempt = `${pair}${lead.size}`
        const started =
          this.#started.get(pair) ?? this.#started.get(attempt) ?? startsTeammate(lead.path, teammate)
        this.#started.set(started ? pair : attempt, started)
        return started
      })
  }
}

/** Undefined for a file that is gone, or a link that leads nowhere. */
export function statOf(path: string): Stats | undefined {
  return unlessThrown(() => statSync(path))
}

/** Without a readable one, the agent is still linked by its parent's transcript. */
function readMeta(transcript: string): Meta {
  const text = (): string =>
    new TextDecoder().decode(readFileSync(`${withoutExtension(transcript)}.meta.json`))
  return unlessThrown(() => metaSchema.parse(JSON.parse(text()))) ?? {}
}

/** A fork's first lines may carry its origin's id, so the file's name comes first if it is an id. */
function idOf({ path, head }: SourceFile): string {
  return UUID.test(stem(path)) ? stem(path) : (head.sessionId ?? stem(path))
}

/** Of two copies of one file, only the longer is read. */
function inReadingOrder(files: SourceFile[]): SourceFile[] {
  const longest = new Map(files.toSorted((a, b) => a.size - b.size).map((file) => [file.key, file]))
  const depth = ({ key, meta }: SourceFile): number => (key === LEAD ? -1 : (meta.spawnDepth ?? 1))
  const position = ({ meta }: SourceFile): number => meta.treelinePosition ?? 0
  return [...longest.values()].sort(
    (a, b) =>
      position(a) - position(b) ||
      depth(a) - depth(b) ||
      (a.head.startedAt ?? 0) - (b.head.startedAt ?? 0) ||
      a.key.localeCompare(b.key),
  )
}

function startOf(source: Source): number {
  return source.files[0]?.head.startedAt ?? modifiedAt(source)
}

function withoutExtension(path: string): string {
  return path.replace(/\.jsonl$/i, '')
}

function stem(path: string): string {
  return basename(withoutExtension(path))
}

/** `{project}/{sessionId}`, for a file in its `subagents` folder. */
function sessionFolderOf(path: string): string | undefined {
  const end = path.lastIndexOf(`${sep}subagents${sep}`)
  return end < 0 || UUID.test(stem(path)) ? undefined : path.slice(0, end)
}

function projectFolderOf(path: string): string {
  return dirname(sessionFolderOf(path) ?? path)
}
