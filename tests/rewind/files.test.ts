import { existsSync, mkdirSync, readdirSync, statSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { entriesOf, fileIn, heard, held, nextItem, spawn } from '#testing/probes'
import type { TestTreeline } from '#testing/treeline'
import { spawnTreeline, startScriptedAgent, startTreeline } from '#testing/vitest'
import { bash, bypass, finish, sh } from '#testing/worktrees'
import { call, calls, say } from '../../electron/demo/script'
import { plumb } from '../../electron/git/checkpoints/plumbing'
import { checkpointsOf, rewind, send } from './helpers'

/** Every file with its kind, mode, link and bytes, git's own included if asked. */
function stateOf(treeline: TestTreeline, find = 'find . -name .git -prune -o ! -type d'): Promise<string> {
  const each = `-printf '%p %y %m %l ' \\( -type f -exec sh -c 'cksum < "$1"' _ {} \\; -o -printf '\\n' \\)`
  return sh(treeline, `${find} ${each} | LC_ALL=C sort | cat -v`)
}

/** An environment whose git runs some shell code first. */
async function withGit({ root, env }: TestTreeline, code: string) {
  mkdirSync(join(root, 'bin'))
  writeFileSync(join(root, 'bin/git'), `#!/bin/sh\n${code}\nPATH='${env.PATH}' exec git "$@"\n`, {
    mode: 0o755,
  })
  return { ...env, PATH: `${root}/bin:${env.PATH}` }
}

test("a rewind restores exactly what commands and subagents changed, leaves git's own files alone, and is undone", async () => {
  const treeline = await startTreeline({
    homeFiles: { '.config/git/ignore': 'global.tmp\n' },
    files: { 'a.txt': 'a\n', 'dir/b.txt': 'b\n', '.gitattributes': '* text eol=lf filter=upper\n' },
    scenes: {
      GO: [
        bash(`echo x | tee a.txt crlf.txt dist/kept.js nested/n.txt $'odd\\n\\xff"' 한글.txt new.txt > /dev/null
          echo changed | tee dist/built.js global.tmp excluded.tmp > /dev/null
          rm -r secret link dir; ln -s ../outside dir; chmod -x run.sh; mkdir -p made/deep; echo x > made/deep/c`),
        call(...spawn('CHILD')),
      ],
      CHILD: [call('Write', { file_path: 'child.txt', content: 'child' })],
    },
  })
  await sh(
    treeline,
    `mkdir dist nested ../outside; echo dist > .gitignore; echo kept > dist/kept.js; git add -f dist/kept.js
    echo excluded.tmp >> .git/info/exclude; echo theirs > ../outside/b.txt; echo uncommitted > a.txt
    git config --global filter.upper.clean 'tr a-z A-Z'; git config --global core.autocrlf true
    printf 'one\\r\\ntwo\\n' > crlf.txt; echo s > secret; chmod 600 secret; ln -s a.txt link; echo o > $'odd\\n\\xff"'
    echo run > run.sh; chmod +x run.sh; git init -q nested; echo n > nested/n.txt
    echo changed | tee dist/built.js global.tmp excluded.tmp > /dev/null`,
  )
  const [before, repository] = [await stateOf(treeline), await stateOf(treeline, 'find .git -type f')]
  const { id } = await treeline.run('GO', bypass)
  const after = await stateOf(treeline)
  await sh(treeline, 'cp -p dist/built.js ..; echo mine | tee dist/built.js global.tmp excluded.tmp')

  const [first] = await checkpointsOf(treeline, id)
  const preview = await treeline.client.call('checkpoints.preview', { id, checkpoint: first!.id })
  expect(preview.changes).toEqual(
    expect.arrayContaining([
      { path: 'a.txt', action: 'restore', isUnsure: true },
      { path: 'secret', action: 'recreate' },
      expect.objectContaining({ path: 'child.txt', action: 'delete' }),
    ]),
  )
  const result = await rewind(treeline, id, first!.id, { shown: preview.digest })
  expect(result).toMatchObject({ restored: preview.changes.map(({ path }) => path), skipped: [] })
  expect(await sh(treeline, 'cat dist/built.js global.tmp excluded.tmp ../outside/*')).toBe(
    'mine\nmine\nmine\ntheirs',
  )
  await sh(treeline, 'echo changed | tee dist/built.js global.tmp excluded.tmp')
  expect(await stateOf(treeline)).toBe(before)
  expect(existsSync(join(treeline.project, 'made'))).toBe(false)

  await rewind(treeline, id, result.undo)
  expect(await stateOf(treeline)).toBe(after)
  expect(await stateOf(treeline, 'find .git -type f')).toBe(repository)
})

test('what the user or another session changed is skipped and named, and a stale preview changes nothing', async () => {
  const pause = held(say('Done.'))
  const treeline = await startTreeline({
    git: false,
    files: { 'own.txt': '0', 'between.txt': '0', 'after.txt': '0', '.gitignore': '.env\n', '.env': 'KEY' },
    scenes: {
      GO: [
        bash('echo 1 | tee own.txt between.txt after.txt; rm .gitignore'),
        say('One.'),
        bash('echo 2 | tee -a between.txt'),
        pause.step,
      ],
      OTHER: [call('Write', { file_path: 'theirs.txt', content: 'theirs' })],
    },
  })
  const { id } = await treeline.run('GO', bypass)
  await sh(treeline, 'echo mine > between.txt')
  await treeline.client.call('agents.send', { id, text: 'More' })
  await pause.reached
  await treeline.run('OTHER', bypass)
  pause.open()
  await treeline.settled(id)

  const [first] = await checkpointsOf(treeline, id)
  const stale = await treeline.client.call('checkpoints.preview', { id, checkpoint: first!.id })
  await sh(treeline, 'echo mine > after.txt')
  await expect(rewind(treeline, id, first!.id, { shown: stale.digest })).rejects.toThrow('since the preview')
  expect(fileIn(treeline, 'own.txt')).toBe('1\n')

  const { restored, skipped } = await rewind(treeline, id, first!.id, { only: 'files' })
  expect([restored, skipped]).toEqual([
    ['.gitignore', 'own.txt'],
    ['.env', 'after.txt', 'between.txt', 'theirs.txt'],
  ])
  expect(await sh(treeline, 'cat own.txt between.txt after.txt theirs.txt .env')).toBe(
    '0mine\n2\nmine\ntheirsKEY',
  )
  await send(treeline, id, 'Again')
  expect(heard(treeline, 'GO')).toMatch(/put these files back.*own\.txt[^]*Again/)
})

test("a file and a folder swap back, unless the folder holds a file of the user's, and a notice says why", async () => {
  const treeline = await startTreeline({
    files: { one: '1', two: '2', 'dir/x': 'x' },
    scenes: { GO: [bash('rm -r one two dir; mkdir one two; touch one/a two/a dir')] },
  })
  const { id } = await treeline.run('GO', bypass)
  await sh(treeline, 'echo mine > two/mine')
  const { skipped } = await rewind(treeline, id, (await checkpointsOf(treeline, id))[0]!.id)
  expect([skipped, await sh(treeline, 'cat one dir/x two/*')]).toEqual([['two/mine', 'two'], '1xmine'])
  expect(await entriesOf(treeline, id, 'notice')).toMatchObject([
    { text: expect.stringMatching(/two.*could not be written.*not empty/s) },
  ])
})

test("during a turn, the user's changes are told from a command's by when they were made", async () => {
  const pause = held(say('Done.'))
  const later = 'until [ -e ../go ]; do sleep 0.02; done; echo late > late.txt; touch ../done'
  const treeline = await startTreeline({
    scenes: {
      ASK: [bash('echo 1 | tee own.txt both.txt'), bash('touch never.txt')],
      BACKGROUND: [call('Bash', { command: later, run_in_background: true }), pause.step],
    },
  })
  const rewindAll = async (id: string) => rewind(treeline, id, (await checkpointsOf(treeline, id))[0]!.id)
  const { id } = await treeline.run('ASK')
  await treeline.client.call('inbox.allow', { id: (await nextItem(treeline, 'permission')).id })
  await expect.poll(async () => (await treeline.inbox())[0]?.input.command).toBe('touch never.txt')
  const askedAt = Date.now()
  // Files are timed by a coarser clock.
  await expect
    .poll(async () =>
      Number(await sh(treeline, 'echo mine | tee both.txt > mine.txt; date -r both.txt +%s%3N')),
    )
    .toBeGreaterThan(askedAt + 1)
  expect(await rewindAll(id)).toMatchObject({ restored: ['own.txt'], skipped: ['both.txt', 'mine.txt'] })
  expect(await treeline.inbox()).toEqual([])

  const background = await treeline.start('BACKGROUND', bypass)
  await pause.reached
  await sh(treeline, 'touch ../go')
  await expect.poll(() => existsSync(join(treeline.root, 'done'))).toBe(true)
  expect(await rewindAll(background.id)).toMatchObject({ restored: ['late.txt'], skipped: [] })
})

test('one edit or one file is reverted alone, in a subfolder and in an additional folder', async () => {
  const lines = Array.from({ length: 20 }, (_, line) => `line ${line}\r\n`).join('')
  const edit = (old_string: string, new_string: string) =>
    call('Edit', { file_path: 'a.txt', old_string, new_string })
  const treeline = await startTreeline({
    files: { 'app/a.txt': `\ufeff${lines}`, 'lib/b.txt': 'b', '.gitignore': '*.log' },
    scenes: {
      GO: [
        call('Read', { file_path: 'a.txt' }),
        edit('line 2\n', 'early\n'),
        edit('line 17', 'late'),
        edit('late', 'later'),
        calls(
          ['Write', { file_path: 'new.txt', content: 'new\n' }],
          ['Bash', { command: 'echo x | tee ../lib/b.txt x.log' }],
        ),
      ],
    },
  })
  const lib = join(treeline.project, 'lib')
  const { id } = await treeline.run('GO', { ...bypass, cwd: join(treeline.project, 'app'), addDirs: [lib] })
  const [early, late, , created] = (await entriesOf(treeline, id, 'result')).filter(({ diff }) => diff)
  const revert = (callId: string) => treeline.client.call('checkpoints.revertEdit', { id, callId })
  const revertFile = (path: string) => treeline.client.call('checkpoints.revertFiles', { id, paths: [path] })

  await expect(revert(late!.callId)).rejects.toThrow('have changed since')
  expect((await revert(early!.callId)).restored).toEqual(['a.txt'])
  expect(fileIn(treeline, 'app/a.txt')).toBe(`\ufeff${lines.replace('line 17', 'later')}`)
  await revert(created!.callId)
  expect(fileIn(treeline, 'app/new.txt')).toBeUndefined()

  const { undo } = await revertFile('a.txt')
  expect([fileIn(treeline, 'app/a.txt'), fileIn(treeline, 'lib/b.txt')]).toEqual([`\ufeff${lines}`, 'x\n'])
  await rewind(treeline, id, undo)
  expect(fileIn(treeline, 'app/a.txt')).toContain('later')
  for (const path of ['x.log', '../.gitignore'])
    await expect(revertFile(path)).rejects.toThrow('not in the session')
  await expect(revertFile('typo.txt')).rejects.toThrow('Nothing to revert')
  expect((await revertFile('../lib/b.txt')).restored).toEqual([join(lib, 'b.txt')])
  expect(fileIn(treeline, 'lib/b.txt')).toBe('b')
})

test('sessions share their checkpoints, an idle turn adds nothing, and a deleted session takes its files along', async () => {
  const treeline = await startTreeline({
    files: { 'a.txt': 'a' },
    scenes: { ONE: [bash('echo zebracorn > a.txt')], TWO: [bash('echo two > a.txt')] },
  })
  const root = join(treeline.dataFolder, 'checkpoints')
  const stored = () =>
    sh(treeline, 'export GIT_DIR=$(echo */); git cat-file --batch-all-objects --batch', root)
  const one = await treeline.run('ONE', bypass)
  const held = await stored()
  expect(held).toContain('zebracorn')
  await send(treeline, one.id, 'Only talk')
  expect(await stored()).toBe(held)
  expect(statSync(root).mode & 0o077).toBe(0)

  await sh(treeline, 'git checkout -q a.txt')
  const two = await treeline.run('TWO', bypass)
  await treeline.client.call('sessions.delete', { id: one.id })
  expect(await stored()).not.toContain('zebracorn')
  await rewind(treeline, two.id, (await checkpointsOf(treeline, two.id))[0]!.id)
  expect(fileIn(treeline, 'a.txt')).toBe('a')
  await treeline.client.call('sessions.delete', { id: two.id })
  expect(readdirSync(root)).toEqual([])
})

test('sessions that start together share a reading, for which their calls wait and their first requests do not', async () => {
  const treeline = await startTreeline({ files: { 'a.txt': 'a' }, scenes: { GO: [bash('echo b > a.txt')] } })
  const env = await withGit(
    treeline,
    `case "$*" in *--ignored=matching*) echo >> ../readings; until [ -e ../go ]; do sleep 0.02; done; esac`,
  )
  const sessions = Array(6).fill({ cwd: treeline.project, prompt: 'GO', permissionMode: 'default' })
  const ids = (await treeline.client.call('sessions.create', { sessions, env })).map(({ id }) => id)
  await expect.poll(() => treeline.model.calls.length).toBe(6)
  for (const id of ids) await expect.poll(() => entriesOf(treeline, id, 'reply')).toHaveLength(1)
  expect(await treeline.inbox()).toEqual([])
  await sh(treeline, 'touch ../go')
  await expect.poll(() => treeline.inbox()).toHaveLength(6)
  expect(Number(await sh(treeline, 'wc -l < ../readings'))).toBeOneOf([1, 2])
})

test('a worktree that is removed after a turn of talk has a whole checkpoint', async () => {
  const treeline = await startTreeline({
    files: { 'a.txt': 'a' },
    scenes: { GO: [say('Hello.'), bash('echo b > a.txt')] },
  })
  const { id } = await treeline.run('GO', { ...bypass, worktree: 'job' })
  await send(treeline, id, 'Now work')
  const result = await rewind(treeline, id, (await checkpointsOf(treeline, id))[0]!.id)
  expect(result).toMatchObject({ restored: ['a.txt'], skipped: [] })
  expect(fileIn(treeline, '.claude/worktrees/job/a.txt')).toBe('a')

  await rewind(treeline, id, result.undo)
  await finish(treeline, id, 'merge')
  await expect(rewind(treeline, id, result.undo)).rejects.toThrow('stays merged')
})

test('a home folder, a large file and too many new bytes are left out, and the user is told', async () => {
  const treeline = await startTreeline({
    scenes: { HOME: [bash('true')], BIG: [bash('truncate -s 21M big.bin')] },
  })
  const home = await treeline.run('HOME', { ...bypass, cwd: treeline.home })
  await send(treeline, home.id, 'More')
  const [first] = await checkpointsOf(treeline, home.id)
  await expect(rewind(treeline, home.id, first!.id)).rejects.toThrow('conversation can still be rewound')
  await rewind(treeline, home.id, first!.id, { only: 'conversation' })
  expect(await entriesOf(treeline, home.id, 'notice')).toMatchObject([
    { text: expect.stringContaining('A home folder is too much') },
  ])

  const { id } = await treeline.run('BIG', bypass)
  const checkpoint = (await checkpointsOf(treeline, id))[0]!.id
  expect(await treeline.client.call('checkpoints.preview', { id, checkpoint })).toMatchObject({
    changes: [],
    tooLarge: ['big.bin'],
  })

  await sh(treeline, 'truncate -s 19M $(seq 60)')
  expect((await send(treeline, id, 'More')).state).toBe('completed')
  await expect
    .poll(() => entriesOf(treeline, id, 'notice'))
    .toMatchObject([{ text: expect.stringContaining('more than 1,000 MB of new files') }])
})

test('a folder with too many files or too slow a listing has no checkpoint, and a turn of reading costs one listing', async () => {
  const treeline = await startTreeline({
    scenes: { GO: [bash('true')], LOOK: [call('Glob', { pattern: '*' })] },
  })
  const env = await withGit(
    treeline,
    `case "$*" in *--ignored=matching*) echo >> ../readings
      [ -e many ] && { yes '?? a' | head -n 200001 | tr '\\n' '\\0'; exit; }; esac`,
  )
  const noticesOf = async (prompt: string) => {
    const sessions = [{ cwd: treeline.project, prompt, ...bypass }]
    const { id } = (await treeline.client.call('sessions.create', { sessions, env }))[0]!
    expect((await treeline.settled(id)).state).toBe('completed')
    return entriesOf(treeline, id, 'notice')
  }
  expect(await noticesOf('LOOK')).toEqual([])
  expect(await sh(treeline, 'wc -l < ../readings')).toBe('1')
  await sh(treeline, 'touch many')
  expect(await noticesOf('GO')).toMatchObject([{ text: expect.stringContaining('more than 200,000 files') }])

  const place = { cwd: treeline.project, env: treeline.env, signal: new AbortController().signal }
  const endless = ['-c', 'alias.wait=!exec sleep 30 >&- 2>&-', 'wait']
  await expect(plumb(place, endless, { seconds: 0.1 })).rejects.toThrow('took more than 0.1 seconds')
})

test('a hook and an outside agent change nothing before the checkpoint is complete', async () => {
  const agent = await startScriptedAgent({
    turns: {
      async GO(session) {
        await sh(treeline, 'echo outside > zz.txt')
        await (await session.call('Bash', { command: 'make' })).finish('Made.')
        await session.say('Done.')
      },
      async EDIT(session) {
        const diff = {
          type: 'diff' as const,
          path: join(treeline.project, 'zz.txt'),
          oldText: 'in',
          newText: 'or',
        }
        const edit = await session.call('Edit', {}, { kind: 'edit', content: [diff] })
        await sh(treeline, 'echo more > zz.txt')
        await session.update({ sessionUpdate: 'tool_call_update', toolCallId: edit.id, status: 'completed' })
      },
    },
  })
  const hooks = { UserPromptSubmit: [{ hooks: [{ type: 'command', command: 'echo hook > zz.txt' }] }] }
  const treeline = await startTreeline({
    settings: { runtimes: { scripted: agent.runtime } },
    homeFiles: { '.claude/settings.json': JSON.stringify({ hooks }) },
  })
  for (const runtime of ['treeline', 'scripted']) {
    // Files that sort before it keep git busy.
    await sh(treeline, `echo mine > zz.txt; head -c 8M /dev/urandom > ${runtime}.bin`)
    const { id } = await treeline.run('GO', { runtime })
    const [first] = await checkpointsOf(treeline, id)
    if (runtime === 'scripted')
      await expect(rewind(treeline, id, first!.id, { only: 'conversation' })).rejects.toThrow(
        'only the files',
      )
    expect((await rewind(treeline, id, first!.id)).restored).toEqual(['zz.txt'])
    expect(await sh(treeline, 'cat zz.txt')).toBe('mine')
  }

  // Such an agent may report only the part of a line that it replaced.
  const { id } = await treeline.run('EDIT', { runtime: 'scripted' })
  const [{ callId }] = (await entriesOf(treeline, id, 'result')) as [any]
  await treeline.client.call('checkpoints.revertEdit', { id, callId })
  expect(await sh(treeline, 'cat zz.txt')).toBe('mine')
})

test('a rewind that a crash cuts short is finished, and can be undone from the command line', async () => {
  const treeline = await spawnTreeline({
    scenes: { GO: [bash('rm old.txt; echo new > new.txt')] },
    files: { 'old.txt': 'old' },
  })
  // This git never gives the old files, so the rewind stops after its deletions.
  const stall = join(treeline.root, 'stall')
  writeFileSync(stall, '')
  const env = await withGit(
    treeline,
    `[ "$1" = cat-file ] && rm ${stall} 2>/dev/null && exec tail --pid=$PPID -s 0.1 -f /dev/null`,
  )
  const sessions = [{ cwd: treeline.project, prompt: 'GO on', ...bypass }]
  const { id } = (await treeline.client.call('sessions.create', { sessions, env }))[0]!
  await treeline.settled(id)
  const listed = JSON.parse((await treeline.cli(['checkpoints', id, '--json'])).stdout)
  expect(listed).toMatchObject([{ id: expect.any(String), at: expect.any(Number), label: 'GO on' }])

  const cutShort = rewind(treeline, id, listed[0].id).catch(() => 'cut short')
  await expect.poll(() => existsSync(stall)).toBe(false)
  expect([fileIn(treeline, 'old.txt'), fileIn(treeline, 'new.txt')]).toEqual([undefined, undefined])
  await treeline.restart({ kill: true })
  expect(await cutShort).toBe('cut short')
  // A preview waits for the rewind to end, so that the next supervisor finds nothing to finish.
  await treeline.client.call('checkpoints.preview', { id, checkpoint: listed[0].id })
  expect(fileIn(treeline, 'old.txt')).toBe('old')

  await treeline.restart()
  // As a crash leaves the checkpoints' repository while it is being made.
  await sh(treeline, 'truncate -s 0 checkpoints/*/HEAD checkpoints/*/config', treeline.dataFolder)
  const [{ undo }] = (await entriesOf(treeline, id, 'rewind')) as [any]
  const undone = await treeline.cli(['rewind', id, undo.slice(0, 8), '--json'])
  expect(JSON.parse(undone.stdout)).toEqual({
    restored: ['new.txt', 'old.txt'],
    skipped: [],
    undo: expect.any(String),
  })
  expect([fileIn(treeline, 'old.txt'), fileIn(treeline, 'new.txt')]).toEqual([undefined, 'new\n'])
})
