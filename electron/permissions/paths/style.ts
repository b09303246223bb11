import { posix, win32 } from 'node:path'

/**
 * The gate reasons about POSIX paths alone. On Windows they are spelled as rules and Git's bash spell them:
 * `C:\Users` is `/c/Users`.
 */
export interface PathStyle {
  /** The POSIX form of a native path, or of a word in a command. */
  fromNative: (path: string) => string
  /** Undefined for a path that is on no drive, which the gate must not touch: it may name another machine. */
  toNative: (path: string) => string | undefined
  /** The path that a file tool makes of these parts, in POSIX form. */
  resolve: (...parts: string[]) => string
  /** False if the system may take this absolute path for another, in a way that no link shows. */
  isPlain: (path: string) => boolean
  /** Whether this is a root, or a folder directly in one. */
  isAtTop: (path: string) => boolean
  /** The name that rules know a program by. */
  program: (word: string) => string
}

const POSIX: PathStyle = {
  fromNative: (path) => path,
  toNative: (path) => path,
  resolve: (...parts) => posix.resolve(...parts),
  isPlain: () => true,
  isAtTop: (path) => posix.dirname(path) === '/',
  program: (word) => posix.basename(word),
}

const ON_DRIVE = /^\/([a-z])(?:\/|$)/i
/** A stream or a drive's own folder, a last dot or space, which Windows drops, and the names of devices. */
const AMBIGUOUS_NAME = /[:\\]|[. ]$|^(?:con(?:in\$|out\$)?|prn|aux|nul|(?:com|lpt)[\d¹²³]) *(?:\.|$)/i

const WINDOWS: PathStyle = {
  fromNative: (path) =>
    path
      .replaceAll('\\', '/')
      .replace(/^\/\//, '/UNC/')
      .replace(/^([a-z]):(?=\/)/i, (_, drive: string) => `/${drive.toLowerCase()}`),
  toNative: (path) =>
    ON_DRIVE.test(path)
      ? path.replace(ON_DRIVE, (_, drive: string) => `${drive.toUpperCase()}:/`).replaceAll('/', '\\')
      : undefined,
  resolve: (...parts) => WINDOWS.fromNative(win32.resolve(...parts)),
  // Above a drive lie bash's own mounts, such as /tmp.
  isPlain: (path) =>
    ON_DRIVE.test(path) &&
    posix.normalize(path).startsWith(path.slice(0, 2)) &&
    ON_DRIVE.test(posix.normalize(path)) &&
    path.split('/').every((name) => /^\.\.?$/.test(name) || !AMBIGUOUS_NAME.test(name)),
  isAtTop: (path) => path.split('/').length <= 3,
  program: (word) => win32.basename(word).replace(/\.exe$/i, ''),
}

export const pathStyle = process.platform === 'win32' ? WINDOWS : POSIX

/** The rest of a normalised path below a folder: empty for the folder itself, undefined if it is elsewhere. */
export function relativeInside(folder: string, path: string): string | undefined {
  if (path === folder) return ''
  const prefix = folder.endsWith('/') ? folder : `${folder}/`
  return path.startsWith(prefix) ? path.slice(prefix.length) : undefined
}

export function isInside(folder: string, path: string): boolean {
  return relativeInside(folder, path) !== undefined
}

/** Some file systems ignore case and Unicode form, so every check that forbids a path compares these. */
export function foldCase(path: string): string {
  return path.normalize('NFC').toLowerCase()
}
