import { execFileSync } from 'node:child_process'
import { mkdirSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { bash, gateFolders } from '#testing/gate'

const { root, home, decide, verdict } = await gateFolders([])

/** A repository with one commit for each set of files. Null removes a file. */
function repository(name: string, ...commits: Record<string, string | null>[]) {
  const cwd = join(root, name)
  const identity = ['-c', 'user.name=Ana', '-c', 'user.email=ana@example.test']
  const git = (...args: string[]) =>
    execFileSync('git', [...identity, ...args], { cwd, env: { PATH: process.env.PATH, HOME: home } })
      .toString()
      .trim()
  const write = (path: string, text: string) => {
    mkdirSync(dirname(join(cwd, path)), { recursive: true })
    writeFileSync(join(cwd, path), text)
  }
  mkdirSync(cwd)
  git('init', '-qb', 'main')
  for (const files of commits) {
    for (const [path, text] of Object.entries(files)) {
      if (text === null) git('rm', '-q', path)
      else write(path, text)
    }
    git('add', '-Af')
    git('commit', '-qm', 'Change')
  }
  return { git, write, setup: { cwd, deny: ['Read(.env)'], allow: ['Bash(git *)'] } }
}

const PRINTING = [
  'git diff',
  'git diff HEAD~1 -- .',
  'git diff --stat -U1',
  'git diff --stat --check',
  'git diff --src-prefix --stat',
  'git show',
  'git log -p',
  'git log -3 -U3 -- .',
  'git log --cc',
  'git log --patch-with-stat --all',
  "git log -p -- '*.env'",
  'git log -p --follow -- src/app.ts',
  'git status -vv',
  'git grep KEY',
  'git grep -e KEY HEAD',
  'git stash show',
  'git stash show -p',
  'git stash list -p',
  'git reflog -p',
  'git diff-tree -p HEAD',
  'git diff-index -p HEAD',
  'git cat-file --batch-all-objects --batch',
  'git format-patch -1 --stdout',
  'git archive HEAD',
  'git commit --dry-run -v',
  'git my-alias',
  'git -C src diff',
]

describe('with a denied file tracked', () => {
  const { git, setup } = repository(
    'tracked',
    { 'src/app.ts': '1', '.gitignore': '.env' },
    { '설정/.env': 'KEY=1', 'src/app.ts': '2' },
  )
  const blob = git('rev-parse', 'HEAD:설정/.env')

  test.each([...PRINTING, `git cat-file -p ${blob}`, `git show --stat ${blob}`])(
    '%s asks',
    async (command) => {
      expect(await decide(bash(command), setup)).toMatchObject({
        decision: 'ask',
        reason: expect.stringContaining('Git may print 설정/.env'),
      })
    },
  )

  test.each([
    'git status && git log --oneline --all && git stash list',
    'git diff --stat && git show --name-only HEAD && git stash show --stat',
    'git diff HEAD -- src',
    'git log -p src',
    "git log -p -- . ':!*.env'",
    'git grep KEY -- src',
    'git show HEAD~1',
    'git show HEAD:src/app.ts',
    'git blame src/app.ts',
    'git add -A && git commit -m Change',
  ])('%s goes ahead', async (command) => {
    expect(await verdict(bash(command), setup)).toBe('allow')
  })

  test('a path in a revision starts at the top of the repository', async () => {
    const below = { cwd: join(setup.cwd, 'src'), deny: [`Read(/${setup.cwd}/설정/**)`] }
    expect(await verdict(bash('git show HEAD:설정/.env'), below)).toBe('ask')
  })
})

describe('with a denied file that was never tracked', () => {
  const { write, setup } = repository('untracked', { 'src/app.ts': '1' }, { 'src/app.ts': '2' })
  write('.env', 'KEY=1')

  test.each(PRINTING)('%s goes ahead', async (command) => {
    expect(await verdict(bash(command), setup)).toBe('allow')
  })

  test.each([
    ['git add -A && git diff --cached', 'ask'],
    ['git stash -u; git stash show -p -u', 'ask'],
    ['git grep --untracked KEY', 'ask'],
    ['git diff ../home .', 'ask'],
    ['git blame -S .env src/app.ts', 'deny'],
    ['git config -f .env --list', 'deny'],
    ['git hash-object -w .env', 'deny'],
  ])('%s: %s', async (command, expected) => {
    expect(await verdict(bash(command), setup)).toBe(expected)
  })
})

describe('with a denied file only in the history', () => {
  const { git, setup } = repository('history', { '.env': 'KEY=1', a: '1' }, { '.env': null }, { a: '2' })
  git('branch', 'old', 'HEAD~2')

  test.each([
    ['git diff && git show && git log -p -1 && git grep KEY', 'allow'],
    ['git log -p -n 2', 'ask'],
    ['git log -p -1 --skip 1', 'ask'],
    ['git show HEAD~1', 'ask'],
    ['git show -2', 'ask'],
    ['git show old..main', 'ask'],
    ['git diff old', 'ask'],
    ['git grep KEY old', 'ask'],
    ['git checkout old && git show', 'ask'],
  ])('%s: %s', async (command, expected) => {
    expect(await verdict(bash(command), setup)).toBe(expected)
  })
})

test.each([
  ['submodule.recurse', 'true', 'git grep KEY'],
  ['diff.submodule', 'diff', 'git show'],
])("with %s set, a submodule's denied file counts", async (key, value, command) => {
  const inner = repository(`in-${key}`, { '.env': 'KEY=1' }).setup.cwd
  const { git, setup } = repository(key, { 'src/app.ts': '1' })
  git('-c', 'protocol.file.allow=always', 'submodule', 'add', '-q', inner, 'lib')
  git('commit', '-qm', 'Submodule')
  expect(await verdict(bash(command), setup)).toBe('allow')
  git('config', key, value)
  expect(git(...command.split(' ').slice(1))).toContain('KEY=1')
  expect(await verdict(bash(command), setup)).toBe('ask')
  expect(await verdict(bash(`${command} -- src`), setup)).toBe('allow')
})

test('before the first commit, and outside a repository, git has nothing to print', async () => {
  const command = bash('git diff; git log -p; git show; git stash show -p')
  expect(await verdict(command, repository('empty').setup)).toBe('allow')
  expect(await verdict(command, { deny: ['Read(.env)'] })).toBe('allow')
})
