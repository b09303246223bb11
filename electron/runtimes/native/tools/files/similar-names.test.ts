import { expect, test } from 'vitest'
import { toolBench } from '#testing/tool-bench'
import { editTool } from '../edit'
import { globTool } from '../glob'
import { grepTool } from '../grep'
import { readTool } from '../read'
import { writeTool } from '../write'

test.each([
  ['at 9.txt', 'at\u202f9.txt', 'at\\u202f9.txt'],
  ["Sam's/a.txt", 'Sam’s/a.txt', 'Sam\\u2019s/a.txt'],
  ['a-b.txt', 'a–\u200bb.txt', 'a\\u2013\\u200bb.txt'],
])('every file tool that is asked for %s offers the real name', async (asked, real, escaped) => {
  const { call } = toolBench({ [real]: 'a' })
  await expect(call(readTool, { file_path: asked })).rejects.toThrow(escaped)
  await expect(call(editTool, { file_path: asked, old_string: 'a', new_string: 'b' })).rejects.toThrow(
    escaped,
  )
  await expect(call(writeTool, { file_path: asked, content: 'b' })).rejects.toThrow(escaped)
  await expect(call(grepTool, { pattern: 'a', path: asked })).rejects.toThrow(escaped)
  expect((await call(globTool, { pattern: asked })).text).toContain(escaped)
})

test('Write makes no folder beside one that looks the same', async () => {
  const { call } = toolBench({ 'my\u00a0notes/a.txt': '' })
  await expect(call(writeTool, { file_path: 'my notes/new/b.txt', content: '' })).rejects.toThrow(
    'u00a0notes',
  )
})

test.runIf(process.platform === 'linux')('another letter case is offered, but may be written', async () => {
  const { call } = toolBench({ 'Docs/README.md': '' })
  await expect(call(readTool, { file_path: 'docs/readme.md' })).rejects.toThrow('Docs/README.md')
  expect((await call(writeTool, { file_path: 'Docs/readme.md', content: '' })).text).toContain('Created')
})
