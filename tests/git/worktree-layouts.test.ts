import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import type { ChangeList } from '#shared/review'
import { heard, spawn } from '#testing/probes'
import type { SandboxOptions } from '#testing/treeline'
import { startTreeline } from '#testing/vitest'
import { call, calls, say } from '../../electron/demo/script'
import { bash, bypass, finish, merge, sh } from '#testing/worktrees'

const WORK = { WORK: [bash('echo work > $(basename "$PWD").txt')] }

test('bare repositories and their checkouts work from start to merge', async () => {
  const treeline = await startTreeline({ files: { 'a.txt': 'a' }, scenes: WORK })
  await sh(
    treeline,
    `cd ..; for bare in alone.git one/.bare two/.git; do git clone -q --bare project $bare; done
    echo 'gitdir: ./.bare' > one/.git; for top in one two; do git -C $top worktree add -q main main; done`,
  )
  for (const [index, folder] of ['alone.git', 'one', 'two', 'two/main'].entries()) {
    const cwd = join(treeline.root, folder)
    const { id } = await treeline.run('WORK', { ...bypass, cwd, worktree: `w${index}` })
    expect(await finish(treeline, id, 'merge'), folder).toMatchObject({ target: 'main' })
    expect(
      await sh(treeline, `git show main:w${index}.txt; ls .claude/worktrees; git branch --list 'work*'`, cwd),
    ).toBe('work')
  }
  expect(
    await sh(treeline, 'for top in one two; do git -C ../$top/main status -s; ls ../$top/main; done | xargs'),
  ).toBe('a.txt w1.txt a.txt w2.txt w3.txt')
})

test('submodules come from the main checkout, and work in them outlives the worktree', async () => {
  const treeline = await startTreeline({
    scenes: {
      LEAD: [calls(spawn('LOOK', { isolation: 'worktree' }))],
      LOOK: [bash('cat lib/a')],
      EDIT: [bash('cd lib; echo committed > b; git add b; git commit -qm B; echo loose > c')],
    },
  })
  await sh(
    treeline,
    `git init -q ../lib; git -C ../lib commit -qm 1 --allow-empty
    for name in lib unused; do git -c protocol.file.allow=always submodule add -q ../lib $name; done
    (cd lib; echo unpushed > a; git add a; git commit -qm A); git commit -qam Submodules
    git submodule deinit -q unused; rm -rf ../lib`,
  )
  await treeline.run('LEAD', bypass)
  expect(heard(treeline, 'LOOK')).toContain('unpushed')
  expect(JSON.stringify(treeline.model.requests)).toMatch(/submodule \S+unused is not checked out/)
  expect(await sh(treeline, 'ls .claude/worktrees')).toBe('')

  const { id } = await treeline.run('EDIT', { ...bypass, worktree: true })
  await finish(treeline, id, 'merge')
  expect(await sh(treeline, 'cat lib/b lib/c; git status -s; ls .claude/worktrees')).toBe('committed\nloose')
})

/** A project whose submodule `lib` has two commits, of which `main` records the first. */
async function withSubmodule(scenes: SandboxOptions['scenes']) {
  const treeline = await startTreeline({ scenes })
  await sh(
    treeline,
    `git init -q ../lib; (cd ../lib; echo 1 > a; git add a; git commit -qm 1)
    git -c protocol.file.allow=always submodule add -q ../lib lib; git commit -qm Submodule
    cd ../lib; echo 2 > a; git commit -qam 2`,
  )
  return treeline
}

test('a submodule that could not be checked out is not taken for one whose files were deleted', async () => {
  const treeline = await withSubmodule({ ...WORK, INSIDE: [bash('echo mine > lib/patch')] })
  const newer = await sh(treeline, 'git -C ../lib rev-parse HEAD')
  await sh(treeline, `git update-index --cacheinfo 160000,${newer},lib; git commit -qm Pulled`)

  const { id } = await treeline.run('WORK', { ...bypass, worktree: 'w' })
  expect((await treeline.tree(id))[0]!.work).toMatchObject({ files: 1 })
  // The agent's own attempt fails too, and leaves a clone with no files.
  await sh(treeline, 'git clone -qn lib .claude/worktrees/w/lib')
  await finish(treeline, id, 'merge')
  expect(await sh(treeline, 'git show --format= --name-only; cat lib/a')).toBe('w.txt\n1')

  const inside = await treeline.run('INSIDE', { ...bypass, worktree: true })
  await expect(finish(treeline, inside.id, 'keep')).rejects.toThrow('lib is not checked out')
  expect(await sh(treeline, 'ls -A lib', inside.cwd)).toBe('patch')
})

test('a submodule that the agent left alone undoes no update of it, and its stashes are kept', async () => {
  const stash = (text: string) => `echo ${text} > lib/a; git -C lib stash -q`
  const treeline = await withSubmodule({ LEAD: [bash(`${stash('older')}; ${stash('newer')}; touch work`)] })
  const { id, cwd } = await treeline.run('LEAD', { ...bypass, worktree: true })
  await sh(treeline, `git -C lib pull -q; git commit -qam Update; git -C '${cwd}' merge -q main`)
  await finish(treeline, id, 'merge')
  expect(await sh(treeline, 'git show --format= --name-only; cat lib/a')).toBe('work\n2')
  expect(
    await sh(
      treeline,
      "cd lib; git for-each-ref --format='%(refname):a' refs/treeline | xargs git show | sort",
    ),
  ).toBe('newer\nolder')

  const undone = await treeline.run('Hello', { worktree: true })
  await sh(
    treeline,
    'echo 3 > lib/a; git -C lib commit -qam 3; git commit -qam Three; git -C lib reset -q --hard HEAD~',
    undone.cwd,
  )
  await finish(treeline, undone.id, 'merge')
  expect(await sh(treeline, 'git status -s; cat lib/a')).toBe('2')
})

test('a project that is a submodule, is sparse or keeps its .git elsewhere works from start to merge', async () => {
  const treeline = await startTreeline({ files: { 'deep/a.txt': 'a' }, scenes: WORK })
  await sh(
    treeline,
    `cd ..; git clone -q --sparse project sparse; git clone -q --separate-git-dir store project apart
    git init -q outer; git -C outer -c protocol.file.allow=always submodule add -q "$PWD/project" inner`,
  )
  for (const folder of ['sparse', 'apart', 'outer/inner']) {
    const cwd = join(treeline.root, folder)
    await finish(treeline, (await treeline.run('WORK', { ...bypass, cwd, worktree: 'w' })).id, 'merge')
    expect(
      await sh(
        treeline,
        'git show --format= --name-only; cat w.txt; git status -s; ls .claude/worktrees',
        cwd,
      ),
      folder,
    ).toBe('w.txt\nwork')
  }
})

test('a moved project is followed, past a copy and a fresh clone, and its old folder is never made again', async () => {
  const treeline = await startTreeline({
    scenes: { GO: [bash('echo work > new.txt'), say('Done.'), bash('pwd; git status -s')] },
  })
  const at = (path: string) => join(treeline.root, path)
  const { id } = await treeline.run('GO', { ...bypass, worktree: 'x' })
  await sh(treeline, 'cp -a project backup; mv project renamed; git clone -q renamed project', treeline.root)
  await treeline.client.call('agents.send', { id, text: 'Go on' })
  expect(await treeline.settled(id)).toMatchObject({ state: 'completed', project: at('renamed') })
  expect(heard(treeline, 'GO')).toContain(`${at('renamed/.claude/worktrees/x')}\n?? new.txt`)

  // As to another disk.
  await sh(treeline, 'mkdir far; cp -a renamed far/away; rm -rf renamed project', treeline.root)
  await expect(treeline.client.call('changes.list', { id })).rejects.toThrow(
    'start a session in its new place',
  )
  await treeline.run('Hello', { cwd: at('far/away') })
  await finish(treeline, id, 'merge')
  expect(await sh(treeline, 'cat new.txt; git worktree list | tail -n +2', at('far/away'))).toBe('work')
  expect(['project', 'renamed'].filter((name) => existsSync(at(name)))).toEqual([])
})

test("agents go by their worktree's instructions and hooks, the main checkout's uncommitted ones, and the deny rules of both", async () => {
  const settings = (name: string) =>
    JSON.stringify({
      permissions: { deny: [`Read(/${name}.key)`] },
      hooks: {
        PostToolUse: [{ hooks: [{ type: 'command', command: `sh "$CLAUDE_PROJECT_DIR/${name}.sh"` }] }],
      },
    })
  const read = (file_path: string) => call('Read', { file_path })
  const steps = [read('src/a.txt'), read('main.key'), read('feature.key')]
  const treeline = await startTreeline({
    files: {
      'CLAUDE.md': 'ON-MAIN',
      'src/CLAUDE.md': 'NESTED-MAIN',
      'src/a.txt': 'a',
      '.claude/settings.json': settings('main'),
    },
    scenes: { OWN: steps, CHILD: steps, LEAD: [calls(spawn('CHILD', { isolation: 'worktree' }))] },
  })
  await sh(
    treeline,
    `hook() { echo "echo $1 >> '${treeline.root}/hooks'" > $1.sh; }; hook main; git add .; git commit -qm Hook
    git switch -qc feature; git rm -q main.sh; hook feature; echo '${settings('feature')}' > .claude/settings.json
    echo ON-FEATURE > CLAUDE.md; echo NESTED-FEATURE > src/CLAUDE.md
    mkdir .claude/rules; echo RULE-FEATURE > .claude/rules/a.md; git add .; git commit -qm Feature
    echo RULE-UNCOMMITTED > .claude/rules/b.md; hook local; echo '${settings('local')}' > .claude/settings.local.json`,
  )
  await treeline.client.call('folders.trust', { path: treeline.project })
  for (const [prompt, cue, options] of [
    ['OWN', 'OWN', { worktree: true }],
    ['LEAD', 'CHILD', {}],
  ] as const) {
    await sh(treeline, 'rm -f ../hooks')
    expect(await treeline.run(prompt, { ...bypass, ...options })).toMatchObject({ denials: 2 })
    const sent = JSON.stringify(
      treeline.model.requests.findLast((request) => JSON.stringify(request).includes('NESTED-')),
    )
    expect(sent.match(/(ON|NESTED|RULE)-[A-Z]+/g)!.sort(), cue).toEqual([
      'NESTED-MAIN',
      'ON-MAIN',
      'RULE-UNCOMMITTED',
    ])
    const ran = await sh(treeline, 'sort -u ../hooks | xargs')
    // The lead of the second session works in the main checkout.
    expect(ran).toBe(cue === 'OWN' ? 'local main' : 'feature local main')
  }
})

test('a failed post-checkout hook leaves a whole worktree, and each agent there is told once', async () => {
  const treeline = await startTreeline({
    files: { '.gitignore': '.env\n', '.worktreeinclude': '.env\n', '.env': 'K' },
  })
  await sh(
    treeline,
    `printf '#!/bin/sh\necho no tool >&2; exit 2' > .git/hooks/post-checkout; chmod +x .git/hooks/*`,
  )
  await treeline.run('First', { worktree: 'x' })
  const { id, cwd } = await treeline.run('Second', { worktree: 'x' })
  await treeline.client.call('agents.send', { id, text: 'Again' })
  await treeline.settled(id)
  const told = treeline.model.requests.map(
    (request) => JSON.stringify(request).match(/hook failed:\\nno tool/g)?.length,
  )
  expect([told, existsSync(join(cwd, '.env'))]).toEqual([[1, 1, 1], true])
})

test('a worktree is kept, resumed and merged where .claude is a link', async () => {
  const treeline = await startTreeline({ scenes: WORK })
  await sh(treeline, 'mkdir ../elsewhere; ln -s ../elsewhere .claude')
  const { id } = await treeline.run('WORK', { ...bypass, worktree: 'x' })
  expect(await finish(treeline, id, 'keep')).toEqual({ action: 'keep', branch: 'worktree-x' })
  await treeline.client.call('agents.send', { id, text: 'Go on' })
  await treeline.settled(id)
  await finish(treeline, id, 'merge')
  expect(await sh(treeline, 'cat x.txt; git branch; git worktree list | tail -n +2')).toBe('work\n* main')
})

test("a folder of the user's in the worktree's place is neither used nor deleted", async () => {
  const treeline = await startTreeline()
  await sh(treeline, 'mkdir -p .claude/worktrees/x; echo mine > .claude/worktrees/x/notes')
  expect((await treeline.run('Hello', { worktree: 'x' })).result).toContain('is not a whole worktree')
  expect(await sh(treeline, 'cat .claude/worktrees/x/*')).toBe('mine')
})

test('the next worktree has what was just merged or fetched, and each session of a batch has its own', async () => {
  const treeline = await startTreeline({ scenes: WORK })
  const { client, project, env } = treeline
  const run = (worktree: string) => treeline.run('WORK', { ...bypass, worktree })
  const filesOf = ({ cwd }: { cwd: string }) => sh(treeline, 'git ls-files "*.txt" | xargs', cwd)
  await sh(
    treeline,
    `git clone -q . ../remote; git remote add origin ../remote
    (cd ../remote; touch fetched.txt; git add .; git commit -qm Fetched); git fetch -q; git remote set-head origin main`,
  )
  await merge(treeline, [await run('first')], { squash: true })
  expect(await sh(treeline, 'git log -2 --format=%s')).toBe('WORK\nFetched')
  await sh(treeline, 'git switch -qc feature')
  const second = await run('second')
  expect(await filesOf(second)).toBe('fetched.txt first.txt')
  await finish(treeline, second.id, 'merge')

  const session = { ...bypass, cwd: project, prompt: 'WORK', worktree: 'try' }
  const batch = await client.call('sessions.create', { sessions: [session, session], env })
  expect(await Promise.all(batch.map(filesOf))).toEqual(Array(2).fill('fetched.txt first.txt second.txt'))
  for (const { id } of batch) await treeline.settled(id)
  for (const { id } of batch)
    expect(((await client.call('changes.list', { id })) as ChangeList).total).toBe(1)
})
