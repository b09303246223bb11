import { realpathSync } from 'node:fs'
import { basename, dirname, join, relative } from 'node:path'
import { unlessThrown } from '#shared/errors'
import { isWithin, lineage } from '../paths'

/** In the sandbox, the session's temporary folder stands here too. */
export const TMP = '/tmp'

/**
 * From the loosest. A `private` folder shows the session's temporary one instead. What is written to a `scratch`
 * folder is thrown away with the command.
 */
const ACCESSES = ['write', 'private', 'scratch', 'read', 'hide'] as const
export type Access = (typeof ACCESSES)[number]

/** What a command may do at a real path that exists, and below it. The rest of the disk it may read. */
export interface Mount {
  path: string
  access: Access
  isFolder: boolean
}

/** A command's view of the disk. */
export interface Layout {
  mounts: Mount[]
  tempFolder: string
  /** Folders that do not exist, and that it must not fill. */
  absentFolders: string[]
  /** Names that no mount can guard, since they are links or nothing has them yet. */
  watched: string[]
}

/** The deepest mount decides, and of two at one path the stricter. */
export function accessAt(mounts: readonly Mount[], path: string): Access {
  return (
    mounts
      .filter((mount) => path.startsWith(mount.path) && isWithin(path, mount.path))
      .sort(byPrecedence)
      .at(-1)?.access ?? 'read'
  )
}

function byPrecedence(a: Mount, b: Mount): number {
  return a.path.length - b.path.length || ACCESSES.indexOf(a.access) - ACCESSES.indexOf(b.access)
}

/** Where a path of the sandbox's own `/tmp` is on the host. Undefined for any other. */
export function inPrivateTmp({ mounts, tempFolder }: Layout, path: string): string | undefined {
  return accessAt(mounts, path) === 'private' ? join(tempFolder, relative(TMP, path)) : undefined
}

/** The path with the links resolved in as much of it as exists. */
export function realPath(path: string): string {
  return unlessThrown(() => realpathSync.native(path)) ?? join(realPath(dirname(path)), basename(path))
}

/** Bubblewrap's arguments for the mounts. */
export function mountArguments({ mounts: given, tempFolder }: Layout): string[] {
  const mounts = [...new Map(given.toSorted(byPrecedence).map((mount) => [mount.path, mount])).values()]
  const above = new Set(mounts.flatMap(({ path }) => lineage(dirname(path))))
  const writable = mounts.filter(({ access }) => access === 'write')
  // A mount point cannot be renamed, even once it is covered. So no folder can be moved away with a guard in it.
  const pins = [...above].filter((folder) => accessAt(writable, folder) === 'write')
  const hiddenFolders = mounts.filter(({ access, isFolder }) => access === 'hide' && isFolder)

  const argumentsOf = ({ path, access, isFolder }: Mount): string[] => {
    if (access === 'private') return ['--bind', tempFolder, path]
    if (access === 'scratch') return ['--tmpfs', path]
    if (access !== 'hide') return [access === 'write' ? '--bind' : '--ro-bind', path, path]
    // Reading is refused. If it looked empty, git would take its files for deleted.
    return isFolder
      ? ['--perms', above.has(path) ? '0111' : '0000', '--tmpfs', path]
      : ['--ro-bind', '/dev/null', path]
  }
  return [
    ...['/', ...pins].flatMap((path) => ['--ro-bind', path, path]),
    ...mounts.flatMap(argumentsOf),
    ...hiddenFolders.flatMap(({ path }) => ['--remount-ro', path]),
  ]
}
