import { existsSync } from 'node:fs'
import { mkdtemp, rm, writeFile } from 'node:fs/promises'
import { basename, join } from 'node:path'
import { execa } from 'execa'
import { expect, test } from 'vitest'
import { openSession, startObedient } from '#testing/contained'

test('/tmp is the session’s own, for its commands and its file tools alike', async () => {
  const treeline = await startObedient()
  const real = await mkdtemp('/tmp/treeline-real-')
  treeline.onClose(() => rm(real, { recursive: true }))
  await writeFile(join(real, 'notes'), 'the user’s')
  const [{ bash, make, item }, other] = [await openSession(treeline), await openSession(treeline)]
  const own = `/tmp/${basename(treeline.root)}-own`

  expect(await bash(`echo oak > ${own}.log`)).toMatch(/^ok/)
  expect(await bash(`cat ${own}.log "$TMPDIR"/${basename(own)}.log`)).toBe('ok: oak\noak')
  expect(await make('Read', { file_path: `${own}.log` })).toMatch(/^ok: .*oak/)
  expect(await make('Write', { file_path: `${own}.sh`, content: 'echo ash' })).toMatch(/^ok/)
  expect(await bash(`sh ${own}.sh`)).toBe('ok: ash')
  expect([`${own}.log`, `${own}.sh`].map(existsSync)).toEqual([false, false])
  expect(await other.bash(`cat ${own}.log`)).toMatch(/^error/)

  expect(await bash(`cat ${real}/notes`)).toMatch(/^denied/)
  expect((await item()).reason).toContain(`reading ${real}/notes.`)
  expect(await make('Read', { file_path: `${real}/notes` })).toBe('asked')
})

test.for([undefined, 'oak'])(
  'git passes over hidden files, tracked or not (worktree: %s)',
  async (worktree) => {
    const deny = ['Read(./.env*)', 'Read(./vault/**)', 'Read(*.pem)']
    const treeline = await startObedient({
      files: {
        '.env.example': 'A=\n',
        'vault/one': 'SECRET',
        'a.txt': '',
        'other.sh': 'git init -q /tmp/other && cd /tmp/other && touch .env && git status --short',
      },
      homeFiles: { '.config/git/ignore': '*.swp\n' },
    })
    const { session, bash } = await openSession(treeline, { sandbox: true, worktree, disallowedTools: deny })
    const git = async (...args: string[]) =>
      (await execa('git', args, { cwd: session.cwd, env: treeline.env, extendEnv: false })).stdout
    for (const name of ['.env', '.env.example', "it's [a].pem", 'a.swp'])
      await writeFile(join(session.cwd, name), 'SECRET')

    expect(await bash('git status --short')).toBe('ok: [No output]')
    const work =
      'echo a > a.txt && git stash -u -q && git stash pop -q && echo b > b.txt && git add -A && git commit -qm B && git rebase -qf HEAD~'
    expect(await bash(work)).toMatch(/^ok/)
    expect(await git('show', '--name-only', '--format=%s')).toBe('B\n\na.txt\nb.txt')
    expect(await git('status', '--short')).toBe(` M .env.example\n?? .env\n?? "it's [a].pem"`)
    expect(await bash('git commit -m Nothing')).toMatch(/^error/)
    expect(await bash('sh other.sh')).toMatch('ok: ?? .env')
  },
)

test('what was blocked is a denial in another language, and with errors thrown away', async () => {
  const treeline = await startObedient({
    env: { LC_ALL: 'C.UTF-8', LANGUAGE: 'de' },
    files: { 'read.sh': 'cat ~/.npmrc', 'write.sh': 'touch ~/outside' },
    homeFiles: { '.npmrc': 'SECRET' },
  })
  const { bash } = await openSession(treeline)
  expect(await bash('sh read.sh')).toMatch(/^denied: .*reading .*npmrc/)
  expect(await bash('sh write.sh')).toMatch(/^denied: .*writing .*outside/)
  expect(await bash('grep registry ~/.npmrc 2>/dev/null')).toMatch(/^denied: .*reading .*npmrc/)
  expect(await bash('python3 -c "import socket; socket.socket(socket.AF_UNIX)"')).toMatch(
    /^denied: .*Unix socket/,
  )
  expect(await bash('ls ~/.npmrc; grep oak absent 2>/dev/null')).toMatch(/^error/)
})

test('more hidden files than bubblewrap can mount get a refusal that says so', async () => {
  const files = Object.fromEntries(Array.from({ length: 3000 }, (_, index) => [`${index}.pem`, '']))
  const treeline = await startObedient({ files, git: false })
  const { bash } = await openSession(treeline, { sandbox: true, disallowedTools: ['Read(*.pem)'] })
  expect(await bash('true')).toMatch(/^error: .*more files than the sandbox can guard/)
})

test('neither a link in /tmp nor git’s list of ignored files brings a hidden file into view', async () => {
  const treeline = await startObedient({
    git: false,
    files: {
      '.env': '',
      'plant.sh': 'ln -s ~/.npmrc /tmp/link; git init -q; git config core.excludesFile ~/.npmrc',
      'look.sh': 'cd "$(dirname "$(git config --get-regexp ^includeif | cut -d" " -f2)")"; cat *',
    },
    homeFiles: { '.npmrc': 'SECRET' },
  })
  const { bash, make } = await openSession(treeline, { sandbox: true, disallowedTools: ['Read(.env)'] })
  expect(await bash('sh plant.sh')).toMatch(/^ok/)
  expect(await bash('sh look.sh')).toMatch(/^ok: \[core\](?![^]*SECRET)/)
  expect(await make('Read', { file_path: '/tmp/link' })).toMatch(/^denied/)
})
