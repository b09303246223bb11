import { symlinkSync, utimesSync } from 'node:fs'
import { expect, test } from 'vitest'
import { toolBench } from '#testing/tool-bench'
import { globTool } from './glob'

const NAMES = [
  'a.ts',
  '-b.ts',
  '.ci/c.ts',
  'src/d.ts',
  'src/e.js',
  'src/deep/f.ts',
  'app/(shop)/[id]/g.tsx',
  'cafe\u0301.md',
]
const project = () =>
  toolBench({
    ...Object.fromEntries(
      [...NAMES, '.git/h.ts', 'vendor/lib/i.ts', 'src/j.gen.ts'].map((name) => [name, '']),
    ),
    '.gitignore': 'vendor\n*.gen.ts\n',
  })

test.each([
  ['*.ts', ['-b.ts', 'a.ts']],
  ['-*', ['-b.ts']],
  ['**/*.ts', ['-b.ts', '.ci/c.ts', 'a.ts', 'src/d.ts', 'src/deep/f.ts']],
  ['./src/*.{ts,js}', ['src/d.ts', 'src/e.js']],
  ['{src,.ci}/[!e].*', ['.ci/c.ts', 'src/d.ts']],
  ['src/**', ['src/d.ts', 'src/deep/f.ts', 'src/e.js']],
  ['src/j.gen.ts', ['src/j.gen.ts']],
  ['vendor/**/*.ts', ['vendor/lib/i.ts']],
  ['app/(shop)/[id]/*', ['app/(shop)/[id]/g.tsx']],
  ['café.*', ['cafe\u0301.md']],
  ['absent/*', ['No files match.']],
])('%s finds %j', async (pattern, expected) => {
  expect((await project().call(globTool, { pattern })).text.split('\n').sort()).toEqual(expected)
})

test('takes a folder, or an absolute pattern inside it', async () => {
  const { call, path } = project()
  expect((await call(globTool, { pattern: '*.js', path: 'src' })).text).toBe('src/e.js')
  expect((await call(globTool, { pattern: path('src/*.js') })).text).toBe('src/e.js')
  await expect(call(globTool, { pattern: '*', path: 'a.ts' })).rejects.toThrow('no folder at')
})

test('refuses a pattern that leaves the folder that the gate has judged', async () => {
  const { call, root, path } = project()
  symlinkSync(root, path('up'))
  for (const pattern of ['../*', `${root}/*`, 'up/*', 'src/../../*']) {
    await expect(call(globTool, { pattern })).rejects.toThrow('leads outside')
  }
})

test('leaves out hidden files, also behind a link', async () => {
  const { call, path } = project()
  symlinkSync('src', path('link'))
  const isHidden = (file: string) => file === path('src/d.ts')
  expect((await call(globTool, { pattern: 'src/*' }, { isHidden })).text).toBe('src/e.js')
  expect((await call(globTool, { pattern: '*', path: 'link' }, { isHidden })).text).toBe('link/e.js')
})

test('lists the newest first, and counts what it leaves out', async () => {
  const { call, put, path } = toolBench()
  for (let index = 0; index < 250; index++) {
    put(`${index}`, '')
    utimesSync(path(`${index}`), index, index)
  }
  const lines = (await call(globTool, { pattern: '*' })).text.split('\n')
  expect(lines.slice(0, 200)).toEqual(Array.from({ length: 200 }, (_, index) => `${249 - index}`))
  expect(lines.at(-1)).toContain('200 of 250 files')
})
