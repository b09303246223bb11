import { existsSync } from 'node:fs'
import { join } from 'node:path'
import Sqlite from 'better-sqlite3'
import { expect, test } from 'vitest'
import { setGitTraps } from '#testing/git-traps'
import { agentNamed, entriesOf, fileIn, held, spawn } from '#testing/probes'
import { spawnTreeline, startTreeline } from '#testing/vitest'
import { bash, bypass, finish, sh } from '#testing/worktrees'
import { call, calls, say } from '../../electron/demo/script'
import { checkpointsOf, rewind, send } from './helpers'

const read = (...paths: string[]) =>
  calls(...paths.map((file_path): [string, { file_path: string }] => ['Read', { file_path }]))
const write = (file_path: string) => call('Write', { file_path, content: 'agent\n' })

test('an edit of an ignored or an outside file, and a command in an additional folder, have a way back', async () => {
  const treeline = await startTreeline({
    homeFiles: {
      '.claude/settings.json': JSON.stringify({ permissions: { additionalDirectories: ['~/library'] } }),
      'library/l.txt': 'lib\n',
    },
    files: { '.gitignore': '.env\ndist\n*.log\n' },
    scenes: {
      GO: [
        read('.env', '../out.txt', '../since.txt'),
        ...['.env', '../out.txt', '../since.txt', 'dist/new.js', 'logs/:new.log'].map(write),
        bash('rm tracked.log'),
        write('tracked.log'),
        bash('echo agent | tee ~/library/l.txt > dist/kept.js'),
        read('dist/kept.js'),
        call('Write', { file_path: 'dist/kept.js', content: 'again' }),
      ],
    },
  })
  await sh(
    treeline,
    `echo KEY > .env; chmod 600 .env; echo out | tee ../out.txt > ../since.txt
    mkdir dist; echo kept > dist/kept.js; echo log > tracked.log; git add -f dist/kept.js tracked.log`,
  )
  const { id } = await treeline.run('GO', bypass)
  await sh(treeline, 'echo mine > ../since.txt')
  const all = () =>
    sh(
      treeline,
      'cat .env ../out.txt ../since.txt ~/library/l.txt dist/*; find . -name "*.log" | sort | xargs cat; stat -c %a .env',
    )
  const after = await all()

  const checkpoint = (await checkpointsOf(treeline, id))[0]!.id
  const diff = await treeline.client.call('checkpoints.diff', { id, checkpoint, path: '.env' })
  expect(diff).toContain('\n-agent\n+KEY')
  const { restored, skipped, undo } = await rewind(treeline, id, checkpoint, { only: 'files' })
  expect([restored.length, skipped]).toEqual([7, [join(treeline.root, 'since.txt')]])
  expect(await all()).toBe('KEY\nout\nmine\nlib\nkept\nlog\n600')
  await rewind(treeline, id, undo)
  expect(await all()).toBe(after)

  const [{ callId }] = (await entriesOf(treeline, id, 'result')).filter((each) => each.diff) as [any]
  await treeline.client.call('checkpoints.revertEdit', { id, callId })
  await treeline.client.call('checkpoints.revertFiles', { id, paths: ['../out.txt'] })
  expect(await sh(treeline, 'cat .env ../out.txt')).toBe('KEY\nout')
})

test('a file that the user added between turns comes back after the agent ignored and replaced it', async () => {
  const replace = [bash('echo config.json > .gitignore; rm config.json'), write('config.json')]
  const treeline = await startTreeline({ scenes: { GO: [say('Hello.'), ...replace] } })
  const { id } = await treeline.run('GO', bypass)
  await sh(treeline, 'echo mine > config.json')
  await send(treeline, id, 'Ignore it')
  await rewind(treeline, id, (await checkpointsOf(treeline, id))[1]!.id)
  expect(fileIn(treeline, 'config.json')).toBe('mine\n')
})

test('an ignored file that its folder once held is deleted or brought back, as each checkpoint had it', async () => {
  const drop = bash('echo .env > .gitignore; rm .env')
  const treeline = await startTreeline({ scenes: { GO: [drop, say('Dropped.'), write('.env')] } })
  await sh(treeline, 'echo mine > .env; chmod 600 .env')
  const { id } = await treeline.run('GO', bypass)
  await send(treeline, id, 'Write it')
  const [first, second] = await checkpointsOf(treeline, id)
  await rewind(treeline, id, second!.id)
  expect(await sh(treeline, 'ls -A')).toBe('.git\n.gitignore')
  await rewind(treeline, id, first!.id)
  expect(await sh(treeline, 'ls -A; cat .env; stat -c %a .env')).toBe('.env\n.git\nmine\n600')
})

test.each([
  ['before', 'mktree'],
  ['after', 'hash-object -w --no-filters --stdin'],
])('a crash %s the past of such a file is stored loses none of its versions', async (_when, place) => {
  const drop = bash('echo .env > .gitignore; rm .env')
  const treeline = await spawnTreeline({
    scenes: { GO: [drop, say('Dropped.'), read('.env'), write('.env')] },
  })
  const { crashAt } = await setGitTraps(treeline)
  await treeline.restart()
  await sh(treeline, 'echo mine > .env')
  const { id } = await treeline.run('GO', bypass)
  await sh(treeline, 'echo newer > .env')
  await crashAt(place, () => send(treeline, id, 'Write it'))
  await treeline.settled(id)
  expect(fileIn(treeline, '.env')).toBe('agent\n')
  const [first, second] = await checkpointsOf(treeline, id)
  await rewind(treeline, id, second!.id)
  expect(fileIn(treeline, '.env')).toBe('newer\n')
  await rewind(treeline, id, first!.id, { overwrite: ['.env'] })
  expect(fileIn(treeline, '.env')).toBe('mine\n')
})

test('a merged session cannot rewind the next worktree of its name', async () => {
  const treeline = await startTreeline({ scenes: { GO: [write('first')] } })
  const { id } = await treeline.run('GO', { ...bypass, worktree: 'fix' })
  await finish(treeline, id, 'merge')
  const next = await treeline.run('Next', { worktree: 'fix' })
  const [start] = await checkpointsOf(treeline, id)
  await expect(rewind(treeline, id, start!.id)).rejects.toMatchObject({ code: 'conflict' })
  expect(await sh(treeline, 'ls', next.cwd)).toBe('first')
})

test("a subagent's worktree is rewound, is kept for the undo, and is passed over once it is merged", async () => {
  const treeline = await startTreeline({
    files: { 'a.txt': 'a\n' },
    scenes: {
      GO: [call(...spawn('CHILD', { isolation: 'worktree' })), write('lead.txt')],
      CHILD: [read('a.txt'), write('a.txt'), bash('echo new > new.txt')],
    },
  })
  const { id } = await treeline.run('GO', bypass)
  const child = await agentNamed(treeline, id, 'child')
  const status = () => sh(treeline, 'git status --short', child.worktree!)
  const changed = await status()
  expect(changed).toContain('new.txt')
  const checkpoint = (await checkpointsOf(treeline, id))[0]!.id

  const { undo } = await rewind(treeline, id, checkpoint)
  expect(await status()).toBe('')
  // A turn waits for the clearing away of worktrees.
  await send(treeline, id, 'Only talk')
  await rewind(treeline, id, undo, { only: 'files' })
  expect(await status()).toBe(changed)

  await finish(treeline, child.id, 'merge')
  await expect.poll(() => existsSync(child.worktree!)).toBe(false)
  expect(await treeline.client.call('checkpoints.preview', { id, checkpoint })).toMatchObject({
    changes: [{ path: 'lead.txt' }],
    skipped: [{ path: 'a.txt' }, { path: 'new.txt' }],
    faults: [],
  })
})

test("the user's change during a turn stays theirs after the agent has edited that file too", async () => {
  const pause = held(read('both.txt', 'own.txt'))
  const treeline = await startTreeline({
    scenes: { GO: [bash('echo 1 | tee own.txt both.txt'), pause.step, write('both.txt'), write('own.txt')] },
  })
  const { id } = await treeline.start('GO', bypass)
  await pause.reached
  const pausedAt = Date.now()
  // Files are timed by a coarser clock.
  await expect
    .poll(async () => Number(await sh(treeline, 'echo mine > both.txt; date -r both.txt +%s%3N')))
    .toBeGreaterThan(pausedAt + 1)
  const writtenAt = Date.now()
  await expect.poll(() => Date.now()).toBeGreaterThan(writtenAt + 25)
  pause.open()
  await treeline.settled(id)
  expect(await rewind(treeline, id, (await checkpointsOf(treeline, id))[0]!.id)).toMatchObject({
    restored: ['own.txt'],
    skipped: ['both.txt'],
  })
  expect(fileIn(treeline, 'both.txt')).toBe('agent\n')
})

test('a session from before checkpoints keeps its earlier changes in review, and no file is said to be reverted', async () => {
  const treeline = await startTreeline({
    files: { 'a.txt': 'a\n' },
    scenes: { GO: [bash('echo b > a.txt'), say('One.'), write('new.txt')] },
  })
  const { id } = await treeline.run('GO', bypass)
  const database = new Sqlite(join(treeline.dataFolder, 'treeline.db'))
  database.exec('DELETE FROM moments')
  database.close()
  await send(treeline, id, 'More')
  await expect(treeline.client.call('checkpoints.revertFiles', { id, paths: ['a.txt'] })).rejects.toThrow(
    'no checkpoint of its start',
  )
  expect(await treeline.client.call('changes.list', { id })).toMatchObject({
    files: [{ path: 'a.txt' }, { path: 'new.txt' }],
    hasCheckpoint: false,
  })
  const { restored } = await rewind(treeline, id, (await checkpointsOf(treeline, id))[0]!.id)
  expect(restored).toEqual(['new.txt'])
})

test("after a rewind to the first message, the model has the start hook's context, and the Inspector no abandoned text", async () => {
  const hooks = { SessionStart: [{ hooks: [{ type: 'command', command: 'echo RULES' }] }] }
  const treeline = await startTreeline({
    homeFiles: { '.claude/settings.json': JSON.stringify({ hooks }) },
    scenes: { LONG: [say('word '.repeat(20_000))], SHORT: [say('Done.')] },
  })
  const { id } = await treeline.run('LONG', bypass)
  await rewind(treeline, id, (await checkpointsOf(treeline, id))[0]!.id)
  await send(treeline, id, 'SHORT')
  expect(JSON.stringify(treeline.model.requests.at(-1)!.messages).match(/RULES/g)).toEqual(['RULES'])
  const { context } = await treeline.client.call('agents.inspect', { id })
  expect(context.reply).toBeLessThan(100)
})

test('a rule that the user saved with Always allow outlasts a rewind of that turn', async () => {
  const treeline = await startTreeline({ scenes: { GO: [call('Bash', { command: 'touch mark' })] } })
  const { id } = await treeline.run('GO')
  const [prompt] = await treeline.inbox()
  const { file } = await treeline.client.call('inbox.allowAlways', { id: prompt!.id, trust: true })
  await treeline.settled(id)
  const [first] = await checkpointsOf(treeline, id)
  expect(await rewind(treeline, id, first!.id)).toMatchObject({ restored: ['mark'] })
  expect(fileIn(treeline, file)).toContain('Bash(touch *)')
})
