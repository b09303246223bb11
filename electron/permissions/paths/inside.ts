/** The rest of a normalised path below a folder: empty for the folder itself, undefined if it is elsewhere. */
export function below(folder: string, path: string): string | undefined {
  if (path === folder) return ''
  const prefix = folder.endsWith('/') ? folder : `${folder}/`
  return path.startsWith(prefix) ? path.slice(prefix.length) : undefined
}

export function isInside(folder: string, path: string): boolean {
  return below(folder, path) !== undefined
}

/** One spelling for names that some file systems take as the same. Whatever forbids compares these. */
export function folded(path: string): string {
  return path.normalize('NFC').toLowerCase()
}
