import { globSync, writeFileSync } from 'node:fs'
import { mkdtemp, readFile, rm } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { basename, dirname, join } from 'node:path'
import { execa } from 'execa'
import { expect, test } from 'vitest'
import { textOf } from '#shared/transcript'
import { jsonl, reply, user } from '#testing/claude-files'
import { standInForClaude } from '#testing/claude-process'
import { json } from '#testing/cli'
import { agentNamed, entriesOf, spawn } from '#testing/probes'
import { CHECKOUT } from '#testing/sandbox'
import type { TestTreeline } from '#testing/treeline'
import { startScriptedAgent, startTreeline } from '#testing/vitest'
import { bash, bypass, finish, sh } from '#testing/worktrees'
import { writeFiles } from '../../electron/demo/sandbox'
import { calls, say } from '../../electron/demo/script'

const lines = (name: string) => Array.from({ length: 20 }, (_, at) => `${name} ${at + 1}\n`).join('')
const edit = (file: string, line: number, text: string) =>
  `perl -pi -e '$_ = "${text}\\n" if $. == ${line}' ${file}`
const folderOf = ({ project }: TestTreeline, name: string) => join(project, '.claude/worktrees', name)

/** Each as "WORKTREE with BRANCH: FILES". */
async function marks({ client }: TestTreeline): Promise<string[]> {
  const { agents } = await client.call('overview.subscribe', {})
  return agents
    .flatMap(({ worktree, conflicts = [] }) =>
      conflicts.map(({ branch, paths }) => `${basename(worktree!)} with ${branch}: ${paths.join()}`),
    )
    .map((mark) => mark.replace('worktree-', ''))
    .sort()
}

const shows = (treeline: TestTreeline, ...expected: string[]) =>
  expect.poll(() => marks(treeline)).toEqual(expected)

async function warnings(treeline: TestTreeline, id: string): Promise<string[]> {
  await treeline.settled(id)
  const messages = await entriesOf(treeline, id, 'message')
  return messages.map(({ content }) => textOf(content)).filter((text) => text.includes(' conflicts with '))
}

test('conflicts follow edits, commits, landings and a restart, and the agents are told once', async () => {
  const treeline = await startTreeline({
    files: { 'src/a.txt': lines('a'), 'src/b.txt': lines('b') },
    scenes: { ONE: [bash(edit('src/a.txt', 1, 'one'))], TWO: [bash(edit('src/a.txt', 1, 'two'))] },
  })
  const tell = (id: string) => treeline.client.call('conflicts.tell', { id })
  const one = await treeline.run('ONE', { ...bypass, worktree: 'one' })
  const two = await treeline.run('TWO', { ...bypass, worktree: 'two' })
  await shows(treeline, 'one with two: src/a.txt', 'two with one: src/a.txt')

  // The user edits a worktree, and then commits to the target.
  await sh(treeline, edit('src/b.txt', 5, 'by hand'), folderOf(treeline, 'one'))
  await sh(treeline, `${edit('src/b.txt', 5, 'main')}; git commit -qam Main`)
  const all = ['one with main: src/b.txt', 'one with two: src/a.txt', 'two with one: src/a.txt']
  await shows(treeline, ...all)
  expect((await treeline.cli(['ls'])).stdout).toContain(
    `TWO · conflicts with ${one.id.slice(0, 8)} (worktree-one) in src/a.txt`,
  )
  expect((await treeline.cli(['tree', one.id])).stdout).toContain('conflicts with main in src/b.txt')

  await Promise.all([tell(one.id), tell(one.id), tell(two.id)])
  await Promise.all([treeline.settled(one.id), treeline.settled(two.id)])
  await treeline.restart()
  await treeline.client.call('conflicts.refresh', {})
  expect(await marks(treeline)).toEqual(all)
  expect(await tell(one.id)).toEqual([])
  expect(await warnings(treeline, one.id)).toEqual([
    expect.stringMatching(
      /branch main, .* in src\/b\.txt.*“TWO” on the branch worktree-two, in src\/a\.txt/s,
    ),
  ])
  expect(await warnings(treeline, two.id)).toEqual([
    expect.stringContaining('“ONE” on the branch worktree-one'),
  ])

  // A conflict that spreads is news again.
  await sh(treeline, 'echo one > new; echo two > ../two/new', folderOf(treeline, 'one'))
  await shows(treeline, all[0]!, 'one with two: new,src/a.txt', 'two with one: new,src/a.txt')
  expect(await tell(two.id)).toHaveLength(2)
  await Promise.all([treeline.settled(one.id), treeline.settled(two.id)])

  await finish(treeline, two.id, 'merge')
  await shows(treeline, 'one with main: new,src/a.txt,src/b.txt')
  await sh(treeline, 'git add -A; git commit -qm One; git merge main || true', folderOf(treeline, 'one'))
  await treeline.client.call('conflicts.refresh', {})
  expect(await marks(treeline)).toEqual(['one with main: new,src/a.txt,src/b.txt'])
  await sh(treeline, 'git checkout --ours .; git add -A', folderOf(treeline, 'one'))
  await shows(treeline)

  // A merge that looked resolved and is not.
  await sh(treeline, 'git checkout --merge new src/a.txt src/b.txt', folderOf(treeline, 'one'))
  await shows(treeline, 'one with main: new,src/a.txt,src/b.txt')
})

test('a conflict is what git finds, and looking leaves the repository as it was', async () => {
  const names = ['apart', 'moved', 'old/x', 'old/y', 'same', 'gone', 'theirs', 'hidden', '한 글']
  const treeline = await startTreeline({
    files: { ...Object.fromEntries(names.map((name) => [name, lines(name)])), '.gitignore': '*.log\n' },
  })
  await sh(
    treeline,
    `echo '* filter=spy merge=spy' > .git/info/attributes
    for key in filter.spy.clean merge.spy.driver; do git config $key 'touch ${treeline.project}/.git/ran; cat'; done`,
  )
  const one = await treeline.run('ONE', { worktree: 'one' })
  await treeline.run('TWO', { worktree: 'two' })
  await sh(
    treeline,
    `${edit('same', 1, 'main')}; ${edit('theirs', 1, 'main')}; git rm -q gone; git commit -qam Main`,
  )
  const both = `${edit('same', 1, 'both')}; echo $PWD > build.log`
  await sh(
    treeline,
    `${both}; ${edit('apart', 1, 'one')}; ${edit('gone', 1, 'one')}; ${edit('theirs', 1, 'one')}
    mv moved renamed; mv old new; echo one > thing; ${edit("'한 글'", 1, 'one')}
    git update-index --assume-unchanged hidden; ${edit('hidden', 1, 'one')}`,
    folderOf(treeline, 'one'),
  )
  await sh(
    treeline,
    `git checkout -q main -- theirs; ${both}; ${edit('apart', 20, 'two')}; ${edit('gone', 20, 'two')}
    ${edit('theirs', 20, 'two')}; rm moved '한 글'; echo z > old/z; mkdir thing; echo two > thing/inside
    ${edit('hidden', 1, 'two')}; git init -q nested`,
    folderOf(treeline, 'two'),
  )
  await sh(treeline, 'rm -f .git/ran')
  const repository = () => sh(treeline, 'find .git -type f -exec cksum {} + | sort')
  const before = await repository()
  await treeline.restart()
  await sh(treeline, 'echo late > late', folderOf(treeline, 'one'))
  await treeline.client.call('conflicts.refresh', {})

  const pair = 'hidden,new/z,renamed,thing,한 글'
  expect(await marks(treeline)).toEqual([
    'one with main: gone,same,theirs',
    `one with two: ${pair}`,
    'two with main: gone,same',
    `two with one: ${pair}`,
  ])
  expect(await repository()).toBe(before)

  await treeline.client.call('sessions.update', { id: one.id, archived: true })
  await shows(treeline, 'two with main: gone,same')
})

test('subagents, other runtimes and terminal sessions are compared, and told if they can be', async () => {
  const agent = await startScriptedAgent({ turns: { OUTSIDE: (session) => session.say('Done.') } })
  const treeline = await startTreeline({
    settings: { runtimes: { scripted: agent.runtime } },
    scenes: {
      LEAD: [calls(spawn('CHILD', { isolation: 'worktree' })), say('Done.')],
      CHILD: [bash('echo child > x; echo child > y')],
    },
  })
  const { client } = treeline
  const lead = await treeline.run('LEAD', bypass)
  const child = await agentNamed(treeline, lead.id, 'child')
  const outside = await treeline.run('OUTSIDE', { runtime: 'scripted', worktree: 'outside' })
  const cwd = join(treeline.root, 'feature')
  await sh(treeline, `git worktree add -q -b feature ${cwd}; echo a > ${cwd}/x; echo b > ${outside.cwd}/y`)
  await client.call('watch.set', { on: true, env: treeline.env })
  await standInForClaude(treeline, { sessionId: 'term', status: 'idle', cwd })
  await writeFiles(treeline.home, {
    '.claude/projects/shop/term.jsonl': jsonl([user('Hi'), reply('Done.')], { cwd }),
  })
  const name = basename(child.worktree!)
  await shows(
    treeline,
    `${name} with feature: x`,
    `${name} with outside: y`,
    `feature with ${name}: x`,
    `outside with ${name}: y`,
  )
  expect((await client.call('sessions.get', { id: lead.id })).conflicts).toHaveLength(2)

  const { leadId: watched } = await client.call('sessions.get', { id: 'term' })
  expect(await client.call('conflicts.tell', { id: lead.id })).toEqual([
    { agentId: child.id, to: child.id },
    { agentId: outside.leadId, to: outside.leadId },
    { agentId: watched, to: null },
  ])
  expect(await warnings(treeline, child.id)).toHaveLength(1)
  expect(await warnings(treeline, outside.id)).toEqual([expect.stringContaining('“child”')])

  await finish(treeline, child.id, 'discard')
  await shows(treeline)
})

test('tries do not conflict with each other, and a worktree is compared with the target chosen for it', async () => {
  const treeline = await startTreeline({ files: { a: 'a\n' }, scenes: { TRY: [bash('echo $PWD > a')] } })
  const { client, env, project } = treeline
  await sh(treeline, 'git switch -qc v/next; echo next > a; git commit -qam Next; git switch -q main')
  const task = { ...bypass, cwd: project, prompt: 'TRY' }
  const tries = await client.call('sessions.create', { sessions: [task, task], asTries: true, env })
  const ids = tries.map(({ id }) => id)
  await client.call('sessions.wait', { ids })
  await client.call('conflicts.refresh', {})
  expect(await marks(treeline)).toEqual([])

  await client.call('merges.start', { ids: [ids[0]!], target: 'v/next', env })
  await shows(treeline, `${basename(tries[0]!.cwd)} with v/next: a`)
  await sh(treeline, 'git branch -f v/next main')
  await shows(treeline)
})

test('a pair is merged again only when what they share changes, and a queued agent is not woken', async () => {
  const trace = join(await mkdtemp(join(tmpdir(), 'trace-')), 'git')
  const treeline = await startTreeline({ files: { a: 'a\n', b: 'b\n' }, env: { GIT_TRACE: trace } })
  const { client, env } = treeline
  treeline.onClose(() => rm(dirname(trace), { recursive: true }))
  const one = await treeline.run('ONE', { worktree: 'one' })
  const two = await treeline.run('TWO', { worktree: 'two' })
  const mergesAfter = async (script: string) => {
    const count = async () => (await readFile(trace, 'utf8')).split('git merge-tree').length
    const before = await count()
    await sh(treeline, script)
    await client.call('conflicts.refresh', {})
    return (await count()) - before
  }
  await mergesAfter(`echo one > ${one.cwd}/a; echo two > ${two.cwd}/a`)
  // One for each worktree with the target.
  expect(await mergesAfter('echo main > b; git commit -qam Main')).toBe(2)
  expect(await marks(treeline)).toEqual(['one with two: a', 'two with one: a'])

  await client.call('merges.start', { ids: [two.id], check: 'tail -f /dev/null', env })
  expect(await client.call('conflicts.tell', { id: one.id })).toEqual([
    { agentId: one.leadId, to: one.leadId },
  ])
  await client.call('worktrees.cancel', { id: two.id })

  await mergesAfter('echo a merge=union > .gitattributes; git add .gitattributes; git commit -qm Union')
  expect(await marks(treeline)).toEqual([])
})

test('the agent above is told for a subagent that takes no messages', async () => {
  // Explore cannot write.
  const editByHand = () => {
    writeFileSync(join(globSync(folderOf(treeline, '*/'))[0]!, 'x'), 'child\n')
    return say('Seen.')
  }
  const treeline = await startTreeline({
    scenes: {
      LEAD: [calls(spawn('CHILD', { subagent_type: 'Explore', isolation: 'worktree' })), say('Done.')],
      CHILD: [editByHand],
    },
  })
  const lead = await treeline.run('LEAD', bypass)
  const child = await agentNamed(treeline, lead.id, 'child')
  await sh(treeline, 'echo main > x; git add x; git commit -qm Main')
  await shows(treeline, `${basename(child.worktree!)} with main: x`)
  expect(await treeline.client.call('conflicts.tell', { id: lead.id })).toEqual([
    { agentId: child.id, to: lead.leadId },
  ])
  expect(await warnings(treeline, lead.id)).toEqual([expect.stringContaining(child.worktree!)])
})

test('diff prints a patch that git applies, whatever the files and the settings', async () => {
  const treeline = await startTreeline({
    files: { 'a.txt': 'one\r\ntwo\r\n', 'old.txt': lines('old'), gone: 'x\n', run: 'true\n' },
  })
  const { id, cwd } = await treeline.run('ONE', { worktree: 'one' })
  const base = await sh(treeline, 'git rev-parse HEAD')
  await sh(
    treeline,
    `git mv old.txt '새 이름.txt'; git commit -qm Move; printf 'one\\r\\n\\033[1m\\r\\n' > a.txt; rm gone; chmod +x run
    printf 'a\\0\\377' > logo.png; printf 'caf\\351' > latin; touch empty; ln -s a.txt link; seq 200000 > long
    git config diff.noprefix true; git config diff.context 0; git config color.diff always`,
    cwd,
  )
  await sh(treeline, `git clone -q . ../copy; echo main > a.txt; git commit -qam Main`)

  const { env, root } = treeline
  const command = `node ${join(CHECKOUT, 'bin/treeline.mjs')} diff ${id} | git apply`
  const { stderr } = await execa('bash', ['-ec', command], { cwd: join(root, 'copy'), env, extendEnv: false })
  expect(stderr).toContain('conflicts with main in a.txt')
  expect(await readFile(join(root, 'copy/latin'), 'latin1')).toBe('café')
  const tree = (folder: string) => sh(treeline, 'git add -A; git write-tree', folder)
  expect(await tree(join(root, 'copy'))).toBe(await tree(cwd))

  expect(await json(treeline, 'diff', id)).toMatchObject({
    base,
    branch: 'worktree-one',
    files: expect.arrayContaining([
      { path: 'a.txt', added: 1, removed: 1 },
      { path: 'logo.png', added: 0, removed: 0, binary: true },
      { path: 'long', added: 200000, removed: 0 },
    ]),
    conflicts: [{ with: 'target', paths: ['a.txt'] }],
  })
  await finish(treeline, id, 'keep')
  await expect(treeline.client.call('patch.get', { id })).rejects.toThrow('The worktree is gone')
})
