export function baseName(path: string): string {
  return path.split(/[/\\]/).findLast(Boolean) ?? path
}

/** `path` with `folder` at its start replaced by `mark`. */
function abbreviate(path: string, folder: string, mark: string): string {
  const rest = path.slice(folder.length)
  return folder && path.startsWith(folder) && /^([/\\]|$)/.test(rest) ? mark + rest : path
}

export function withTilde(path: string, home: string): string {
  return abbreviate(path, home, '~')
}

export function expandTilde(typed: string, home: string): string {
  return abbreviate(typed.trim(), '~', home)
}

/** A file's path as short as it can be told: from the folder if it is inside, else from home. */
export function shortPath(path: string, folder: string, home: string): string {
  const inside = abbreviate(path, folder, '')
  return inside && inside !== path ? inside.slice(1) : withTilde(path, home)
}

export function isAbsolute(path: string): boolean {
  return /^([/\\]|[a-z]:[/\\])/i.test(path)
}
