import { join } from 'node:path'
import { expect, test } from 'vitest'
import { setGitTraps } from '#testing/git-traps'
import { heard, spawn } from '#testing/probes'
import type { SandboxOptions } from '#testing/treeline'
import { spawnTreeline, startTreeline } from '#testing/vitest'
import { calls } from '../../electron/demo/script'
import { isAlive } from '../../electron/platform/processes/process-table'
import { bash, bypass, finish, merge, sh } from '#testing/worktrees'

const FILES = {
  '.gitattributes': 'm.bin filter=trap\n',
  '.gitignore': '.env\n',
  '.worktreeinclude': '.env\n',
  '.env': 'secret\n',
  'a.txt': 'a\n',
  'gone.txt': 'gone\n',
  'm.bin': 'm\n',
  'z.txt': 'z\n',
}
const WORK =
  'for f in a.txt m.bin z.txt; do echo $$ >> $f; done; git rm -qf --ignore-unmatch gone.txt; mkdir d$$; echo new > d$$/new.txt'
const LOOK = 'echo saw $(cat .env a.txt m.bin z.txt)'
const LEFTOVERS =
  'git status -s; ls -A .claude/worktrees; git worktree list | tail -n +2; find .git -name "*.lock"'

/** In the middle of a checkout, `a.txt` is written and `z.txt` is not. */
async function withTraps(open = spawnTreeline, options: SandboxOptions = {}) {
  const treeline = await open({
    files: FILES,
    scenes: {
      WORK: [bash(WORK)],
      LOOK: [bash(LOOK)],
      LEAD: [calls(spawn('LOOK', { isolation: 'worktree' }))],
    },
    ...options,
  })
  return { treeline, ...(await setGitTraps(treeline)) }
}

const SLOW = { timeout: 120_000 }

test('a crash while a worktree is made or cleared away leaves a whole one or none', async () => {
  const { treeline, crashAt } = await withTraps()
  for (const place of ['mid-checkout', 'worktree add', 'worktree unlock']) {
    await crashAt(place, () => treeline.start('LOOK', { ...bypass, worktree: true }))
    const [session] = await treeline.client.call('sessions.list', {})
    await treeline.settled(session!.id)
    expect(JSON.stringify(await treeline.transcript(session!.id)), place).toContain('saw secret a m z')
    await finish(treeline, session!.id, 'discard')
    expect(await sh(treeline, LEFTOVERS), place).toBe('.gitignore')
  }

  // A subagent's worktree goes by itself if nothing changed.
  for (const place of ['worktree list', 'update-ref -d']) {
    await crashAt(place, () => treeline.start('LEAD', bypass))
    const [session] = await treeline.client.call('sessions.list', {})
    expect(await treeline.settled(session!.id)).toMatchObject({ title: 'LEAD', state: 'completed' })
    expect(await sh(treeline, `${LEFTOVERS}; git branch`), place).toBe('.gitignore\n* main')
  }
})

test('a merge, a discard or a keep that a crash cuts short can be repeated, and keeps all the work', async () => {
  const { treeline, crashAt } = await withTraps()
  for (const [action, place] of [
    ['merge', 'mid-checkout'],
    ['merge', 'merge --quiet'],
    ['merge', 'worktree list'],
    ['merge', 'update-ref -d'],
    ['discard', 'update-ref refs/treeline'],
    ['discard', 'update-ref -d'],
    ['keep', 'update-ref refs/heads'],
    ['keep', 'merge-base --is-ancestor'],
  ] as const) {
    const step = `${action} at ${place}`
    const { id, cwd } = await treeline.run('WORK', { ...bypass, worktree: true })
    const tree = await sh(
      treeline,
      `export GIT_INDEX_FILE='${treeline.root}/${id}'; git add -A; git write-tree`,
      cwd,
    )
    const commits = Number(await sh(treeline, 'git rev-list --count main'))
    await crashAt(place, () => finish(treeline, id, action))
    const outcome = await finish(treeline, id, action)
    const ref = 'ref' in outcome ? outcome.ref : 'branch' in outcome ? outcome.branch : 'main'
    expect(await sh(treeline, `git rev-parse ${ref}^{tree}; git rev-list --count ${ref}`), step).toBe(
      `${tree}\n${commits + 1}`,
    )
    expect(await sh(treeline, LEFTOVERS), step).toBe('.gitignore')
  }
  expect(await sh(treeline, 'git branch --list "worktree-*" | wc -l')).toMatch(/^\s*2$/)
})

test('a crash while a deleted kept branch is made again loses none of its work', async () => {
  const { treeline, crashAt } = await withTraps()
  const { id, cwd } = await treeline.run('WORK', { ...bypass, worktree: 'job' })
  for (const place of ['mid-checkout', 'worktree add', 'worktree unlock']) {
    await finish(treeline, id, 'keep')
    const kept = await sh(treeline, 'git rev-parse worktree-job; git branch -qD worktree-job')
    await crashAt(place, () => treeline.client.call('agents.send', { id, text: 'Go on' }))
    expect((await treeline.settled(id)).state, place).toBe('completed')
    expect(
      await sh(treeline, 'git branch --show-current; git rev-parse HEAD; git status -s', cwd),
      place,
    ).toBe(`worktree-job\n${kept}`)
  }
})

test('a squash onto a target that has parted from its remote can be repeated after a crash', async () => {
  const { treeline, crashAt } = await withTraps()
  await sh(treeline, 'git clone -q . ../remote; git remote add origin ../remote')
  for (const [round, place] of ['commit-tree -p MAIN -p', 'mid-checkout', 'merge --quiet'].entries()) {
    const commit = (name: string) => `touch ${name}${round}; git add .; git commit -qm ${name}`
    await sh(treeline, `(cd ../remote; git pull -q ../project main; ${commit('theirs')}); git fetch -q`)
    const session = await treeline.run('WORK', { ...bypass, worktree: true })
    const before = await sh(treeline, `${commit('mine')}; git rev-parse main`)
    const squash = () => merge(treeline, [session], { squash: true })
    await crashAt(place.replace('MAIN', before), squash)
    await squash()
    expect(await sh(treeline, `git log --first-parent --format=%s ${before}..`), place).toBe(
      'WORK\nMerge origin/main',
    )
    expect(
      await sh(treeline, `cat d*/new.txt | wc -l; ls mine${round} theirs${round}; ${LEFTOVERS}`),
      place,
    ).toBe(`${round + 1}\nmine${round}\ntheirs${round}\n.gitignore`)
  }
})

test(
  'a merge and its recovery spare what the user has edited before the crash, and since',
  SLOW,
  async () => {
    const { treeline, crashAt } = await withTraps()
    const { id, cwd } = await treeline.run('WORK', { ...bypass, worktree: true })
    await sh(treeline, 'echo staged >> .gitignore; git add .gitignore; echo unstaged >> .gitignore')
    await crashAt('mid-checkout', () => finish(treeline, id, 'merge'), 'echo mine >> a.txt; touch m.bin')
    await expect(finish(treeline, id, 'merge')).rejects.toThrow('uncommitted changes')
    expect(await sh(treeline, 'git status -s; tail -1 a.txt')).toBe('MM .gitignore\n M a.txt\nmine')

    await sh(treeline, 'git checkout -q a.txt')
    await crashAt('merge --quiet', () => finish(treeline, id, 'merge'), `echo later > '${cwd}/later.txt'`)
    await finish(treeline, id, 'merge')
    expect(await sh(treeline, `cat later.txt; ${LEFTOVERS}`)).toBe('later\nMM .gitignore\n.gitignore')
  },
)

test('git that hangs holds up only new work in its own repository, and can be stopped', SLOW, async () => {
  const { treeline, holdAt } = await withTraps()
  const { client } = treeline
  await sh(treeline, 'git clone -q . ../other')
  const ready = await treeline.run('WORK', { ...bypass, worktree: 'ready' })

  const making = await holdAt('mid-checkout', () => treeline.start('LOOK', { ...bypass, worktree: 'slow' }))
  const [slow] = await client.call('sessions.list', {})
  expect(await client.call('changes.list', { id: slow!.id })).toEqual({ kind: 'pending' })
  const elsewhere = await treeline.run('Hello', { cwd: join(treeline.root, 'other'), worktree: true })
  await client.call('agents.send', { id: ready.id, text: 'Go on' })
  expect([elsewhere.state, (await treeline.settled(ready.id)).state]).toEqual(['completed', 'completed'])
  await client.call('agents.stop', { id: slow!.id })
  expect([
    isAlive(making.group),
    await sh(treeline, 'ls .claude/worktrees; git branch --list "*slow"'),
  ]).toEqual([false, 'ready'])

  const merging = await holdAt('mid-checkout', () => finish(treeline, ready.id, 'merge'))
  await client.call('worktrees.cancel', { id: ready.id })
  expect(String(await merging.answer)).toContain('Nothing was changed. The merge was cancelled.')
  expect(await sh(treeline, 'git status -s; cat a.txt gone.txt m.bin')).toBe('a\ngone\nm')

  await client.call('agents.send', { id: slow!.id, text: 'Go on' })
  await treeline.settled(slow!.id)
  expect(heard(treeline, 'LOOK')).toContain('saw secret a m z')
})

test('a checkout that runs out of time, or fails, is undone and says why', async () => {
  const { treeline, holdAt } = await withTraps(startTreeline, { settings: { gitTimeoutSeconds: 4 } })
  const { answer } = await holdAt('mid-checkout', () => treeline.run('LOOK', { worktree: 'x' }))
  expect(await answer).toMatchObject({
    state: 'failed',
    result: expect.stringContaining('stopped after 4 s'),
  })
  await sh(treeline, 'git config filter.trap.smudge false; git config filter.trap.required true')
  expect((await treeline.run('LOOK', { worktree: 'x' })).result).toMatch(/could not be made.*smudge filter/s)
  expect(await sh(treeline, 'ls .claude/worktrees; git branch')).toBe('* main')
})
