import picomatch from 'picomatch'

/**
 * Matches relative paths. ripgrep's own globs are not used, since one such as `*` overrides .gitignore.
 * Names are compared in one Unicode form, because macOS and its users spell accents differently.
 */
export function globMatcher(pattern: string): (path: string) => boolean {
  const glob = pattern.normalize()
  // Parentheses are common in folder names, and picomatch would read them as a group.
  const literal = /[?*+@!]\(|\\/.test(glob) ? glob : glob.replace(/[()]/g, '[$&]')
  const matches = picomatch(literal, { dot: true, nonegate: true, posix: true })
  return (path) => matches(path.normalize())
}
