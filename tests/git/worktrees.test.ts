import { existsSync } from 'node:fs'
import { writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { agentFile, agentNamed, fileIn, heard, nextItem, resultsOf, spawn } from '#testing/probes'
import type { SandboxOptions, TestTreeline } from '#testing/treeline'
import { startTreeline } from '#testing/vitest'
import { call, calls, say, type Step } from '../../electron/demo/script'
import { bash, bypass, sh } from '#testing/worktrees'

function withIsolatedChild(steps: Step[], options: SandboxOptions = {}, input = {}) {
  return startTreeline({
    ...options,
    scenes: { LEAD: [calls(spawn('CHILD', { isolation: 'worktree', ...input }))], CHILD: steps },
  })
}

const worktreeCount = async (treeline: TestTreeline) =>
  (await sh(treeline, 'git worktree list')).split('\n').length - 1

test.each([
  ['main, with no remote', ''],
  ['master, with no remote', 'git branch -m master'],
  [
    "the remote's, whatever its name",
    'git branch -m stable; git clone -q --bare . ../remote; git remote add origin ../remote; git fetch -q; git remote set-head origin stable',
  ],
])('a worktree starts from the default branch (%s), and goes if nothing changed', async (_name, setUp) => {
  const treeline = await withIsolatedChild([bash('pwd; cat a.txt')], { files: { 'a.txt': 'default' } })
  await sh(treeline, `${setUp}\ngit checkout -qb feature; echo feature > a.txt; git commit -qam Feature`)
  const { id } = await treeline.run('LEAD')
  expect(heard(treeline, 'CHILD')).toMatch(/\.claude\/worktrees\/agent-\w+\ndefault/)
  expect([
    await worktreeCount(treeline),
    await sh(treeline, 'git branch --list "worktree-*"; git status --porcelain'),
  ]).toEqual([0, ''])
  expect((await treeline.tree(id))[1]!.worktree).toBeNull()
})

test('a worktree that holds any kind of work is kept, and the parent is told where', async () => {
  const scenes = {
    UNTRACKED: [bash('touch new.txt')],
    COMMITTED: [bash('git commit --allow-empty -m Work')],
    IGNORED: [bash('echo work > out.log')],
    COPIED: [bash('echo more >> .env')],
  }
  const kinds = Object.keys(scenes)
  const treeline = await startTreeline({
    files: { '.gitignore': '*.log\n.env\n', '.worktreeinclude': '.env\n', '.env': 'A=1\n' },
    scenes: { ...scenes, LEAD: [calls(...kinds.map((kind) => spawn(kind, { isolation: 'worktree' })))] },
  })
  const { id } = await treeline.run('LEAD', bypass)
  for (const kind of kinds) {
    const { worktree } = await agentNamed(treeline, id, kind.toLowerCase())
    expect(existsSync(worktree!), kind).toBe(true)
    expect(heard(treeline, 'LEAD'), kind).toContain(worktree)
  }
  expect(await sh(treeline, 'git status --porcelain')).toBe('')
})

test('.worktreeinclude copies the ignored files that it names, and no others', async () => {
  const files = {
    '.gitignore': '.env\nsecrets/\n*.log\n',
    '.worktreeinclude': '\ufeff.env \r\n# a.log\r\nsecrets/*\r\n!secrets/other\r\nloose.txt\r\n',
    '.env': 'A',
    'secrets/설정.json': 'B',
    'secrets/other': 'D',
    'a.log': 'C',
  }
  const treeline = await withIsolatedChild(
    [bash('find . -type f -not -name ".git*" -not -name ".work*" | sort')],
    { files },
  )
  await writeFile(join(treeline.project, '.worktreeinclude'), files['.worktreeinclude'], 'utf16le')
  await writeFile(join(treeline.project, 'loose.txt'), 'not ignored')
  await treeline.run('LEAD', bypass)
  expect(heard(treeline, 'CHILD').trim()).toBe('./.env\n./secrets/설정.json')
  expect(await worktreeCount(treeline)).toBe(0)
})

test("an agent's tools stay in its worktree, where the project's rules hold too", async () => {
  const treeline = await withIsolatedChild(
    [
      () =>
        calls(
          ['Write', { file_path: join(treeline.project, 'escaped'), content: 'x' }],
          ['Write', { file_path: 'locked/a', content: 'x' }],
        ),
    ],
    { files: { '.claude/settings.json': '{"permissions": {"deny": ["Edit(/locked/**)"]}}' } },
  )
  const { id } = await treeline.run('LEAD', bypass)
  expect(
    (await resultsOf(treeline, (await agentNamed(treeline, id, 'child')).id)).map(([status]) => status),
  ).toEqual(['denied', 'denied'])
})

test('an open denial keeps an unchanged worktree, and a resumed agent gets a removed one back', async () => {
  const treeline = await withIsolatedChild(
    [bash('touch a'), say('Blocked.'), bash('pwd')],
    {},
    { run_in_background: true },
  )
  const { id } = await treeline.run('LEAD')
  const child = await agentNamed(treeline, id, 'child')
  expect(await worktreeCount(treeline)).toBe(1)
  await treeline.client.call('inbox.deny', { id: (await nextItem(treeline, 'denial')).id })
  expect(await worktreeCount(treeline)).toBe(0)
  await treeline.client.call('agents.send', { id: child.id, text: 'Where are you?' })
  await treeline.settled(id)
  expect(heard(treeline, 'CHILD')).toContain(child.worktree)
})

test("a retry carries on in the first attempt's worktree", async () => {
  const treeline = await withIsolatedChild([bash('touch a')], {}, { run_in_background: true })
  const { id } = await treeline.run('LEAD')
  const original = await agentNamed(treeline, id, 'child')
  await treeline.client.call('agents.retry', { id: original.id })
  await treeline.client.call('inbox.allow', { id: (await nextItem(treeline, 'permission')).id })
  await treeline.settled(id)
  expect([fileIn(treeline, join(original.worktree!, 'a')), await worktreeCount(treeline)]).toEqual(['', 1])
})

test('a session can have a worktree of its own, at the same place in the repository', async () => {
  const treeline = await startTreeline({
    files: { 'pkg/a.txt': 'a' },
    scenes: { GO: [call('Write', { file_path: 'made', content: 'x' })] },
  })
  const session = await treeline.run('GO', {
    cwd: join(treeline.project, 'pkg'),
    worktree: 'try',
    permissionMode: 'acceptEdits',
  })
  expect(session).toMatchObject({
    state: 'completed',
    cwd: join(treeline.project, '.claude/worktrees/try/pkg'),
  })
  expect([fileIn(treeline, join(session.cwd, 'made')), fileIn(treeline, 'pkg/made')]).toEqual([
    'x',
    undefined,
  ])
  for (const worktree of ['../out', 'a..b', 'a.', 'a.lock']) {
    await expect(treeline.start('GO', { worktree })).rejects.toThrow("worktree's name")
  }
})

test('outside a repository, a session is refused a worktree and a call for one is an error', async () => {
  const treeline = await withIsolatedChild([], { git: false })
  await expect(treeline.start('GO', { worktree: true })).rejects.toThrow(
    /needs a git repository.* is not in one\.$/,
  )
  expect(await treeline.run('LEAD')).toMatchObject({ state: 'completed', agents: 1 })
  expect(heard(treeline, 'LEAD')).toContain('needs a git repository')
})

test("a roster's teammate gets the worktree that its definition asks for, once it works", async () => {
  const treeline = await startTreeline({
    homeFiles: agentFile('builder', 'isolation: worktree'),
    scenes: { BUILD: [call('Write', { file_path: 'made', content: 'x' })] },
  })
  const { id } = await treeline.run('LEAD', {
    team: [{ name: 'ada', agent: 'builder' }],
    permissionMode: 'acceptEdits',
  })
  expect(await worktreeCount(treeline)).toBe(0)
  await treeline.client.call('agents.send', { id: (await agentNamed(treeline, id, 'ada')).id, text: 'BUILD' })
  await treeline.settled(id)
  const { worktree } = await agentNamed(treeline, id, 'ada')
  expect([fileIn(treeline, join(worktree!, 'made')), fileIn(treeline, 'made')]).toEqual(['x', undefined])
})

test('a session that runs as an agent with `isolation: worktree` gets one', async () => {
  const treeline = await startTreeline({
    homeFiles: agentFile('apart', 'isolation: worktree'),
    scenes: { GO: [bash('pwd')] },
  })
  await treeline.run('GO', { agent: 'apart' })
  expect(heard(treeline, 'GO')).toMatch(/\.claude\/worktrees\/session-\w+/)
})
