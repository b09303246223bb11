import type { Stats } from 'node:fs'
import { readdir, readlink, realpath, stat } from 'node:fs/promises'
import { folded } from './inside'
import { spelling } from './spelling'

// The file system, in the gate's spelling of paths. Whatever cannot be had is undefined.

export function statsOf(path: string): Promise<Stats | undefined> {
  return look(path, (native) => stat(native))
}

export function namesInFolder(path: string): Promise<string[] | undefined> {
  return look(path, (native) => readdir(native))
}

export function realPath(path: string): Promise<string | undefined> {
  return look(path, async (native) => spelling.fromNative(await realpath(native)))
}

/** What the link at `path` holds. On Windows a short name, such as `GIT~1`, is a link to the long one. */
export async function linkTarget(path: string): Promise<string | undefined> {
  const target = await look(path, async (native) => spelling.fromNative(await readlink(native)))
  if (target !== undefined || process.platform !== 'win32') return target
  const real = await realPath(path)
  return real !== undefined && folded(real) !== folded(path) && real !== `${path}/` ? real : undefined
}

async function look<Found>(
  path: string,
  ask: (native: string) => Promise<Found>,
): Promise<Found | undefined> {
  const native = spelling.toNative(path)
  return native === undefined ? undefined : ask(native).catch(() => undefined)
}
