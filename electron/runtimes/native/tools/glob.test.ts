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
  for (const pattern of ['../*', `${root}/*`, 'up/*', '~/*', 'src/../../*']) {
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

test.each([
  '[...slug]',
  '[[...slug]]',
  '[user-id]',
  '(..)photo',
  '@(a)',
  '{{cookiecutter.name}}',
  '{a,b}',
  'c++ "x"',
  'a|b',
  '$id',
])('finds a folder called %s by its name', async (name) => {
  const file = `app/${name}/[id]/1.tsx`
  const { call } = toolBench({ [file]: '', 'app/other/2.tsx': '' })
  for (const pattern of [file, `app/${name}/**`, `**/${name}/[id]/[0-9].{ts,tsx}`])
    expect((await call(globTool, { pattern })).text).toBe(file)
})

test.each([
  ['**/*.gen.ts', 'src/j.gen.ts: git ignores it'],
  ['**/link.txt', 'src/link.txt: git ignores it, or it is reached by a symbolic link'],
  ['**/deep', 'src/deep/: a folder'],
  ['src/', 'src/: a folder'],
  ['SRC/E.*', 'src/e.js: spelled differently'],
  ['*.js', 'src/e.js: in a deeper folder'],
])('says what %s comes close to', async (pattern, line) => {
  const { call, path } = project()
  symlinkSync('d.ts', path('src/link.txt'))
  expect((await call(globTool, { pattern })).text).toContain(`No files match.\n\nThese come close:\n${line}`)
})

test('offers no file that is hidden, or behind a link that leads outside', async () => {
  const { call, path, put } = project()
  put('../outside/k.gen.ts', '')
  symlinkSync('../outside', path('link'))
  const isHidden = (file: string) => file === path('src/j.gen.ts')
  expect((await call(globTool, { pattern: '**/*.gen.ts' }, { isHidden })).text).toBe('No files match.')
})

test('says how to write a list of patterns', async () => {
  const { call } = toolBench({ 'a.ts': '', 'b.js': '' })
  expect((await call(globTool, { pattern: '*.ts,*.js' })).text).toContain('Write several as {a,b}')
  expect((await call(globTool, { pattern: '{*.ts, *.js}' })).summary).toBe('2 files')
})
