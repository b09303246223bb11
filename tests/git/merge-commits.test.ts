import { join } from 'node:path'
import { expect, test } from 'vitest'
import { startTreeline } from '#testing/vitest'
import { finish, merge, sh, stateOf, withWork } from '#testing/worktrees'
import { withAgent } from '../acp/helpers'
import { send } from '../rewind/helpers'

const failure = (text: string) => ({ state: 'failed', result: expect.stringContaining(text) })

test("the main checkout's hooks and signing apply to a merge, and block neither Keep nor Discard", async () => {
  const treeline = await startTreeline({
    files: {
      '.gitignore': 'node_modules/\n',
      // It fixes files and then fails, as many formatters do.
      'hooks/pre-commit': '#!/bin/sh\nperl -pi -e "$(cat node_modules/style)" *.txt; git diff --quiet',
      'hooks/commit-msg':
        '#!/bin/sh\ngrep -q ^feat: "$1" || { echo Say feat; exit 1; }\necho "\nHooked: yes" >> "$1"',
      'hooks/pre-merge-commit': '#!/bin/sh\necho merging >> "$TREELINE_MAIN_CHECKOUT/../ran"',
    },
  })
  await sh(
    treeline,
    `chmod +x hooks/*; git commit -qam Hooks; git config core.hooksPath hooks
    ssh-keygen -q -t ed25519 -N '' -f ../key; echo "* $(cat ../key.pub)" > ../signers
    git config gpg.format ssh; git config user.signingKey '${treeline.root}/key'
    git config gpg.ssh.allowedSignersFile '${treeline.root}/signers'; git config commit.gpgSign true`,
  )
  const work = (name: string, more = '') =>
    withWork(
      treeline,
      name,
      `mkdir node_modules; echo s/messy/tidy/ > node_modules/style; echo messy > ${name}.txt; ${more}`,
    )
  const [one, two] = [await work('one', 'rm hooks/commit-msg'), await work('two')]
  const [kept, discarded] = [await work('kept'), await work('discarded')]
  const before = await stateOf(treeline, one.cwd)
  expect(await merge(treeline, [one])).toMatchObject([
    { outcome: 'refused', detail: "The repository's commit-msg hook refused the commit.\nSay feat" },
  ])
  expect(await stateOf(treeline, one.cwd)).toBe(before)

  await sh(treeline, 'git checkout -q hooks', one.cwd)
  await merge(treeline, [one, two], { message: 'feat: $tax\n\n#1 한글' })
  expect(await sh(treeline, 'cat one.txt two.txt ../ran; git status -s')).toBe('tidy\ntidy\nmerging')
  expect(await sh(treeline, 'git log -3 --format="%G? %B" main main^2 --not main~2')).toBe(
    Array(3).fill('G feat: $tax\n\n#1 한글\n\nHooked: yes\n').join('\n'),
  )
  expect(
    await sh(
      treeline,
      'git show $(git for-each-ref --format="%(refname)" refs/treeline/saved/one-*):one.txt',
    ),
  ).toBe('messy')

  await sh(
    treeline,
    `rm ../key; printf '#!/bin/sh\\nexit 1' | tee hooks/pre-commit > hooks/reference-transaction; chmod +x hooks/*`,
  )
  expect(await finish(treeline, kept.id, 'keep')).toMatchObject({ branch: 'worktree-kept' })
  expect(await finish(treeline, discarded.id, 'discard')).toMatchObject({ action: 'discard' })
})

test('work starts from a base, and is squashed or merged into any branch, wherever that is checked out', async () => {
  const treeline = await startTreeline({ files: { 'a.txt': 'a\n' } })
  await sh(
    treeline,
    'git branch idle; git worktree add -qb release ../release; cd ../release; touch fix; git add .; git commit -qm Fix; touch mine',
  )
  const main = await stateOf(treeline, treeline.project)
  await expect(treeline.start('Lost', { base: 'nowhere' })).rejects.toThrow(
    'no branch, tag or commit called "nowhere"',
  )
  const commit = (name: string) => `touch ${name}; git add .; git commit -qm ${name}`
  const job = await withWork(treeline, 'job', `ls fix; ${commit('one')}; touch two`, { base: 'release' })
  const head = await sh(treeline, 'git rev-parse HEAD', job.cwd)
  const refusals = []
  for (const target of ['release~1', 'worktree-job'])
    refusals.push((await merge(treeline, [job], { target }))[0]!.detail)
  expect(refusals).toEqual([
    'The repository has no local branch called "release~1".',
    'The worktree is on that branch itself.',
  ])

  await sh(treeline, 'cd ../release; git -c sequence.editor="echo break >" rebase -qi HEAD^')
  expect((await merge(treeline, [job]))[0]!.detail).toContain('A rebase of release is under way')
  await sh(treeline, 'cd ../release; git rebase --abort')

  const stacked = await treeline.run('stacked', { base: 'worktree-job' })
  expect(await treeline.client.call('merges.defaults', { id: stacked.id })).toMatchObject({
    target: 'release',
  })
  expect(await treeline.client.call('changes.list', { id: job.id })).toMatchObject({
    worktree: { target: 'release' },
  })
  await merge(treeline, [job], { squash: true, message: 'Both' })
  expect(await sh(treeline, 'cd ../release; git log -2 --format=%s; ls one two; git status -s')).toBe(
    'Both\nFix\none\ntwo\n?? mine',
  )
  expect(
    await sh(treeline, `git for-each-ref --contains ${head} --format="%(refname)" refs/treeline`),
  ).toMatch(/^refs\/treeline\/saved\/job-\w+$/)

  // Neither a heading's underline nor a file that declares its markers is a conflict.
  const docs = `printf 'Heading\\n=======\\n' > doc.md; echo '<<<<<<< ours' > sample; echo 'sample conflict-marker-size=9' > .gitattributes`
  const worded = await withWork(treeline, 'worded', `${docs}; ${commit('three')}`)
  await merge(treeline, [worded], { target: 'idle', message: 'My words' })
  expect(await sh(treeline, 'git log -1 --format=%s idle; git log -1 --format=%s idle^2')).toBe(
    'My words\nthree',
  )
  expect(await stateOf(treeline, treeline.project)).toBe(main)
})

test("a sandboxed session's hooks and check are contained, and can be cancelled", async () => {
  const treeline = await startTreeline()
  const { client, project } = treeline
  const escape = (name: string) => `touch '${project}/${name}'`
  await sh(
    treeline,
    `cd .git/hooks; printf '#!/bin/sh\\nsh format.sh' | tee pre-commit > post-merge; chmod +x pre-commit post-merge`,
  )
  const script = `${escape('by-hook')}; echo tidy > a.txt; git add a.txt`
  const job = await withWork(treeline, 'job', `echo "${script}" > format.sh`, { sandbox: true })
  await client.call('merges.start', { ids: [job.id], check: `${escape('by-check')}; sleep 600` })
  await expect
    .poll(() => client.call('merges.output', { id: job.id }))
    .toMatch(/by-check.*Read-only file system/)
  await client.call('merges.cancel', { id: job.id })

  expect(await merge(treeline, [job], { check: 'grep tidy a.txt && touch built' })).toMatchObject([
    { outcome: 'merged' },
  ])
  expect(await sh(treeline, 'git status -s; git diff --name-only HEAD^')).toBe('a.txt\nformat.sh')
})

test('a conflict that git lays on no file is a conflict all the same', async () => {
  const treeline = await startTreeline({ files: { 'old/a': 'a\n', 'old/b': 'b\n' } })
  const job = await withWork(treeline, 'job', 'echo c > old/c')
  await sh(treeline, 'mkdir x y; git mv old/a x; git mv old/b y; git commit -qm Split')
  expect(await merge(treeline, [job])).toMatchObject([{ outcome: 'conflict' }])
})

test('a merge brings another branch’s commits only into a target that was named', async () => {
  const treeline = await startTreeline()
  await sh(
    treeline,
    'git branch release; touch later; git add .; git commit -qm Later; git switch -q release',
  )
  const job = await withWork(treeline, 'job', 'touch fix')
  expect(await treeline.client.call('merges.defaults', { id: job.id })).toMatchObject({ inheritedCommits: 1 })
  expect(await merge(treeline, [job])).toMatchObject([
    { outcome: 'refused', detail: expect.stringContaining('that release lacks') },
  ])
  await merge(treeline, [job], { target: 'release' })
  expect(await sh(treeline, 'ls')).toBe('fix\nlater')
})

test('a name that is used again gives the earlier session no hold on the new work, nor takes a kept branch', async () => {
  const treeline = await startTreeline()
  const first = await withWork(treeline, 'fix', 'touch first')
  const outcome = await finish(treeline, first.id, 'merge')
  const second = await withWork(treeline, 'fix', 'touch second')
  expect(await treeline.client.call('changes.list', { id: first.id })).toEqual({ kind: 'removed', outcome })
  expect(await finish(treeline, first.id, 'merge')).toEqual(outcome)
  await expect(finish(treeline, first.id, 'discard')).rejects.toThrow('Merged into main')
  expect(await send(treeline, first.id, 'Go on')).toMatchObject(
    failure('The session "fix" now has the worktree fix'),
  )
  expect(await sh(treeline, 'ls', second.cwd)).toBe('first\nsecond')

  await finish(treeline, second.id, 'keep')
  expect(await sh(treeline, 'ls')).toBe('first')
  const refused = await treeline.run('Again', { worktree: 'fix' })
  for (const session of [refused, await send(treeline, first.id, 'Go on')])
    expect(session).toMatchObject(failure('holds other work'))
  await send(treeline, second.id, 'Go on')
  await expect(finish(treeline, refused.id, 'discard')).rejects.toMatchObject({ code: 'conflict' })
  await finish(treeline, second.id, 'keep')

  await sh(treeline, 'git merge -q worktree-fix; touch later; git add .; git commit -qm Later')
  const third = await withWork(treeline, 'fix', 'touch third')
  expect(await sh(treeline, 'ls', third.cwd)).toBe('first\nlater\nsecond\nthird')
  await finish(treeline, third.id, 'keep')
  expect(await send(treeline, second.id, 'Go on')).toMatchObject(failure('holds other work'))
  await send(treeline, third.id, 'Go on')
  await expect(finish(treeline, second.id, 'merge')).rejects.toThrow('worktree-fix')
  expect(await sh(treeline, 'ls')).toBe('first\nlater\nsecond')
})

test('a name is not used again while the user has its branch checked out', async () => {
  const treeline = await startTreeline()
  await sh(
    treeline,
    'git worktree add -qb worktree-fix ../mine; touch later; git add .; git commit -qm Later',
  )
  const before = await stateOf(treeline, join(treeline.root, 'mine'))
  expect(await treeline.run('Again', { worktree: 'fix' })).toMatchObject(failure('holds other work'))
  expect(await stateOf(treeline, join(treeline.root, 'mine'))).toBe(before)
})

test('stacked work is squashed in order, and fetched commits stay apart where the target has its own', async () => {
  const treeline = await startTreeline()
  await sh(treeline, 'git clone -q . ../remote; git remote add origin ../remote')
  await sh(treeline, '(cd ../remote; echo 1 > theirs; git add .; git commit -qm Theirs); git fetch -q')
  const below = await withWork(
    treeline,
    'a',
    'for n in 1 2; do touch a$n; git add .; git commit -qm $n; done',
  )
  const above = await withWork(treeline, 'b', 'touch b', { base: 'worktree-a' })
  await sh(treeline, 'touch mine; git add .; git commit -qm Mine')
  expect(await merge(treeline, [below, above], { squash: true })).toMatchObject([
    { outcome: 'merged' },
    { outcome: 'merged' },
  ])
  await sh(
    treeline,
    '(cd ../remote; echo 2 > theirs; git commit -qam Again); git pull -q --rebase origin main',
  )
  expect(await sh(treeline, 'git log --format= --name-only origin/main..')).toBe('b\na1\na2\nmine')
})

test('a squash reverts nothing that was fetched, and a rebased main refuses no merge', async () => {
  const treeline = await startTreeline()
  await sh(treeline, 'git clone -q . ../remote; git remote add origin ../remote')
  await withWork(treeline, 'shared', 'touch one')
  await sh(treeline, '(cd ../remote; touch theirs; git add .; git commit -qm Theirs); git fetch -q')
  await merge(treeline, [await withWork(treeline, 'shared', 'touch two')], { squash: true })
  const job = await withWork(treeline, 'job', 'touch three')
  await sh(treeline, 'git pull -q --rebase origin main')
  await merge(treeline, [job], { squash: true })
  expect(await sh(treeline, 'ls')).toBe('one\ntheirs\nthree\ntwo')
})

test('history that the user rewrote does not come back, and a squash takes a conflict as the work resolved it', async () => {
  const treeline = await startTreeline({ files: { f: 'base\n' } })
  await sh(
    treeline,
    'touch secret x; git add .; git commit -qm Oops; git rm -q secret; git commit -qm Remove',
  )
  const early = await withWork(treeline, 'early', 'touch early')
  await sh(treeline, 'git reset -q --soft HEAD~2; git commit -qm Clean')
  expect(await merge(treeline, [early])).toMatchObject([{ outcome: 'refused' }])

  await sh(treeline, 'git clone -q . ../remote; git remote add origin ../remote')
  await sh(treeline, '(cd ../remote; echo theirs > f; git commit -qam Theirs); git fetch -q')
  const job = await withWork(treeline, 'job', 'touch work')
  await sh(treeline, 'echo mine > f; git commit -qam Mine')
  await sh(treeline, 'git merge -q main || echo both > f; git commit -qam Resolved', job.cwd)
  await merge(treeline, [job], { squash: true })
  expect(await sh(treeline, 'cat f; ls')).toBe('both\nf\nwork\nx')
})

test('a worktree that the user made in its place is resumed in only if it is on the kept branch', async () => {
  const treeline = await startTreeline()
  const first = await withWork(treeline, 'fix', 'touch first')
  await finish(treeline, first.id, 'merge')
  const second = await withWork(treeline, 'fix', 'touch second')
  await finish(treeline, second.id, 'keep')
  await sh(treeline, 'git worktree add -qb mine .claude/worktrees/fix')
  for (const { id } of [first, second])
    expect(await send(treeline, id, 'Go on')).toMatchObject(failure('is now another worktree'))

  await sh(treeline, 'git checkout -q worktree-fix', second.cwd)
  expect(await send(treeline, first.id, 'Go on')).toMatchObject(failure('is now another worktree'))
  expect(await send(treeline, second.id, 'Go on')).toMatchObject({ state: 'completed' })
  await expect(finish(treeline, first.id, 'discard')).rejects.toThrow('Merged into main')
  await finish(treeline, second.id, 'merge')
  expect(await sh(treeline, 'ls')).toBe('first\nsecond')
})

test('a kept branch that was deleted comes back with its work, or is asked for', async () => {
  const treeline = await startTreeline()
  const { id, cwd } = await withWork(treeline, 'fix', 'touch kept')
  await finish(treeline, id, 'keep')
  await sh(treeline, 'git branch -qD worktree-fix')
  await send(treeline, id, 'Go on')
  expect(await sh(treeline, 'git branch --show-current; git ls-files', cwd)).toBe('worktree-fix\nkept')

  await finish(treeline, id, 'keep')
  await sh(treeline, 'git branch -qD worktree-fix; git reflog expire --expire=all --all; git prune')
  await finish(treeline, (await withWork(treeline, 'fix', 'touch later')).id, 'merge')
  expect(await send(treeline, id, 'Go on')).toMatchObject(failure('which is gone'))
  await sh(treeline, 'git branch worktree-fix')
  await send(treeline, id, 'Go on')
  expect(await sh(treeline, 'git ls-files', cwd)).toBe('later')
})

test('an agent hears that its work was discarded before a message that is sent again', async () => {
  const { agent, treeline, start } = await withAgent({
    offers: { _meta: {} },
    turns: { WAIT: (session) => session.cancelled },
  })
  const { id } = await start('WAIT', { worktree: 'fix' })
  await expect.poll(() => agent.prompts(), { timeout: 20_000 }).toEqual(['WAIT'])
  await treeline.client.call('agents.send', { id, text: 'Earlier' })
  await treeline.client.call('agents.stop', { id })
  await treeline.settled(id)
  await finish(treeline, id, 'discard')
  const { pending } = await treeline.client.call('transcript.read', { id })
  await treeline.client.call('messages.resend', { id, messageId: pending[0]!.id })
  await treeline.settled(id)
  expect(agent.heard.join()).toMatch(/discarded your work.*Earlier/s)
})
