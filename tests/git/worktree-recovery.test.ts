import { existsSync } from 'node:fs'
import { mkdir, rm, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { heard, spawn } from '#testing/probes'
import type { SandboxOptions } from '#testing/treeline'
import { spawnTreeline, startTreeline } from '#testing/vitest'
import { findProgram } from '../../bin/find-program.mjs'
import { calls } from '../../electron/demo/script'
import { isAlive } from '../../electron/platform/processes/process-table'
import { bash, bypass, finish, sh } from '#testing/worktrees'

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

/**
 * A project whose git can be held up: after a command that has given words, or in the middle of a checkout, when
 * `a.txt` is written and `z.txt` is not.
 */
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
  const folder = join(treeline.root, 'traps')
  const hold = (place: string) =>
    `if [ -e ${folder}/set ] && case "${place}" in *"$(cat ${folder}/set)"*) true;; *) false;; esac; then
      rm ${folder}/set; ps -o pgid= -p $$ > ${folder}/pid; mv ${folder}/pid ${folder}/held; exec sleep 600; fi`
  await mkdir(folder)
  const scripts = {
    git: `'${findProgram('git')}' "$@"; status=$?; ${hold('$*')}; exit $status`,
    smudge: `${hold('mid-checkout')}; cat`,
  }
  for (const [name, script] of Object.entries(scripts))
    await writeFile(join(folder, name), `#!/bin/sh\n${script}\n`, { mode: 0o755 })
  treeline.env.PATH = `${folder}:${treeline.env.PATH}`
  await sh(treeline, `git config filter.trap.smudge ${folder}/smudge`)

  /** Starts `action`, and gives the process group of its git once that is held at `place`. */
  async function holdAt<T>(place: string, action: () => Promise<T>) {
    await rm(join(folder, 'held'), { force: true })
    await writeFile(join(folder, 'set'), place)
    const answer = action().catch((error: Error) => error)
    await expect.poll(() => existsSync(join(folder, 'held')), { timeout: 30_000 }).toBe(true)
    return { group: Number(await sh(treeline, `cat ${folder}/held`)), answer }
  }

  /** As in a power cut, neither the supervisor nor git gets to tidy up. */
  async function crashAt(place: string, action: () => Promise<unknown>, meanwhile = '') {
    const { group } = await holdAt(place, action)
    await treeline.stop({ kill: true })
    process.kill(-group, 'SIGKILL')
    await sh(treeline, meanwhile)
    await treeline.restart()
  }
  return { treeline, holdAt, crashAt }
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
