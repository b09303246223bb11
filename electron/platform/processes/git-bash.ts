import { win32 } from 'node:path'

/** The bash of Git for Windows. The one on PATH is usually WSL's, which sees another file system. */
export function gitBash(env: NodeJS.ProcessEnv, exists: (path: string) => boolean): string {
  const variable = (name: string): string =>
    Object.entries(env).find(([key]) => key.toUpperCase() === name)?.[1] ?? ''
  // git.exe is in cmd, bin or mingw64\bin.
  const roots = variable('PATH')
    .split(';')
    .filter((folder) => exists(win32.join(folder, 'git.exe')))
    .flatMap((folder) => [win32.join(folder, '..'), win32.join(folder, '../..')])
  const usual = [
    win32.join(variable('PROGRAMFILES'), 'Git'),
    win32.join(variable('LOCALAPPDATA'), 'Programs/Git'),
  ]
  const found = [
    variable('CLAUDE_CODE_GIT_BASH_PATH'),
    ...[...roots, ...usual].map((root) => win32.join(root, 'bin/bash.exe')),
  ].find((path) => win32.isAbsolute(path) && exists(path))
  if (found) return found
  throw new Error(
    'No bash was found. Install Git for Windows, or set CLAUDE_CODE_GIT_BASH_PATH to its bash.exe.',
  )
}
