export function baseName(path: string): string {
  return path.split(/[/\\]/).findLast(Boolean) ?? path
}

/** The folder that holds a file. */
export function dirName(path: string): string {
  return path.slice(0, -baseName(path).length)
}

/** `path` with `folder` at its start replaced by `mark`. */
function replaceStart(path: string, folder: string, mark: string): string {
  const rest = path.slice(folder.length)
  return folder && path.startsWith(folder) && /^([/\\]|$)/.test(rest) ? mark + rest : path
}

export function withTilde(path: string, home: string): string {
  return replaceStart(path, home, '~')
}

/** The path that a typed or pasted one stands for. Copying a path often brings quotes along. */
export function typedPath(typed: string, home: string): string {
  return replaceStart(typed.trim().replace(/^(["'])(.*)\1$/, '$2'), '~', home)
}

/** A file's path as short as it can be told: from the folder if it is inside, else from home. */
export function shortPath(path: string, folder: string, home: string): string {
  const inside = replaceStart(path, folder, '')
  return inside && inside !== path ? inside.slice(1) : withTilde(path, home)
}

export function isAbsolute(path: string): boolean {
  return /^([/\\]|[a-z]:[/\\])/i.test(path)
}
