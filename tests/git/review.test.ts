import { existsSync } from 'node:fs'
import { writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import type { ChangeList } from '#shared/review'
import { jsonl, reply, user } from '#testing/claude-files'
import { agentNamed, heard, spawn } from '#testing/probes'
import type { TestTreeline } from '#testing/treeline'
import { startTreeline } from '#testing/vitest'
import { calls, say } from '../../electron/demo/script'
import { bash, bypass, finish, sh } from '#testing/worktrees'

const FOREVER = new Promise<never>(() => undefined)
const WORK = 'echo b > b.txt; git add b.txt; git commit -qm B; echo edited > a.txt; echo new > new.txt'

const list = async ({ client }: TestTreeline, id: string) =>
  (await client.call('changes.list', { id })) as ChangeList

/** A finished session whose worktree holds a commit, an edit and an untracked file. Resumed, it prints them. */
async function withWork() {
  const treeline = await startTreeline({
    files: { 'a.txt': 'first\n', '.gitignore': '*.log\n' },
    scenes: {
      LEAD: [bash(WORK), say('Done.'), bash('echo now: $(cat *.txt).')],
      BUSY: [{ text: '…', hold: FOREVER }],
    },
  })
  const { id } = await treeline.run('LEAD', { ...bypass, worktree: 'job' })
  return {
    treeline,
    id,
    folder: join(treeline.project, '.claude/worktrees/job'),
    finish: (action: 'merge' | 'keep' | 'discard', target?: string) =>
      treeline.client.call('worktrees.finish', { id, action, target }),
    async resume() {
      await treeline.client.call('agents.send', { id, text: 'Look again' })
      await treeline.settled(id)
      return heard(treeline, 'LEAD')
    },
  }
}

test('changes list every kind of file, and a look stages nothing and runs no program of the repository', async () => {
  const files = { 'a.txt': 'one\n\n', 'gone.txt': 'x\n', 'old.txt': 'moved\n', 'same.txt': 's\n' }
  const treeline = await startTreeline({ files })
  await sh(
    treeline,
    `echo '* diff=spy filter=spy' > .git/info/attributes
    for key in diff.external diff.spy.textconv diff.spy.command filter.spy.clean; do git config $key 'touch ../ran; cat'; done`,
  )
  const { id } = await treeline.run('LEAD', { worktree: 'job' })
  const folder = join(treeline.project, '.claude/worktrees/job')
  await sh(
    treeline,
    `printf 'two\\n\\n' > a.txt; rm gone.txt; mv old.txt '새 이름.txt'; printf 'a\\0b' > image.bin; touch same.txt
    echo star > '*.txt'; seq 4000 > long.txt; seq 400000 > huge.txt; git init -q nested; rm -f ../ran`,
    folder,
  )
  const diff = (path: string) => treeline.client.call('changes.diff', { id, path })
  expect((await list(treeline, id)).files).toMatchObject([
    { path: '*.txt', status: 'added', lines: { added: 1, removed: 0 } },
    { path: 'a.txt', status: 'modified', lines: { added: 1, removed: 1 } },
    { path: 'gone.txt', status: 'deleted', lines: { added: 0, removed: 1 } },
    { path: 'huge.txt', status: 'added', lines: null },
    { path: 'image.bin', status: 'added', lines: null },
    { path: 'long.txt', status: 'added', lines: { added: 4000, removed: 0 } },
    { path: '새 이름.txt', oldPath: 'old.txt', status: 'renamed', lines: { added: 0, removed: 0 } },
  ])
  expect(await diff('a.txt')).toMatch(/\n-one\n\+two\n $/)
  expect(await diff('*.txt')).toMatch(/\+star$/)
  expect(await diff('long.txt')).toBeNull()
  expect(existsSync(join(folder, '../ran'))).toBe(false)
  expect((await sh(treeline, 'git ls-files', folder)).split('\n')).toEqual(Object.keys(files))
})

test("outside a worktree, changes are the session's own, committed or not, and none of the user's", async () => {
  const work = `echo agent >> both.txt; echo agent > own.txt; rm gone.txt; git add -A; git commit -qm All
    echo agent > later.txt; : > .gitignore`
  const treeline = await startTreeline({
    files: { 'both.txt': 'first\n', 'gone.txt': 'x\n', 'mine.txt': 'first\n', '.gitignore': '.env\n' },
    scenes: { LEAD: [bash(work)] },
  })
  await sh(treeline, 'echo earlier | tee -a both.txt mine.txt untracked.txt .env')
  const { id } = await treeline.run('LEAD', bypass)
  await sh(treeline, 'echo afterwards | tee -a mine.txt later.txt new.txt')

  expect(
    (await list(treeline, id)).files.map(({ path, status, isShared }) => [path, status, isShared]),
  ).toEqual([
    ['.gitignore', 'modified', undefined],
    ['both.txt', 'modified', undefined],
    ['gone.txt', 'deleted', undefined],
    ['later.txt', 'added', true],
    ['own.txt', 'added', undefined],
  ])
  expect(await treeline.client.call('changes.diff', { id, path: 'both.txt' })).toMatch(/\n earlier\n\+agent$/)
})

test('a plain folder has changes too, and a session with no checkpoint falls back on the repository', async () => {
  const treeline = await startTreeline({
    git: false,
    files: { 'a.txt': 'a\n' },
    scenes: { LEAD: [bash('echo b > b.txt')] },
  })
  expect((await list(treeline, (await treeline.run('LEAD', bypass)).id)).files).toMatchObject([
    { path: 'b.txt' },
  ])

  const path = join(treeline.root, 'old.jsonl')
  await writeFile(path, jsonl([user('Hello'), reply('Hi')], { cwd: treeline.project, sessionId: 'old' }))
  await treeline.client.call('import.run', { path })
  const { id } = (await treeline.client.call('sessions.list', { all: true })).find(
    ({ imported }) => imported,
  )!
  expect(await list(treeline, id)).toEqual({ kind: 'no-repository', folder: treeline.project })
  await sh(treeline, 'git init -q')
  expect(await list(treeline, id)).toMatchObject({
    hasCheckpoint: false,
    files: [{ path: 'a.txt' }, { path: 'b.txt' }],
  })
})

test('a merge brings all the work to a target that has moved on, and the agent resumes from it', async () => {
  const { treeline, id, folder, finish, resume } = await withWork()
  await sh(treeline, 'echo c > c.txt; git add .; git commit -qm C')
  expect((await list(treeline, id)).files.map(({ path }) => path)).toEqual(['a.txt', 'b.txt', 'new.txt'])
  expect(await finish('merge')).toMatchObject({ target: 'main' })
  expect(await sh(treeline, 'cat a.txt b.txt new.txt; git status -s; git branch')).toBe(
    'edited\nb\nnew\n* main',
  )
  expect(existsSync(folder)).toBe(false)
  expect(await resume()).toContain('now: edited b c new.')
  expect((await list(treeline, id)).files).toEqual([])
})

test('a refusal says why, and leaves both checkouts and every ref as they were', async () => {
  const { treeline, folder, finish } = await withWork()
  const state = () =>
    sh(treeline, `git for-each-ref; for d in . '${folder}'; do git -C "$d" status -s; cat "$d"/*.txt; done`)
  const refuses = async (setUp: string, action: Parameters<typeof finish>[0], reason: RegExp) => {
    await sh(treeline, setUp)
    const before = await state()
    await expect(finish(action, 'main')).rejects.toThrow(reason)
    expect(await state()).toBe(before)
  }
  // As if the user's own git took its lock just as the merge began.
  await refuses('touch -t 209901010000 .git/index.lock', 'merge', /^Nothing was changed.*index\.lock/s)
  expect(existsSync(join(treeline.project, '.git/index.lock'))).toBe(true)
  await refuses('rm .git/index.lock; echo mine > new.txt', 'merge', /^Nothing was changed.*new\.txt/s)
  await refuses('rm new.txt; echo mine > a.txt', 'merge', /uncommitted changes on main/)
  await refuses('git commit -qam Mine', 'merge', /conflicts with main in a\.txt\./)
  await refuses('git checkout -qb other', 'merge', /go into other, not main/)
  await refuses(
    `git checkout -q main; git clone -q . '${folder}/lib'`,
    'discard',
    /lib is a repository of its own/,
  )
  await refuses(`git worktree lock '${folder}'`, 'keep', /locked/)
  await treeline.start('BUSY', { worktree: 'job' })
  for (const action of ['merge', 'keep', 'discard'] as const) await refuses('', action, /An agent is working/)
})

test('keeping commits the work on its branch, where the agent resumes', async () => {
  const { treeline, id, folder, finish, resume } = await withWork()
  await finish('keep')
  await treeline.client.call('sessions.configure', { id, ...bypass })
  expect(await sh(treeline, 'git show worktree-job:new.txt; cat a.txt')).toBe('new\nfirst')
  expect(existsSync(folder)).toBe(false)
  expect(await resume()).toContain('now: edited b new.')
})

test('discarding saves all the work under a ref that it names, and the agent resumes afresh', async () => {
  const { treeline, id, folder, finish, resume } = await withWork()
  await sh(treeline, 'touch out.log', folder)
  expect((await list(treeline, id)).worktree?.ignored).toEqual(['out.log'])
  const outcome = await finish('discard')
  const { ref } = outcome as { ref: string }
  expect(await sh(treeline, `git gc -q --prune=now; git show ${ref}:{a,b,new}.txt; git branch`)).toBe(
    'edited\nb\nnew\n* main',
  )
  expect(await finish('discard')).toEqual(outcome)
  await expect(finish('keep')).rejects.toThrow(/is gone/)
  await treeline.restart()
  expect(await list(treeline, id)).toEqual({ kind: 'removed', outcome })
  expect(await resume()).toContain('now: first.')
})

test('discarding needs no git identity, and keeping says that it does', async () => {
  const treeline = await startTreeline({ scenes: { LEAD: [bash('echo x > x.txt')] } })
  const { client, project } = treeline
  await sh(treeline, 'git config user.useConfigOnly true')
  const env = Object.fromEntries(
    Object.entries(treeline.env).filter(([name]) => !/^GIT_(AUTHOR|COMMITTER)/.test(name)),
  )
  const sessions = [{ cwd: project, prompt: 'LEAD', worktree: true, ...bypass }]
  const { id } = (await client.call('sessions.create', { sessions, env }))[0]!
  await treeline.settled(id)
  await expect(client.call('worktrees.finish', { id, action: 'keep' })).rejects.toThrow(
    /git config.*user\.name/,
  )
  const { ref } = (await client.call('worktrees.finish', { id, action: 'discard' })) as { ref: string }
  expect(await sh(treeline, `git show ${ref}:x.txt`)).toBe('x')
})

test("a subagent's worktree is reviewed and merged apart from its session's folder", async () => {
  const treeline = await startTreeline({
    scenes: { LEAD: [calls(spawn('CHILD', { isolation: 'worktree' }))], CHILD: [bash('echo x > x.txt')] },
  })
  const { id } = await treeline.run('LEAD', bypass)
  const child = await agentNamed(treeline, id, 'child')
  expect([(await list(treeline, id)).total, (await list(treeline, child.id)).total]).toEqual([0, 1])
  await expect(treeline.client.call('worktrees.finish', { id, action: 'discard' })).rejects.toThrow(
    /not work in a/,
  )
  await treeline.client.call('worktrees.finish', { id: child.id, action: 'merge' })
  expect(await sh(treeline, 'cat x.txt')).toBe('x')
})

test('a repository is busy, in all its folders, only while a session runs in it', async () => {
  const treeline = await startTreeline({
    files: { 'src/a': '' },
    scenes: { BUSY: [{ text: '…', hold: FOREVER }] },
  })
  await sh(treeline, 'git clone -q . ../other')
  const busy = (path: string) => treeline.client.call('folders.busy', { path: join(treeline.project, path) })
  const { id } = await treeline.start('BUSY')
  expect([await busy('src'), await busy('../other'), await busy('..')]).toEqual([true, false, false])
  await treeline.client.call('agents.stop', { id })
  expect(await busy('src')).toBe(false)
})

test('finishing keeps hidden edits, staged versions and commits that are on no branch', async () => {
  const work = `git switch -q --detach; echo DETACHED > d.txt; git add .; git commit -qm D; git switch -q -
    git update-index --assume-unchanged a.txt; git update-index --skip-worktree b.txt
    echo ASSUMED > a.txt; echo SKIPPED > b.txt; echo STAGED > c.txt; git add c.txt; echo later > c.txt`
  const treeline = await startTreeline({
    files: { 'a.txt': '', 'b.txt': '' },
    scenes: { LEAD: [bash(work)] },
  })
  for (const action of ['discard', 'keep', 'merge'] as const) {
    const { id } = await treeline.run('LEAD', { ...bypass, worktree: action })
    expect((await treeline.tree(id))[0]!.work).toEqual({ files: 3, added: 3, removed: 0 })
    const outcome = await finish(treeline, id, action)
    const ref = 'ref' in outcome ? outcome.ref : 'branch' in outcome ? outcome.branch : 'main'
    const [detached, staged] = outcome.saved!
    expect(
      await sh(
        treeline,
        `git gc -q --prune=now; git show ${ref}:{a,b,c}.txt ${detached}:d.txt ${staged}:c.txt`,
      ),
    ).toBe('ASSUMED\nSKIPPED\nlater\nDETACHED\nSTAGED')
    expect((await treeline.tree(id))[0]!.work).toBeUndefined()
  }
})

test('a merge that the agent has resolved is concluded, and half a rebase is not taken for the work', async () => {
  const { treeline, id, folder, finish } = await withWork()
  await sh(treeline, 'echo theirs > a.txt; git commit -qam Theirs')
  await sh(
    treeline,
    `git add .; git commit -qm Mine; echo ASIDE > b.txt
    GIT_SEQUENCE_EDITOR='perl -pi -e s/^pick/edit/' git rebase -qi --autostash main`,
    folder,
  )
  await expect(finish('keep')).rejects.toThrow('middle of a rebase')
  const { saved } = await finish('discard')
  const files = await sh(treeline, `git gc -q --prune=now; git show ${saved!.join(':b.txt ')}:b.txt`)
  expect(files).toContain('ASIDE')

  await treeline.client.call('agents.send', { id, text: 'Look again' })
  await treeline.settled(id)
  await sh(
    treeline,
    'echo mine > a.txt; git commit -qam Mine; git merge -q main || echo both > a.txt; git add .',
    folder,
  )
  await finish('merge')
  expect(await sh(treeline, 'cat a.txt; git status -s')).toBe('both')
})

test('no branch loses a commit when the agent has made its own, or the user has checked one out', async () => {
  const commit = (name: string) => `touch ${name}; git add .; git commit -qm ${name}`
  const treeline = await startTreeline({
    scenes: {
      AHEAD: [bash(`git switch -qc ahead; ${commit('one')}; touch two`), say('Done.'), bash('touch three')],
      APART: [bash(`${commit('left')}; git switch -qc apart main; ${commit('one')}; touch two`)],
    },
  })
  const filesOn = (...refs: string[]) =>
    Promise.all(refs.map((ref) => sh(treeline, `git diff --name-only main ${ref} | xargs`)))
  const ahead = await treeline.run('AHEAD', { ...bypass, worktree: 'a' })
  expect(await finish(treeline, ahead.id, 'keep')).toEqual({ action: 'keep', branch: 'worktree-a' })
  const apart = await treeline.run('APART', { ...bypass, worktree: 'b' })
  await expect(finish(treeline, apart.id, 'merge')).rejects.toThrow('has left worktree-b')
  expect(await finish(treeline, apart.id, 'keep')).toEqual({ action: 'keep', branch: 'apart' })
  expect(await filesOn('worktree-a', 'ahead', 'worktree-b', 'apart')).toEqual([
    'one two',
    'one',
    'left',
    'one two',
  ])

  await sh(treeline, 'git switch -q worktree-a')
  await treeline.client.call('agents.send', { id: ahead.id, text: 'More' })
  await treeline.settled(ahead.id)
  const { branch } = (await finish(treeline, ahead.id, 'keep')) as { branch: string }
  expect(await filesOn('worktree-a', branch)).toEqual(['one two', 'one three two'])
})

test('a file that .worktreeinclude copied is never committed, though the base does not ignore it', async () => {
  const treeline = await startTreeline({
    scenes: {
      ADD: [bash('touch work; git add -A; git commit -qm All; git add -f "my .env"')],
      FORCE: [bash('git add -f "my .env"; git commit -qm Forced')],
    },
  })
  await sh(
    treeline,
    `git switch -qc feature; echo '*.env' | tee .gitignore > .worktreeinclude; git add .; git commit -qm Env; echo SECRET > 'my .env'`,
  )
  const { id } = await treeline.run('ADD', { ...bypass, worktree: true })
  expect((await list(treeline, id)).files.map(({ path }) => path)).toEqual(['work'])
  await finish(treeline, id, 'keep')
  expect(await sh(treeline, 'git log --all -p')).not.toContain('SECRET')
  const forced = await treeline.run('FORCE', { ...bypass, worktree: true })
  await expect(finish(treeline, forced.id, 'merge')).rejects.toThrow('The agent committed my .env')
})
