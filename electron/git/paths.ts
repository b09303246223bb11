// Paths as git lists them: from the top of a checkout, with slashes.

/** The folders above a path, the nearest last. */
export function foldersAbove(path: string): string[] {
  return Array.from(path.matchAll(/\//g), ({ index }) => path.slice(0, index))
}

/** Whether the path is one of these, or lies in one of those that end in a slash. */
export function isAmong(paths: ReadonlySet<string>, path: string): boolean {
  for (let end = path.indexOf('/'); end !== -1; end = path.indexOf('/', end + 1))
    if (paths.has(path.slice(0, end + 1))) return true
  return paths.has(path)
}
