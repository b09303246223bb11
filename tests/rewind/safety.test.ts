import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { entriesOf, fileIn } from '#testing/probes'
import { startScriptedAgent, startTreeline } from '#testing/vitest'
import { bash, bypass, sh } from '#testing/worktrees'
import { call, say } from '../../electron/demo/script'
import { checkpointsOf, rewind, send } from './helpers'

test("the user's edits during a command are marked, can be left out, and can be had back after later turns", async () => {
  const treeline = await startTreeline({
    files: { 'one.txt': 'old\n', 'two.txt': 'old\n' },
    scenes: {
      GO: [
        bash('touch ../running; until [ -e ../go ]; do sleep 0.02; done'),
        say('Tested.'),
        call('Write', { file_path: 'own.txt', content: 'own\n' }),
        say('Written.'),
        bash('echo later > later.txt'),
      ],
    },
  })
  const { id } = await treeline.start('GO', bypass)
  await expect.poll(() => existsSync(join(treeline.root, 'running'))).toBe(true)
  await sh(treeline, 'echo mine | tee one.txt two.txt; touch ../go')
  await treeline.settled(id)
  await send(treeline, id, 'Write it')
  const checkpoint = (await checkpointsOf(treeline, id))[0]!.id
  expect((await treeline.client.call('checkpoints.preview', { id, checkpoint })).changes).toEqual([
    { path: 'one.txt', action: 'restore', isUnsure: true },
    { path: 'own.txt', action: 'delete' },
    { path: 'two.txt', action: 'restore', isUnsure: true },
  ])
  await expect(rewind(treeline, id, checkpoint, { keep: ['on.txt'] })).rejects.toThrow('not among the files')

  const { stdout } = await treeline.cli(['rewind', id, checkpoint, '--only', 'files', '--keep', 'one.txt'])
  expect(stdout).toMatch(/own\.txt\nreverted {2}two\.txt \(with any edit.*\nskipped {3}one\.txt/)
  expect([fileIn(treeline, 'one.txt'), fileIn(treeline, 'two.txt')]).toEqual(['mine\n', 'old\n'])

  await send(treeline, id, 'Go on')
  await sh(treeline, 'echo newer > two.txt')
  const [, undo] = /--to (\w+)/.exec(stdout)!
  await treeline.cli(['revert', id, '--to', undo!, 'two.txt'])
  expect([fileIn(treeline, 'two.txt'), fileIn(treeline, 'later.txt')]).toEqual(['mine\n', 'later\n'])
})

test('what is written while an outside agent has no call under way is skipped, unless it is chosen', async () => {
  const agent = await startScriptedAgent({
    turns: {
      async GO(session) {
        await session.say('Thinking.')
        // Files are timed by a coarser clock, which must first pass the start of the turn.
        await sh(
          treeline,
          `until [ $(date -r notes.txt +%s%3N) -gt ${Date.now()} ] && grep -q mine notes.txt; do echo mine > notes.txt; done`,
        )
      },
    },
  })
  const treeline = await startTreeline({
    files: { 'notes.txt': 'old\n' },
    settings: { runtimes: { scripted: agent.runtime } },
  })
  const { id } = await treeline.start('GO', { runtime: 'scripted' })
  await treeline.settled(id)
  const checkpoint = (await checkpointsOf(treeline, id))[0]!.id
  expect(await rewind(treeline, id, checkpoint)).toMatchObject({ restored: [], skipped: ['notes.txt'] })

  const { digest: shown } = await treeline.client.call('checkpoints.preview', { id, checkpoint })
  await sh(treeline, 'echo unseen > notes.txt')
  const overwrite = ['notes.txt']
  await expect(rewind(treeline, id, checkpoint, { overwrite, shown })).rejects.toThrow('since the preview')
  await rewind(treeline, id, checkpoint, { overwrite })
  expect(fileIn(treeline, 'notes.txt')).toBe('old\n')
})

test("a checkpoint's copy of a secret is private, is blanked in a diff, and goes with its session", async () => {
  const treeline = await startTreeline({
    files: { '.gitignore': '.env\n' },
    scenes: {
      EDIT: [
        call('Read', { file_path: '.env', limit: 1 }),
        call('Edit', { file_path: '.env', old_string: 'PORT=1', new_string: 'PORT=2' }),
      ],
      LOOK: [() => call('Read', { file_path: join(vault, 'HEAD') }), bash('ls "$TREELINE_HOME"/check*/*')],
    },
  })
  const lines = [
    // Git heads the hunk with this line, and cuts it before the `@`.
    `URL=pg://me:${'hunter2'.repeat(12)}@db`,
    '\uFEFFAPI-KEY=hunter2',
    'PEM="',
    'MIIEhunter2hunter2+/A=="',
    'PORT=1',
    'STRIPE_KEY=hunter2',
    'DB=pg://me:hunter2@db',
  ]
  await sh(treeline, `printf '${lines.join('\\n')}\\n' > .env`)
  const blob = await sh(treeline, 'git hash-object .env')
  const { id } = await treeline.run('EDIT', bypass)
  const checkpoint = (await checkpointsOf(treeline, id))[0]!.id
  const diff = await treeline.client.call('checkpoints.diff', { id, checkpoint, path: '.env' })
  expect(diff).not.toContain('hunter2')
  expect(diff).toContain('-PORT=2\n+PORT=1\n STRIPE_KEY=[value withheld]\n DB=[value withheld]')
  const vault = await sh(treeline, 'echo "$TREELINE_HOME"/checkpoints/*')
  expect(await sh(treeline, 'stat -c %a .. .', vault)).toBe('700\n700')

  const other = await treeline.run('LOOK', { ...bypass, sandbox: true })
  expect((await entriesOf(treeline, other.id, 'result')).map(({ status }) => status)).toEqual([
    'denied',
    'denied',
  ])
  const stored = () => sh(treeline, 'git --git-dir=. cat-file --batch-all-objects --batch-check', vault)
  expect(await stored()).toContain(blob)
  await treeline.client.call('sessions.delete', { id })
  await expect.poll(stored).not.toContain(blob)
})
