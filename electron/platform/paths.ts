import { dirname, isAbsolute, join, relative, resolve, sep } from 'node:path'

/** Whether `path` is `folder` or lies below it. */
export function isWithin(path: string, folder: string): boolean {
  const route = relative(folder, path)
  return route !== '..' && !route.startsWith(`..${sep}`) && !isAbsolute(route)
}

/** The folder and each one above it, nearest first. */
export function lineage(folder: string): string[] {
  const parent = dirname(folder)
  return parent === folder ? [folder] : [folder, ...lineage(parent)]
}

/** Makes absolute a path that someone wrote in a file, where `~` is their home. */
export function resolveWritten(written: string, from: string, home: string): string {
  return /^~(?:$|[/\\])/.test(written) ? join(home, written.slice(1)) : resolve(from, written)
}

/** A path for a command or a pattern, where Windows' backslashes would be escapes. */
export function withSlashes(path: string): string {
  return path.replaceAll(sep, '/')
}

/** Relative inside the folder, and absolute outside it. */
export function shownPath(path: string, folder: string): string {
  return isWithin(path, folder) ? relative(folder, path) : path
}
