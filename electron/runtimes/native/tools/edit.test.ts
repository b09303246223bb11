import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { chmodSync, readdirSync, statSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { applyPatch } from 'diff'
import * as fc from 'fast-check'
import { expect, onTestFinished, test, vi } from 'vitest'
import { toolBench } from '#testing/tool-bench'
import { editTool } from './edit'
import { replaceText } from './files/replace-text'
import { readTool } from './read'
import { writeTool } from './write'

async function opened(content: string | Buffer) {
  const bench = toolBench({ file: content })
  await bench.call(readTool, { file_path: 'file' })
  const edit = (old_string: string, new_string: string, replace_all?: boolean) =>
    bench.call(editTool, { file_path: 'file', old_string, new_string, replace_all })
  return { ...bench, edit }
}

const latin1 = (text: string) => Buffer.from(text, 'latin1')

test.each<[string, (text: string) => Buffer]>([
  ['LF', (text) => Buffer.from(text)],
  ['CRLF', (text) => Buffer.from(text.replaceAll('\n', '\r\n'))],
  ['CR', (text) => Buffer.from(text.replaceAll('\n', '\r'))],
  ['a byte-order mark', (text) => Buffer.from(`\ufeff${text}`)],
  ['UTF-16LE', (text) => Buffer.from(`\ufeff${text.replaceAll('\n', '\r\n')}`, 'utf16le')],
  ['UTF-16BE', (text) => Buffer.from(`\ufeff${text}`, 'utf16le').swap16()],
])('keeps %s', async (_, save) => {
  const { edit, bytes } = await opened(save('one\ntwo é\nthree\nend'))
  await edit('one\ntwo é', 'one\n日本😀\ntwo')
  const { diff } = await edit('end', 'last\nend')
  expect(bytes('file')).toEqual(save('one\n日本😀\ntwo\nthree\nlast\nend'))
  expect(diff).toBe(
    '--- file\n+++ file\n@@ -2,4 +2,5 @@\n 日本😀\n two\n three\n+last\n end\n\\ No newline at end of file\n',
  )
})

test('leaves each untouched line its own ending in a mixed file, inside the match too', async () => {
  const { edit, text } = await opened('a\r\nb\nc\r\nd\ne\r\n')
  await edit('a\nb\nc\nd', 'a\nnew\nb\nc\nD')
  expect(text('file')).toBe('a\r\nnew\r\nb\nc\r\nD\ne\r\n')
})

test('agrees with a plain replacement, whatever the line endings', async () => {
  const piece = (...units: string[]) =>
    fc.string({ unit: fc.constantFrom(...units), minLength: 1, maxLength: 12 })
  const texts = [
    piece('a', 'b', '\n', '\r\n'),
    piece('a', 'b', '\n').map((s) => s.slice(0, 3)),
    piece('a', 'c', '\n'),
  ] as const
  await fc.assert(
    fc.property(...texts, (text, target, replacement) => {
      const plain = text.replaceAll('\r\n', '\n')
      fc.pre(plain.includes(target))
      const file = { text, encoding: 'utf-8', hasBom: false } as const
      expect(replaceText(file, target, replacement, true).replaceAll('\r\n', '\n')).toBe(
        plain.replaceAll(target, replacement),
      )
      expect(replaceText(file, target, target, true)).toBe(text)
    }),
    { seed: 1, numRuns: 2000 },
  )
})

test('keeps the bytes of an unknown encoding, and refuses what would need a guess', async () => {
  const { edit, bytes } = await opened(latin1('café = 1\r\nnaïve\r\n'))
  await edit(' = 1', ' = 2')
  await expect(edit('2', 'é')).rejects.toThrow('not valid UTF-8')
  await expect(edit('caf\ufffd', 'tea')).rejects.toThrow('not valid UTF-8')
  await expect(edit('ve', 'f')).rejects.toThrow('middle of a character')
  expect(bytes('file')).toEqual(latin1('café = 2\r\nnaïve\r\n'))
})

test('takes dollar signs literally, and keeps the mode', async () => {
  const { edit, text, path } = await opened('echo a.b axb')
  chmodSync(path('file'), 0o751)
  await edit('a.b', "$& $1 $$ $'")
  expect(text('file')).toBe("echo $& $1 $$ $' axb")
  expect(statSync(path('file')).mode & 0o777).toBe(0o751)
})

test('wants one occurrence unless told to replace all', async () => {
  const { edit, text } = await opened('x x x\naaa')
  await expect(edit('x', 'y')).rejects.toThrow('occurs 3 times')
  await expect(edit('aa', 'b')).rejects.toThrow('occurs 2 times')
  await edit('x', 'xx', true)
  expect(text('file')).toBe('xx xx xx\naaa')
})

test.each([
  ['absent', 'Copy it exactly'],
  ['  indented', 'white space'],
  ['café', 'NFC and NFD'],
  ['', 'old_string is empty'],
  ['new', 'are the same'],
])('says why %j cannot be replaced', async (target, cause) => {
  const { edit } = await opened('\tindented cafe\u0301')
  await expect(edit(target, 'new')).rejects.toThrow(cause)
})

test('refuses a file that is unread, changed, missing or a link', async () => {
  const { call, edit, put, path, text } = await opened('a')
  const editOf = (file_path: string) => call(editTool, { file_path, old_string: 'a', new_string: 'b' })
  put('unread', 'a')
  symlinkSync('file', path('link'))
  await expect(editOf('unread')).rejects.toThrow('not read it')
  await expect(editOf('missing')).rejects.toThrow('does not exist')
  await expect(editOf('link')).rejects.toThrow(`symbolic link to ${path('file')}`)
  for (const changed of ['by someone else', 'a, and another']) {
    put('file', changed)
    await expect(edit('a', 'b')).rejects.toThrow('changed since you read it')
    expect(text('file')).toBe(changed)
  }
})

test('applies a text that still occurs once after other changes, which the agent has still not seen', async () => {
  const { call, put, text } = toolBench({ file: 'one(1)\ntwo(2)\n' })
  const edit = (old_string, more = {}) =>
    call(editTool, { file_path: 'file', old_string, new_string: 'x', ...more })
  await call(readTool, { file_path: 'file' })
  put('file', 'one( 1 );\r\ntwo(2)\r\n')
  await expect(edit('(', { replace_all: true })).rejects.toThrow('changed since you read it')
  expect((await edit('two')).text).toContain('Other parts of it have changed since you read it')
  await expect(call(writeTool, { file_path: 'file', content: '' })).rejects.toThrow(
    'changed since you read it',
  )
  expect(text('file')).toBe('one( 1 );\r\nx(2)\r\n')
})

test('lets exactly one of several simultaneous edits through', async () => {
  const words = ['a', 'b', 'c', 'd', 'e', 'f']
  const { edit, text } = await opened(words.join(''))
  const results = await Promise.allSettled(words.map((word) => edit(word, word.toUpperCase())))
  expect(results.filter(({ status }) => status === 'fulfilled')).toHaveLength(1)
  expect(text('file')).toBe(
    words.map((word, index) => (results[index].status === 'fulfilled' ? word.toUpperCase() : word)).join(''),
  )
})

test('waits for a lock that another process holds, and gets it as soon as that process is killed', async () => {
  const { edit, text, path, root, call } = await opened('a')
  vi.stubEnv('TMPDIR', root)
  onTestFinished(() => void vi.unstubAllEnvs())
  await edit('a', 'b')
  const folder = join(root, `treeline-locks-${process.getuid!()}`)
  const hold = `globalThis.held = new (require('better-sqlite3'))(process.argv[1]).exec('BEGIN IMMEDIATE')
    console.log('held'); process.stdin.resume()`
  const holder = spawn(process.execPath, ['-e', hold, join(folder, readdirSync(folder)[0])])
  onTestFinished(() => void holder.kill())
  await once(holder.stdout, 'data')

  const signal = AbortSignal.timeout(300)
  const input = { file_path: path('file'), old_string: 'b', new_string: 'x' }
  await expect(call(editTool, input, { signal })).rejects.toThrow('aborted')
  const results = Promise.allSettled([edit('b', 'c'), edit('b', 'c')])
  holder.kill('SIGKILL')
  expect((await results).map(({ status }) => status).sort()).toEqual(['fulfilled', 'rejected'])
  expect(text('file')).toBe('c')
})

test('previews the very diff that it then makes, without writing', async () => {
  const { edit, text, context } = await opened('a\nb\n')
  const preview = await editTool.preview!({ file_path: 'file', old_string: 'b', new_string: 'c\nd' }, context)
  expect(text('file')).toBe('a\nb\n')
  expect(await edit('b', 'c\nd')).toMatchObject({ diff: preview, summary: '+2 −1' })
  expect(applyPatch('a\nb\n', preview)).toBe(text('file'))
})

test.each([
  ['a\r\n', 'a\r\n', 'a\n'],
  ['a\n', 'a\n', 'a\r\n'],
  ['a\r\n', '\r', ''],
])('does not claim to have changed only the line endings of %j', async (content, from, to) => {
  const { edit, call, text } = await opened(content)
  await expect(edit(from, to)).rejects.toThrow(/line endings.*Bash/)
  await expect(call(writeTool, { file_path: 'file', content: content.replace(from, to) })).rejects.toThrow(
    'Nothing would change',
  )
  expect((await call(writeTool, { file_path: 'file', content })).text).toContain('is unchanged')
  expect(text('file')).toBe(content)
})

test("says when new text got the file's line endings", async () => {
  const { edit } = await opened('a\r\n')
  expect((await edit('a\r\n', 'b\n')).text).toContain('It keeps its own line endings.')
})
