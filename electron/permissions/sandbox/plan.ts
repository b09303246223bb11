/* oxlint-disable node/no-sync -- Look-ups of single names, each quicker than a turn of the event loop. */
import { existsSync, lstatSync, statSync } from 'node:fs'
import { basename, dirname, join } from 'node:path'
import { unlessThrown } from '#shared/errors'
import { isWithin, lineage, resolveWritten } from '../../platform/paths'
import { accessAt, realPath, TMP, type Access, type Layout } from '../../platform/sandbox/mounts'
import { needsPlaceholder } from '../../platform/sandbox/placeholders'

const SCRIPT = /\.(?:sh|[cm]?[jt]s|py|rb|pl)$/

/** A layout in the making. */
export class Plan {
  readonly layout: Layout

  constructor(tempFolder: string) {
    this.layout = { mounts: [], tempFolder, absentFolders: [], watched: [] }
  }

  isWritable(path: string): boolean {
    return accessAt(this.layout.mounts, path) === 'write'
  }

  add(written: string, access: Access): void {
    const stats = unlessThrown(() => statSync(written, { throwIfNoEntry: false }))
    if (stats) this.layout.mounts.push({ path: realPath(written), access, isFolder: stats.isDirectory() })
  }

  reveal(path: string): void {
    if (accessAt(this.layout.mounts, realPath(path)) === 'hide') this.add(path, 'read')
  }

  /**
   * Gives the command a `/tmp` of its own, unless that is a working folder. Of the real one, it still sees each entry
   * that leads to an open mount or to one of `needed`.
   */
  replaceTmp(needed: readonly string[]): void {
    const { layout } = this
    if (realPath(TMP) !== TMP || layout.mounts.some(({ path }) => isWithin(TMP, path))) return
    const entryOf = (path: string): string | undefined => /^\/tmp\/[^/]+/.exec(path)?.[0]
    const open = layout.mounts.flatMap(({ path, access }) => (access === 'hide' ? [] : path))
    const shown = new Set(
      [...open, ...needed, ...needed.map(realPath)].flatMap((path) => entryOf(path) ?? []),
    )
    layout.mounts = layout.mounts.filter(({ path }) => !entryOf(path) || shown.has(entryOf(path) ?? ''))
    for (const entry of shown)
      if (realPath(entry) === entry && !layout.mounts.some(({ path }) => path === entry))
        this.add(entry, 'read')
    this.add(TMP, 'private')
  }

  /** Keeps a path as it is: what it leads to, each link on the way there, or that nothing is there. */
  guard(written: string, kind?: 'folder'): void {
    const { mounts, absentFolders, watched } = this.layout
    const path = realPath(written)
    for (const step of path === written ? [] : lineage(written)) {
      const entry = join(realPath(dirname(step)), basename(step))
      if (this.isWritable(dirname(entry)) && unlessThrown(() => lstatSync(entry))?.isSymbolicLink())
        watched.push(entry)
    }
    if (!this.isWritable(path)) return
    if (
      kind === 'folder' &&
      existsSync(dirname(path)) &&
      (!existsSync(path) || statSync(path).isDirectory()) &&
      needsPlaceholder(path)
    ) {
      absentFolders.push(path)
      mounts.push({ path, access: 'read', isFolder: true })
    } else if (existsSync(path)) this.add(path, 'read')
    else watched.push(path)
  }

  /** Guards the scripts that a command line names. */
  guardNamedIn(command: string, folder: string, home: string): void {
    const words = command
      .replace(/["']/g, '')
      .replace(/\$\{?CLAUDE_PROJECT_DIR\}?/g, '.')
      .split(/[\s;&|()=]+/)
    for (const word of words.filter((each) => each.includes('/') || SCRIPT.test(each))) {
      const path = resolveWritten(word, folder, home)
      const stats = unlessThrown(() => statSync(path))
      const isScript = SCRIPT.test(word) || ((stats?.mode ?? 0) & 0o111) !== 0
      if (stats?.isFile() && isScript && !path.includes('/node_modules/')) this.guard(path)
    }
  }
}
