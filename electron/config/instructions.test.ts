import { describe, expect, test } from 'vitest'
import { configFolders, like, loadFrom } from '#testing/config-folders'
import { instructionsFor } from './instructions'

const textsOf = (instructions) => instructions.map(({ text }) => text)

test('files load from the broadest to the most specific', async () => {
  const paths = [
    'managed/CLAUDE.md',
    'home/.claude/CLAUDE.md',
    'home/.claude/rules/a.md',
    'CLAUDE.md',
    'repo/CLAUDE.md',
    'repo/.claude/CLAUDE.md',
    'repo/.claude/rules/deep/a.md',
    'repo/CLAUDE.local.md',
    'repo/app/CLAUDE.md',
  ]
  const files = Object.fromEntries(
    [...paths, 'repo/AGENTS.md', 'repo/app/lib/CLAUDE.md'].map((path) => [path, path]),
  )
  expect(textsOf((await loadFrom(files, { cwd: 'repo/app' })).instructions)).toEqual(paths)
})

test('AGENTS.md stands in where the project has no CLAUDE.md', async () => {
  const { load } = await configFolders({
    'home/.claude/CLAUDE.md': 'user',
    'repo/AGENTS.md': 'top',
    'repo/lib/AGENTS.md': 'lib',
  })
  const profile = await load()
  expect(textsOf(profile.instructions)).toEqual(['user', 'top'])
  expect(textsOf(await instructionsFor(`${profile.cwd}/lib/a.ts`, profile))).toEqual(['lib'])
})

test('comments are dropped and imports followed only outside code', async () => {
  const code = '`@a.md <!-- b -->`\n````md\n```\n@a.md\n<!-- c -->\n```\n````\n~~~\n@a.md\n~~~'
  const { instructions, said } = await loadFrom({
    'repo/CLAUDE.md': `One<!-- x\n@a.md -->.\n${code}\nAsk me@a.md or @sam about @types/node.`,
    'repo/a.md': 'IMPORTED',
  })
  expect(textsOf(instructions)).toEqual([`One.\n${code}\nAsk me@a.md or @sam about @types/node.`])
  expect(said).toEqual([])
})

describe('imports', () => {
  test('one on its own line goes in place, one in a sentence goes below, and each comes once', async () => {
    const { instructions } = await loadFrom({
      'repo/CLAUDE.md': 'Top\r\n@docs/a.md\r\nSee @~/my\\ notes.md. And @docs/b.md',
      'repo/docs/a.md': 'A\n@b.md',
      'repo/docs/b.md': 'B',
      'home/my notes.md': 'N',
    })
    expect(textsOf(instructions)).toEqual([
      'Top\nA\nB\nSee @~/my\\ notes.md. And @docs/b.md\n\nContents of ~/my notes.md:\n\nN',
    ])
  })

  test.each([
    ['a cycle', { 'repo/1.md': 'x\n@CLAUDE.md' }, /1.md:2 warning: .*cycle/],
    ['a missing file', {}, /CLAUDE.md:2 warning: .*there is no/],
    [
      'a fifth hop',
      Object.fromEntries([1, 2, 3, 4, 5].map((n) => [`repo/${n}.md`, `@${n + 1}.md`])),
      /4.md:1 warning: .*4 files deep/,
    ],
    ['too much text', { 'repo/1.md': 'x'.repeat(1_100_000) }, /CLAUDE.md:2 warning: .*1 MB/],
    ['an endless list', { 'repo/1.md': '@x\n'.repeat(5000) }, /1.md:1000 warning: .*first 1,000/],
    ['an unclosed comment', { 'repo/1.md': '<!-- x' }, /1.md:1 warning: .*never ends/],
  ])('%s is reported, and the rest loads', async (_, files, message) => {
    const { instructions, said } = await loadFrom({ 'repo/CLAUDE.md': 'Top\n@1.md', ...files })
    expect(textsOf(instructions)).toEqual([like(/^Top\n/)])
    expect(said).toEqual([like(message)])
  })

  test('an untrusted project reads nothing outside itself, by import or by link', async () => {
    const { link, load } = await configFolders({
      'repo/CLAUDE.md': '@inside.md\n@../one.md\n@link.md',
      'repo/inside.md': 'inside',
      'home/.claude/CLAUDE.md': '@../../own.md',
      ...Object.fromEntries(['one', 'two', 'three', 'own'].map((name) => [`${name}.md`, name.toUpperCase()])),
    })
    await link('repo/link.md', 'two.md')
    await link('repo/CLAUDE.local.md', 'three.md')
    const { instructions, awaitingTrust } = await load({ trust: [] })
    expect(textsOf(instructions)).toEqual(['OWN', 'inside\n@../one.md\n@link.md'])
    expect(awaitingTrust).toEqual([
      'a link that leaves the project in CLAUDE.local.md',
      'the import of ../one.md in CLAUDE.md',
      'the import of link.md in CLAUDE.md',
    ])
    expect(textsOf((await load()).instructions)).toEqual(['OWN', 'inside\nONE\nTWO', 'THREE'])
  })
})

test("subfolders' files and rules with paths load when a file they cover is used", async () => {
  const { at, load } = await configFolders({
    'repo/CLAUDE.md': 'top',
    'repo/src/CLAUDE.md': 'src',
    'repo/src/api/CLAUDE.md': 'api\n@gone.md',
    'repo/.claude/rules/a.md': '---\npaths: **/*.{ts,tsx}, docs/\n---\ntyped',
    'repo/.claude/rules/b.md': '---\npaths:\n  - src/**\n  - "!src/api"\n---\nnot api',
    'outside/CLAUDE.md': 'outside',
  })
  const profile = await load()
  const problems = []
  const textsFor = async (path) => textsOf(await instructionsFor(at(path), profile, problems))
  expect(textsOf(profile.instructions)).toEqual(['top'])
  expect(await textsFor('repo/src/api/new.tsx')).toEqual(['src', 'api\n@gone.md', 'typed'])
  expect(await textsFor('repo/src/.env')).toEqual(['src', 'not api'])
  expect(await textsFor('repo/docs/a.txt')).toEqual(['typed'])
  expect(await textsFor('outside/a.ts')).toEqual([])
  expect(problems).toMatchObject([{ path: at('repo/src/api/CLAUDE.md'), line: 2 }])
})
