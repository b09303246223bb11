import { appendFile, cp, mkdir, writeFile } from 'node:fs/promises'
import { dirname, join } from 'node:path'
import type { Problem } from '#shared/definitions'
import { readText } from '../platform/text-file'
import { entries, gitPath, isBare, type Git } from './git'
import { addProblem, stateFile } from './setup-state'
import { exists, readOptional, type Worktree } from './worktree'

// The ignored files that `.worktreeinclude` copies into a worktree. They are often secrets, and are never committed.

export async function copyIncluded(git: Git, { path, mainCheckout }: Worktree): Promise<void> {
  const copied: string[] = []
  const problems: Problem[] = []
  for (const file of await includedFiles(git, mainCheckout, problems)) {
    // The worktree's branch may track a file that the main checkout's ignores.
    if (await exists(join(path, file))) continue
    await cp(join(mainCheckout, file), join(path, file), { verbatimSymlinks: true })
    copied.push(file)
  }
  for (const problem of problems) await addProblem(path, `${problem.path}: ${problem.message}`)
  await writeFile(await stateFile(path, 'copied'), JSON.stringify(copied))
  if (copied.length > 0) await keepIgnored(git.with({ cwd: path }), copied)
}

export async function copiedFiles(git: Git, { path, mainCheckout }: Worktree): Promise<string[]> {
  const record = await readOptional(await stateFile(path, 'copied'))
  return record === undefined ? includedFiles(git, mainCheckout) : (JSON.parse(record) as string[])
}

/** The worktree's branch may not ignore them yet, and the agent's own `git add` would then take them. */
async function keepIgnored(git: Git, copied: string[]): Promise<void> {
  const untracked = new Set(await entries(git('ls-files', '-z', '--others', '--exclude-standard')))
  const patterns = copied
    .filter((file) => untracked.has(file))
    .map((file) => `/${file.replace(/[\\*?[ ]/g, '\\$&').replace(/[\r\n]/g, '?')}`)
  if (patterns.length === 0) return
  const exclude = await gitPath(git, 'info/exclude')
  await mkdir(dirname(exclude), { recursive: true })
  await appendFile(exclude, `\n# Copied into worktrees by .worktreeinclude\n${patterns.join('\n')}\n`)
}

async function includedFiles(git: Git, mainCheckout: string, problems: Problem[] = []): Promise<string[]> {
  const main = git.with({ cwd: mainCheckout })
  const { text = '' } = await readText(join(mainCheckout, '.worktreeinclude'), problems)
  // Git would read the file itself only as UTF-8.
  const patterns = text
    .split('\n')
    .map((line) => line.replace(/(?<!\\)\s+$/, ''))
    .filter((line) => /^[^#]/.test(line))
  if (patterns.length === 0 || (await isBare(main))) return []
  const [named, ignored] = await Promise.all([
    listIgnored(main, ...patterns.map((pattern) => `--exclude=${pattern}`)),
    listIgnored(main, '--exclude-standard', '--directory'),
  ])
  const isIgnored = (file: string): boolean =>
    ignored.some((entry) => (entry.endsWith('/') ? file.startsWith(entry) : file === entry))
  return named.filter(
    (file) => !file.endsWith('/') && !file.startsWith('.claude/worktrees/') && isIgnored(file),
  )
}

export function listIgnored(git: Git, ...options: string[]): Promise<string[]> {
  return entries(git('ls-files', '-z', '--others', '--ignored', ...options))
}
