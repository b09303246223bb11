import { execFileSync } from 'node:child_process'
import { expect, test } from 'vitest'
import { toolBench } from '#testing/tool-bench'
import { grepTool } from './grep'
import { MAX_OUTPUT_CHARS } from './output-limits'

const project = () =>
  toolBench({
    '.env': 'needle',
    '.git/config': 'needle',
    '.gitignore': 'built.js\n',
    'built.js': 'needle',
    'a.js': 'one\nneedle 1\nthree\nfour\nfive\nneedle 22\n',
    'src/b.py': 'Needle\r\n--flag\r\n',
    '-dir/c.txt': 'pin',
  })
const content = { output_mode: 'content' }

test.each<[object, string]>([
  [{}, '.env\na.js'],
  [{ '-i': true }, '.env\na.js\nsrc/b.py'],
  [{ output_mode: 'count' }, '.env:1\na.js:2'],
  [{ glob: '*.js' }, 'a.js'],
  [{ glob: '**/*.{js,py}', '-i': true }, 'a.js\nsrc/b.py'],
  [{ glob: '!*.js' }, '.env'],
  [{ glob: 'src/**', '-i': true }, 'src/b.py'],
  [{ glob: '*.js,*.py', '-i': true }, 'a.js\nsrc/b.py'],
  [{ glob: '*.{js,ts}, .env' }, '.env\na.js'],
  [{ glob: '*.{js, py}', '-i': true }, 'a.js\nsrc/b.py'],
  [{ glob: '*.js;*.PY' }, 'No matches.\n\n[No file was searched, since the glob fits none.]'],
  [{ glob: '*.py' }, 'No matches.'],
  [{ glob: '*.js *.py', '-i': true }, 'a.js\nsrc/b.py'],
  [{ glob: '*.js,*.py,!a.*', '-i': true }, 'src/b.py'],
  [{ glob: '!src', '-i': true }, '.env\na.js'],
  [{ glob: 'src/', '-i': true }, 'src/b.py'],
  [{ glob: '/src/*', '-i': true }, 'src/b.py'],
  [{ glob: 'built.*' }, 'No matches.\n\nThese come close:\nbuilt.js: it matches, but git ignores it'],
  [{ pattern: 'Needle\\n--[^\\n]+', multiline: true }, 'src/b.py'],
  [{ ...content, pattern: 'one', context: 1 }, 'a.js:1:one\na.js-2-needle 1'],
  [{ type: 'py', '-i': true }, 'src/b.py'],
  [{ path: 'built.js' }, 'built.js'],
  [{ pattern: 'pin', path: '-dir' }, '-dir/c.txt'],
  [{ pattern: 'absent' }, 'No matches.'],
  [{ ...content, pattern: '--flag$' }, 'src/b.py:2:--flag'],
  [{ ...content, path: 'a.js' }, 'a.js:2:needle 1\na.js:6:needle 22'],
  [{ ...content, path: 'a.js', '-n': false }, 'a.js:needle 1\na.js:needle 22'],
  [{ ...content, pattern: '\\d+', '-o': true }, 'a.js:2:1\na.js:6:22'],
  [{ ...content, path: 'a.js', '-B': 1 }, 'a.js-1-one\na.js:2:needle 1\n--\na.js-5-five\na.js:6:needle 22'],
  [
    { ...content, pattern: 'three', '-C': 1, '-A': 2 },
    'a.js-2-needle 1\na.js:3:three\na.js-4-four\na.js-5-five',
  ],
  [{ ...content, pattern: 'three.four', multiline: true }, 'a.js:3:three\na.js:4:four'],
  [{ ...content, offset: 1, head_limit: 1 }, 'a.js:2:needle 1\n\n[There is more. Go on with offset 2.]'],
  [{ offset: 5 }, 'offset is past the end: the result has 2 files.'],
])('searches with %j', async (input, expected) => {
  expect((await project().call(grepTool, { pattern: 'needle', ...input })).text).toBe(expected)
})

test.each<[object, string]>([
  [{ pattern: '(' }, 'unclosed group'],
  [{ type: 'nonsense' }, 'unrecognized file type'],
  [{ path: 'absent' }, 'does not exist'],
  [{ path: 'fifo' }, 'neither a folder nor a regular file'],
])('says what is wrong with %j', async (input, cause) => {
  const { call, path } = project()
  execFileSync('mkfifo', [path('fifo')])
  await expect(call(grepTool, { pattern: 'needle', ...input })).rejects.toThrow(cause)
})

test.each([
  ['files_with_matches', 'open'],
  ['count', 'open:1'],
  ['content', 'open:1:needle'],
])('never shows a hidden file in %s mode', async (output_mode, expected) => {
  const { call } = toolBench(
    {
      'a-secret': `needle\n${'x\n'.repeat(100_000)}\0`,
      open: 'needle',
      'secret\nopen': 'needle',
      secret: 'needle',
    },
    { isHidden: (path) => path.includes('secret') },
  )
  expect((await call(grepTool, { pattern: 'needle', output_mode })).text).toBe(expected)
  expect((await call(grepTool, { pattern: 'needle', output_mode, path: 'secret' })).text).toBe('No matches.')
})

test.each([
  ['UTF-8', Buffer.from('\ufeff한글\r\n')],
  ['UTF-16LE', Buffer.from('\ufeff한글\r\n', 'utf16le')],
  ['UTF-16BE', Buffer.from('\ufeff한글\r\n', 'utf16le').swap16()],
])('honours the byte-order mark of %s', async (_, file) => {
  const { text } = await toolBench({ file }).call(grepTool, { pattern: '^한글$', output_mode: 'content' })
  expect(text).toBe('file:1:한글')
})

test("ignores the user's ripgrep configuration", async () => {
  const { call, path, put, context } = project()
  put('rc', '--ignore-case\n')
  const env = { ...context.env, RIPGREP_CONFIG_PATH: path('rc') }
  expect((await call(grepTool, { pattern: 'Needle' }, { env })).text).toBe('src/b.py')
})

test('bounds long lines and long results', async () => {
  const { call } = toolBench({ big: `needle${'é'.repeat(5000)}\n`.repeat(500) })
  const { text } = await call(grepTool, { pattern: 'needle', ...content, head_limit: 0 })
  expect(text.length).toBeLessThanOrEqual(MAX_OUTPUT_CHARS)
  expect(text.indexOf('\n')).toBeLessThan(600)
  expect(text).toMatch(/Go on with offset \d\d\.\]$/)
})

test.each<[object, string | RegExp]>([
  [{}, /^a.js$/],
  [{ output_mode: 'count' }, 'a.js:1'],
  [content, 'a.js: a binary file that matches'],
  [{ ...content, path: 'a.js' }, 'a.js:2:needle()'],
])('finds a match after a NUL with %j', async (input, expected) => {
  const { call } = toolBench({ 'a.js': 'const separator = "\0"\nneedle()\n' })
  expect((await call(grepTool, { pattern: 'needle', ...input })).text).toMatch(expected)
})

test('takes a name with a comma or a space as a glob', async () => {
  const { call } = toolBench({ 'a, b.txt': 'needle', 'my notes.txt': 'needle' })
  for (const glob of ['a, b.txt', 'my notes.txt'])
    expect((await call(grepTool, { pattern: 'needle', glob })).text).toBe(glob)
})

test('says when it could not read everything', async () => {
  const { call, context } = toolBench()
  // A path that is too long is unreadable even to root.
  const script = `for i in {1..20}; do mkdir ${'d'.repeat(250)}; cd d*; done; echo needle > file`
  execFileSync('bash', ['-c', script], { cwd: context.cwd })
  const { text } = await call(grepTool, { pattern: 'needle' })
  execFileSync('rm', ['-r', context.cwd])
  expect(text).toContain('could not be read')
})

test.each([
  ['one\\ntwo', 'cr\ncrlf\nlf'],
  ['^two\\n\\nthree$', 'cr\ncrlf\nlf'],
  ['one\\n\\ntwo', 'No matches.'],
])('finds %s whatever ends the lines', async (pattern, expected) => {
  const text = (ending: string) => ['one', 'two', '', 'three', ''].join(ending)
  const { call } = toolBench({ cr: text('\r'), crlf: text('\r\n'), lf: text('\n') })
  expect((await call(grepTool, { pattern, multiline: true })).text).toBe(expected)
})

test.each([
  ['caf.*menu', 'latin1\nnfc\nnfd'],
  ['café menu', 'nfc\nnfd'],
  ['cafe\u0301 menu', 'nfc\nnfd'],
  ['한글$', 'nfc\nnfd'],
  ['caf[[:digit:].*]', 'No matches.'],
  ['caf\\.*menu', 'No matches.'],
])('finds %s however its letters are stored', async (pattern, expected) => {
  const text = 'café menu 한글'
  const files = { latin1: Buffer.from('café menu', 'latin1'), nfc: text, nfd: text.normalize('NFD') }
  expect((await toolBench(files).call(grepTool, { pattern })).text).toBe(expected)
})
