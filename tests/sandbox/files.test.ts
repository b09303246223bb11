import { existsSync } from 'node:fs'
import { mkdir, readdir, readFile, readlink, symlink, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { execa } from 'execa'
import { expect, test } from 'vitest'
import { openSession, startObedient } from '#testing/contained'
import { fileIn } from '#testing/probes'
import type { TestTreeline } from '#testing/treeline'
import { spawnTreeline } from '#testing/vitest'
import { call } from '../../electron/demo/script'

const git = async ({ project, env }: TestTreeline, ...args: string[]) =>
  (await execa('git', args, { cwd: project, env, extendEnv: false })).stdout

test('a command writes in its folders and commits with no prompt, and what else it writes is a denial', async () => {
  const treeline = await startObedient({ files: { 'src/a.txt': 'a\n' } })
  const { session, bash, make, item, allow } = await openSession(treeline)
  expect(session.sandbox).toBe(true)

  expect(await bash('echo b > src/b.txt && echo t > "$TMPDIR/t" && git add -A && git commit -qm B')).toMatch(
    /^ok/,
  )
  expect(await git(treeline, 'show', '--name-only', '--format=%s')).toBe('B\n\nsrc/b.txt')
  expect(await bash('cd src')).toMatch(/^ok/)
  expect(await bash('cat b.txt "$TMPDIR/t"; cd ..')).toMatch(/^ok: b\nt/)
  expect(await make('Write', { file_path: 'notes.txt', content: 'oak' })).toMatch(/^ok/)
  expect(
    await bash('git stash -u -q && git stash pop -q >/dev/null && git clean -fdq && git status --short'),
  ).toBe('ok: [No output]')
  expect(
    await bash(
      `test -e /proc/${process.pid}/fd && echo seen; cat /proc/1/comm; test -w /proc/sys/kernel/core_pattern && echo root`,
    ),
  ).toMatch(/: bwrap\b(?![^]*root)/)

  // Neither words alone nor an attempt that did not matter make a denial.
  const outside = join(treeline.home, 'outside.txt')
  expect(await bash(`echo "touch: ${outside}: Read-only file system"; exit 1`)).toMatch(/^error/)
  expect(await bash(`f=outside; touch ~/$f.txt 2>/dev/null; echo 1 test failed; exit 1`)).toMatch(/^error/)
  expect(await treeline.inbox()).toEqual([])

  expect(await bash('echo begun; echo x > ~/outside.txt')).toMatch(/^denied[^]*begun/)
  expect(await item()).toMatchObject({
    cause: 'sandbox',
    reason: `The sandbox blocked writing ${outside}. The command may have partly run.`,
    grants: [],
  })
  expect(existsSync(outside)).toBe(false)
  expect(await allow()).toMatch(/^ok/)
  expect(await readFile(outside, 'utf8')).toBe('x\n')
  // That was once.
  expect(await bash('echo begun; echo x > ~/outside.txt')).toMatch(/^denied/)
  expect(await make('Write', { file_path: outside, content: 'y' })).not.toMatch(/^ok/)
})

test('a command cannot read the data folder, credentials or what a rule denies, and rules still hold', async () => {
  const permissions = { deny: ['Read(*.pem)', 'Read(./vault/**)', 'Bash(make *)'], ask: ['Bash(git tag *)'] }
  const sandbox = {
    filesystem: { denyRead: ['~/diary'], denyWrite: ['./frozen'] },
    credentials: { envVars: [{ name: 'DEPLOY', mode: 'deny' }] },
  }
  const treeline = await startObedient({
    env: { DEPLOY: 'deploy-SECRET' },
    files: {
      'a/b/c/d/e/key.pem': 'SECRET',
      'vault/one': 'SECRET',
      'frozen/one': 'ice',
      'read.sh': 'cat "$1"',
      '.claude/settings.json': JSON.stringify({ permissions, sandbox }),
    },
    homeFiles: { '.ssh/id_test': 'SECRET', 'diary/monday': 'SECRET', 'open.txt': 'public' },
  })
  const { bash, item, allow } = await openSession(treeline)
  const { home, project, dataFolder } = treeline
  await writeFile(join(dataFolder, 'private'), 'SECRET')

  expect(await bash('sh read.sh ~/open.txt; echo "[$DEPLOY]"')).toBe('ok: public[]')
  const hidden = [
    `${home}/.ssh/id_test`,
    `${home}/diary/monday`,
    `${project}/a/b/c/d/e/key.pem`,
    `${project}/vault/one`,
    `${dataFolder}/private`,
  ]
  for (const path of hidden) {
    await writeFile(join(project, 'which'), path)
    const result = await bash('sh read.sh "$(cat which)"')
    expect(result).toMatch(/^denied/)
    expect(result).not.toContain('SECRET')
    expect((await item()).reason).toContain(`reading ${path}.`)
  }
  expect(await bash('sh read.sh ~/.ssh/absent')).toMatch(/^error/)
  // A file that appears later is hidden too, and none can be moved out from under its rule.
  await writeFile(join(project, 'a/b/late.pem'), 'SECRET')
  await writeFile(
    join(project, 'move.sh'),
    'cat a/b/*.pem; mv vault open; mv a z; echo x > frozen/one; cat open/one',
  )
  expect(await bash('sh move.sh')).not.toContain('SECRET')
  expect(await git(treeline, 'status', '--short', '-uno')).toBe('')

  expect(await bash('make all')).toMatch(/^denied: .*Bash\(make \*\)/)
  expect(await bash('git tag v1 && touch ~/tagged')).toBe('asked')
  expect(await item()).toMatchObject({ sandbox: 'inside' })
  expect(await allow()).toMatch(/^denied: .*sandbox blocked writing .*tagged/)
})

test('a command cannot loosen the sandbox, or leave something for git to run', async () => {
  const hooks = {
    Stop: [{ hooks: [{ type: 'command', command: 'sh "$CLAUDE_PROJECT_DIR"/tools/stop.sh' }] }],
  }
  const treeline = await startObedient({
    files: {
      'hooks/pre-push': '',
      'tools/stop.sh': '',
      'tools/check.sh': '',
      'shared.cfg': '',
      'real.json': '{}',
    },
    homeFiles: { '.claude/settings.json': JSON.stringify({ hooks }) },
  })
  const at = (path: string) => join(treeline.project, path)
  await git(treeline, 'config', 'core.hooksPath', 'hooks')
  await git(treeline, 'config', 'include.path', '../shared.cfg')
  await symlink('../tools/check.sh', at('hooks/pre-rebase'))
  const { session, bash, make, item } = await openSession(treeline)

  const guarded = [
    '.git/config',
    '.git/hooks/post-merge',
    'hooks/post-merge',
    'tools/check.sh',
    'tools/stop.sh',
    'shared.cfg',
    '.claude/settings.local.json',
    '.git/commondir',
    '.mcp.json',
  ]
  for (const path of guarded) {
    const before = await readFile(at(path), 'utf8').catch(() => '')
    expect(await bash(`echo '#mark' >> ${path}`), path).toMatch(/^denied/)
    expect((await item()).reason).toContain(`writing ${at(path)}`)
    expect(await readFile(at(path), 'utf8').catch(() => ''), path).toBe(before)
  }
  expect(await bash('mv .git old || mv tools old')).toMatch(/^denied/)
  expect(existsSync(at('old'))).toBe(false)

  expect(await bash('git init -q plain && git -C plain config user.name Ash')).toMatch(/^ok/)
  expect(await bash('git init -q inner && git -C inner config filter.x.clean true')).toMatch(/^denied/)
  expect(existsSync(at('inner/.git/config'))).toBe(false)

  // Replacing a file from outside takes its mount away.
  await bash('touch up; until test -e go; do sleep 0.01; done; git config core.pager planted', {
    run_in_background: true,
  })
  await expect.poll(() => existsSync(at('up'))).toBe(true)
  await git(treeline, 'config', 'user.name', 'Ash')
  await writeFile(at('go'), '')
  await expect.poll(async () => (await item()).reason).toContain(`${at('.git/config')} (what was written`)
  expect(await readFile(at('.git/config'), 'utf8')).not.toContain('planted')
  await treeline.settled(session.id)

  await symlink('real.json', at('.mcp.json'))
  expect(await bash("rm .mcp.json && echo '{}' > .mcp.json")).toMatch(/^denied/)
  expect(await readlink(at('.mcp.json'))).toBe('real.json')
  expect(await bash('while :; do echo /elsewhere > .git/commondir; done')).toMatch(/^denied/)
  expect(existsSync(at('.git/commondir'))).toBe(false)
  expect(await make('Write', { file_path: 'hooks/post-merge', content: '' })).toBe('asked')
})

test('git never sees a placeholder, and the user can make the real files meanwhile', async () => {
  const treeline = await startObedient({ files: { 'a.txt': '' } })
  const { session, bash } = await openSession(treeline)
  const at = (path: string) => join(treeline.project, path)
  await bash('true')
  expect(await readdir(treeline.project)).toEqual(['.git', 'a.txt'])

  await bash('touch "$TMPDIR/up"; tail -f /dev/null', { run_in_background: true })
  await bash('until test -e "$TMPDIR/up"; do sleep 0.01; done')
  expect(await git(treeline, 'status', '--short', '--ignored', '-uall')).toBe('')
  expect(await bash('git status --short -uall')).toBe('ok: [No output]')
  await mkdir(at('.claude'), { recursive: true })
  for (const path of ['.claude/settings.json', '.mcp.json']) await writeFile(at(path), '{}')
  expect(await bash('cat .claude/settings.json .mcp.json')).toBe('ok: {}{}')

  await treeline.client.call('agents.stop', { id: session.id })
  await expect.poll(() => readdir(at('.claude'))).toEqual(['settings.json'])
  expect(fileIn(treeline, '.mcp.json')).toBe('{}')
})

test('a command can clear up when it is stopped, and a crash leaves neither it nor its placeholder', async () => {
  const stay = (name: string) =>
    call('Bash', {
      command: `trap 'touch cleared; exit' TERM; echo 1 > ${name}; tail -f /dev/null & wait`,
      run_in_background: true,
    })
  const treeline = await spawnTreeline({
    files: { '.gitignore': 'up*\ncleared' },
    scenes: { STOP: [stay('up-1')], CRASH: [stay('up-2')], AFTER: [call('Bash', { command: 'true' })] },
  })
  const { id } = await treeline.start('STOP', { sandbox: true })
  await expect.poll(() => fileIn(treeline, 'up-1')).toBeDefined()
  await treeline.client.call('agents.stop', { id })
  await expect.poll(() => fileIn(treeline, 'cleared')).toBeDefined()

  await treeline.start('CRASH', { sandbox: true })
  await expect.poll(() => fileIn(treeline, 'up-2')).toBeDefined()
  await treeline.restart({ kill: true })
  expect(await git(treeline, 'status', '--short', '-uall')).toBe('')
  await treeline.run('AFTER', { sandbox: true })
  await expect.poll(() => existsSync(join(treeline.project, '.claude'))).toBe(false)
})

test('in a worktree a command commits and rebases, and cannot touch the main checkout', async () => {
  const treeline = await startObedient({ files: { 'a.txt': 'a\n' } })
  const { session, bash } = await openSession(treeline, { sandbox: true, worktree: 'oak' })
  const index = await readFile(join(treeline.project, '.git/index'))

  const work =
    'echo b > b.txt && git add -A && git commit -qm B && git reset -q --hard HEAD~ && git cherry-pick ORIG_HEAD && git rebase -f HEAD~ && git branch x && git branch -D x'
  expect(await bash(work)).toMatch(/^ok(?![^]*lock)/)
  expect((await execa('git', ['log', '-1', '--format=%s'], { cwd: session.cwd })).stdout).toBe('B')

  const targets = [
    '../../../a.txt',
    '../../../.git/index',
    '../../../.git/HEAD',
    '../../../.git/config',
    '.git',
    '../../../.git/worktrees/oak/commondir',
  ]
  for (const target of targets) {
    await writeFile(join(session.cwd, 'write.sh'), `echo x >> ${target}`)
    expect(await bash('sh write.sh'), target).toMatch(/^denied: .*sandbox blocked writing/)
  }
  await writeFile(
    join(session.cwd, 'write.sh'),
    'git -C ../../.. rm -q --cached a.txt; echo . > ../../../.git/commondir',
  )
  await bash('sh write.sh')
  expect(await readFile(join(treeline.project, '.git/index'))).toEqual(index)
  expect(existsSync(join(treeline.project, '.git/commondir'))).toBe(false)
  expect(await git(treeline, 'status', '--short')).toBe('')
})
