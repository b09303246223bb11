import { existsSync } from 'node:fs'
import { expect, test } from 'vitest'
import { startTreeline } from '#testing/vitest'
import { finish, merge, sh, withWork } from '#testing/worktrees'

const INSTALL = (folder: string) =>
  `mkdir -p ${folder}/{left,.cache}; echo 1 > ${folder}/left/pad.js; echo {} > ${folder}/.package-lock.json`
/** The clock of files is coarse. */
const WRITE_AFTER = (file: string, earlier: string) =>
  `until [ ${file} -nt ${earlier} ]; do echo 2 > ${file}; done`

test('ignored files that cannot be made again outlast their worktree, until the user deletes the session', async () => {
  const treeline = await startTreeline({
    files: {
      '.gitignore': '*.env\n*.db\nnode_modules/\ntarget/\n__pycache__/\n',
      '.worktreeinclude': '*.env\n',
      'edited.env': 'A=1\n',
      'same.env': 'B=1\n',
      'app/main.py': '',
    },
  })
  const job = await withWork(
    treeline,
    'job',
    `echo A=2 > edited.env; mkdir new target app/__pycache__; echo code > new/code.txt; echo rows > 'new/장부 1.db'
    touch target/{CACHEDIR.TAG,binary} app/__pycache__/main.pyc
    ${INSTALL('node_modules')}; ${WRITE_AFTER('node_modules/.cache/built', 'node_modules/.package-lock.json')}
    ${INSTALL('app/node_modules')}; ${WRITE_AFTER('app/node_modules/left/pad.js', 'app/node_modules/.package-lock.json')}`,
  )
  const { folder, paths } = (await finish(treeline, job.id, 'discard')).ignored!
  expect(paths).toEqual(['app/node_modules/', 'edited.env', 'new/장부 1.db'])
  expect(await sh(treeline, 'stat -c %a ..; ls -A . new; cat edited.env new/* app/*/left/*', folder)).toBe(
    '700\n.:\napp\nedited.env\nnew\n\nnew:\n장부 1.db\nA=2\nrows\n2',
  )
  expect(await sh(treeline, 'git status -s')).toBe('')

  const other = await withWork(treeline, 'other', 'echo work > work.txt; echo rows > local.db')
  const [{ detail }] = await merge(treeline, [other])
  const [, kept] = /What git ignores \(local\.db\) is kept in (\S+)/.exec(detail)!
  await treeline.client.call('sessions.delete', { id: job.id })
  await expect.poll(() => existsSync(folder)).toBe(false)
  expect(await sh(treeline, 'cat local.db', kept)).toBe('rows')

  await treeline.client.call('sessions.update', { id: other.id, archived: true })
  await sh(treeline, `echo '{"deleteAfterDays": 1e-9}' > settings.json`, treeline.dataFolder)
  await treeline.restart()
  await expect(treeline.tree(other.id)).rejects.toThrow('No session')
  await treeline.restart()
  expect(await sh(treeline, 'cat local.db', kept)).toBe('rows')
})

test('what the user writes during the set-up, or moves in later, is kept, and out of git status', async () => {
  const settings = JSON.stringify({ worktree: { setupCommand: 'cat ../../../../gate' } })
  const treeline = await startTreeline({
    files: { '.gitignore': '/data/\n.env\n', 'data/rows.db': 'rows', '.claude/settings.json': settings },
  })
  await treeline.client.call('folders.trust', { path: treeline.project })
  await sh(treeline, 'mkfifo ../gate')
  const { id, cwd } = await treeline.start('job', { worktree: true })
  await sh(treeline, `{ echo MINE > .env; ${WRITE_AFTER('../tick', '.env')}; } > ../../../../gate`, cwd)
  await treeline.settled(id)
  await sh(treeline, 'mv ../../../data .', cwd)
  // It spares the worktrees, but not the file that hides them.
  await sh(treeline, 'git clean -fdx')
  const { folder, paths } = (await finish(treeline, id, 'discard')).ignored!
  expect(paths).toEqual(['.env', 'data/'])
  expect(await sh(treeline, `cat ${folder}/{.env,data/rows.db}; git status -s`)).toBe('MINE\nrows')
})
