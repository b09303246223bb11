import { rm } from 'node:fs/promises'
import { execa } from 'execa'
import { expect, test } from 'vitest'
import { configFolders } from '#testing/config-folders'
import { findProject } from '../git/project'

async function withWorktree(worktree, committed = {}) {
  const folders = await configFolders({ 'repo/src/a.ts': '', ...committed })
  const env = { PATH: process.env.PATH, HOME: folders.at('home'), GIT_CONFIG_NOSYSTEM: '1' }
  const run = execa({ cwd: folders.at('repo'), env, extendEnv: false })
  await run`git init`
  await run`git add --all`
  await run`git -c user.name=T -c user.email=t@example.com commit --message Start`
  await run`git worktree add ${folders.at(worktree)}`
  return { ...folders, run }
}

test('a folder reached through a link belongs to its real repository', async () => {
  const { at, link } = await configFolders({ 'repo/src/a.ts': '' })
  await link('shortcut', 'repo/src')
  expect(await findProject(at('shortcut'))).toEqual({
    cwd: at('repo/src'),
    root: at('repo'),
    trustFolder: at('repo'),
  })
})

test('a folder outside any repository is its own project', async () => {
  const { at } = await configFolders({ 'plain/a.txt': '' })
  expect(await findProject(at('plain'))).toEqual({
    cwd: at('plain'),
    root: at('plain'),
    trustFolder: at('plain'),
  })
})

test('trust covers the folders below, and none whose name only starts the same', async () => {
  const { load } = await configFolders({ 'work/app/a': '', 'work-other/a': '' })
  expect((await load({ cwd: 'work/app', trust: ['work'] })).trusted).toBe(true)
  expect((await load({ cwd: 'work-other', trust: ['work'] })).trusted).toBe(false)
})

test("a worktree has its main checkout's trust, settings and uncommitted agents", async () => {
  const { at, write, load } = await withWorktree('tree')
  await write({
    'repo/.claude/settings.local.json': {
      permissions: { allow: ['Edit(/src/**)'], deny: ['Read(/keys/**)'] },
    },
    'repo/.claude/agents/a.md': '---\nname: a\ndescription: d\n---\n',
  })
  const profile = await load({ cwd: 'tree/src' })
  expect(profile).toMatchObject({
    trusted: true,
    trustFolder: at('repo'),
    projectRoot: at('tree'),
    definitions: [{ name: 'a' }],
  })
  expect(profile.rules.map(({ verdict, root }) => [verdict, root])).toEqual([
    ['deny', at('tree')],
    ['deny', at('repo')],
    ['allow', at('tree')],
  ])
})

test('a worktree inside its main checkout reads CLAUDE.md once', async () => {
  const { write, load } = await withWorktree('repo/.claude/worktrees/w', { 'repo/CLAUDE.md': 'Shared' })
  await write({ 'repo/CLAUDE.local.md': 'Mine' })
  const { instructions } = await load({ cwd: 'repo/.claude/worktrees/w' })
  expect(instructions.map(({ text }) => text)).toEqual(['Shared', 'Mine'])
})

test('a folder that only claims to be a worktree gains no trust', async () => {
  const { at, write, load } = await withWorktree('tree')
  await write({ 'copy/.git': `gitdir: ${at('repo/.git/worktrees/tree')}\n` })
  expect(await load({ cwd: 'copy' })).toMatchObject({ trusted: false, trustFolder: at('copy') })
})

test("a worktree goes by its own branch's settings, and by the deny rules of the main checkout's", async () => {
  const settings = (name: string) => ({
    env: { BRANCH: name },
    permissions: { allow: [`Bash(${name})`], deny: [`Bash(no ${name})`] },
  })
  const { at, write, load } = await withWorktree('tree', { 'repo/.claude/settings.json': settings('main') })
  const inForce = async () => {
    const { env, rules } = await load({ cwd: 'tree' })
    return [env, ...rules.map(({ text }) => text)]
  }
  await write({ 'tree/.claude/settings.json': settings('own') })
  expect(await inForce()).toEqual([{ BRANCH: 'own' }, 'Bash(no own)', 'Bash(own)', 'Bash(no main)'])
  await rm(at('tree/.claude/settings.json'))
  expect(await inForce()).toEqual([{}, 'Bash(no main)'])
})

test('a worktree borrows the settings and instructions that were never committed', async () => {
  const { write, load } = await withWorktree('tree')
  await write({ 'repo/CLAUDE.md': 'Mine', 'repo/.claude/settings.json': { env: { A: '1' } } })
  expect(await load({ cwd: 'tree' })).toMatchObject({ env: { A: '1' }, instructions: [{ text: 'Mine' }] })
})

test.each(['.git', '.bare'])(
  'a checkout of the bare repository %s is a main checkout itself',
  async (name) => {
    const { at, run } = await withWorktree('tree')
    await run`git clone --bare . ${at(`top/${name}`)}`
    for (const path of ['top/one', 'top/one/.claude/worktrees/w'])
      await run`git -C ${at(`top/${name}`)} worktree add ${at(path)}`
    for (const path of ['top/one', 'top/one/.claude/worktrees/w'])
      expect(await findProject(at(path))).toMatchObject({ root: at(path), trustFolder: at('top/one') })
  },
)
