import { join } from 'node:path'
import { execa } from 'execa'
import { expect, test } from 'vitest'
import { prepareSandbox } from '#testing/vitest'
import { commonFolder, gitIn, ownFile } from '../../electron/git/git'

test("git's folders are where git says, and at the top of a checkout no git is started to find them", async () => {
  const { root, env } = await prepareSandbox({ files: { 'deep/a.txt': 'a' } })
  const layouts = `git -C project worktree add -q ../linked; git clone -q --bare project bare.git
    git clone -q --separate-git-dir store project apart; ln -s linked alias; mkdir project/deep/.git
    git clone -q project moved; mv moved/.git kept; ln -s ../kept moved/.git`
  await execa('bash', ['-ec', layouts], { cwd: root, env, extendEnv: false })
  const tops = ['project', 'linked', 'apart', 'alias', 'moved']

  for (const folder of [...tops, 'bare.git', 'project/deep']) {
    const git = gitIn(join(root, folder), env)
    const truth = await git('rev-parse', '--path-format=absolute', '--git-common-dir', '--git-path', 'index')
    const asked = tops.includes(folder) ? git.with({ variables: { PATH: '/nowhere' } }) : git
    expect([await commonFolder(asked), await ownFile(asked, 'index')], folder).toEqual(truth.split('\n'))
  }
  await expect(commonFolder(gitIn(root, env))).rejects.toThrow('not a git repository')
})
