import { constants, existsSync } from 'node:fs'
import { cp, mkdir, readdir, realpath, rename, rm, symlink } from 'node:fs/promises'
import { createRequire } from 'node:module'
import { basename, dirname, join } from 'node:path'
import type { Build } from '#shared/builds'
import { copyOf, NATIVE_PACKAGES } from '../../client/builds'
import type { DataFolder } from '../../client/data-folder'

/**
 * Copies a build into the data folder and returns the copy's path. An install or a rebuild can replace the
 * original at any moment, but workers, lazily loaded code and the page must match their supervisor.
 */
export async function copyBuild(programs: string, build: Build, folder: DataFolder): Promise<string> {
  const copy = copyOf(build, folder)
  if (programs === copy) return copy
  const draft = join(folder.builds, 'draft')
  try {
    await remove(draft)
    await mkdir(draft, { recursive: true })
    const options = { recursive: true, mode: constants.COPYFILE_FICLONE }
    await Promise.all([
      ...['node', 'renderer'].map((part) => cp(join(programs, '..', part), join(draft, part), options)),
      ...NATIVE_PACKAGES.map((name) => linkPackage(name, programs, draft)),
    ])
    await remove(dirname(copy))
    await rename(draft, dirname(copy))
    return copy
  } catch {
    // On a full disk the user must still be able to read and delete sessions.
    await remove(draft).catch(() => undefined)
    return programs
  }
}

/** Removes every copy but that of `kept`. */
export async function removeCopies(folder: DataFolder, kept?: Build): Promise<void> {
  const keptName = kept && basename(dirname(copyOf(kept, folder)))
  const names = (await readdir(folder.builds).catch(() => [])).filter((name) => name !== keptName)
  await Promise.allSettled(names.map((name) => remove(join(folder.builds, name))))
}

async function linkPackage(name: string, programs: string, copy: string): Promise<void> {
  const places = createRequire(join(programs, 'supervisor.js')).resolve.paths(name) ?? []
  const installed = places.map((place) => join(place, name)).find(existsSync)
  if (!installed) return
  const link = join(copy, 'node_modules', name)
  await mkdir(dirname(link), { recursive: true })
  await symlink(await realpath(installed), link, 'junction')
}

function remove(path: string): Promise<void> {
  return rm(path, { recursive: true, force: true })
}
