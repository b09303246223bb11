import { existsSync, symlinkSync } from 'node:fs'
import { expect, test } from 'vitest'
import { toolBench } from '#testing/tool-bench'
import { readTool } from './read'
import { writeTool } from './write'

test('creates a file exactly as given, with its folders, which a preview does not', async () => {
  const { call, text, path, context } = toolBench()
  const input = { file_path: 'a/b/新.txt', content: 'one\r\ntwo\n' }
  expect(await writeTool.preview!(input, context)).toContain('@@ -0,0 +1,2 @@\n+one\n+two\n')
  expect(existsSync(path('a'))).toBe(false)
  await call(writeTool, input)
  expect(text('a/b/新.txt')).toBe('one\r\ntwo\n')
})

test('replaces only a file that it has seen as it stands', async () => {
  const { call, put, text } = toolBench({ file: 'a long first version' })
  const write = (content: string) => call(writeTool, { file_path: 'file', content })
  await expect(write('b')).rejects.toThrow('not read it')
  await call(readTool, { file_path: 'file' })
  await write('b')
  await write('c')
  expect(text('file')).toBe('c')
  put('file', 'd')
  await expect(write('e')).rejects.toThrow('changed since')
})

test.each([
  ['\ufeffa\r\nb\r\n', '\ufeffa\r\nnew\r\nb\r\n'],
  ['a\nb\r\n', 'a\nnew\nb\r\n'],
])('keeps the mark and line endings of %j', async (before, after) => {
  const { call, text } = toolBench({ file: before })
  await call(readTool, { file_path: 'file' })
  await call(writeTool, { file_path: 'file', content: 'a\nnew\nb\n' })
  expect(text('file')).toBe(after)
})

test('does not put the blank that the model saw in place of a secret', async () => {
  const { call, text } = toolBench({ '.env': 'KEY=sk-real\n', notes: 'It says [header withheld].' })
  for (const file_path of ['.env', 'notes']) await call(readTool, { file_path })
  const content = 'KEY=[API key withheld]\nPORT=1\n'
  await expect(call(writeTool, { file_path: '.env', content })).rejects.toThrow('Use Edit')
  await call(writeTool, { file_path: 'notes', content: '[header withheld]' })
  await call(writeTool, { file_path: 'new', content })
  expect(['.env', 'notes', 'new'].map(text)).toEqual(['KEY=sk-real\n', '[header withheld]', content])
})

test('does not write through a dangling link', async () => {
  const { call, path } = toolBench()
  symlinkSync('target', path('link'))
  await expect(call(writeTool, { file_path: 'link', content: 'a' })).rejects.toThrow('symbolic link')
  expect(existsSync(path('target'))).toBe(false)
})

test('lets only one of two agents create the same file', async () => {
  const { call, text } = toolBench()
  const write = (content: string) => call(writeTool, { file_path: 'file', content }, { seenFiles: new Map() })
  const results = await Promise.allSettled([write('0'), write('1')])
  expect(results.map(({ status }) => status).sort()).toEqual(['fulfilled', 'rejected'])
  expect(results[Number(text('file'))].status).toBe('fulfilled')
})

test('bounds the diff of a huge rewrite, and says so', async () => {
  const lines = (word: string) => Array.from({ length: 50_000 }, (_, index) => `${word} ${index}\n`).join('')
  const { call, text } = toolBench({ file: lines('old') })
  await call(readTool, { file_path: 'file' })
  const { diff, summary } = await call(writeTool, { file_path: 'file', content: lines('new') })
  expect(diff!.length).toBeLessThan(201_000)
  expect(diff).toMatch(/of this diff not shown\n$/)
  expect(summary).toBe('+50000 −50000')
  expect(text('file')).toBe(lines('new'))
})
