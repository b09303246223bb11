import { execFileSync } from 'node:child_process'
import { randomBytes } from 'node:crypto'
import { symlinkSync, truncateSync } from 'node:fs'
import sharp from 'sharp'
import { expect, test } from 'vitest'
import { toolBench } from '#testing/tool-bench'
import { readTool } from './read'
import { MAX_OUTPUT_CHARS } from './output-limits'

const read = (content: string | Buffer, input = {}) =>
  toolBench({ file: content }).call(readTool, { file_path: 'file', ...input })
const noise = (width: number, height: number) =>
  sharp(randomBytes(width * height * 3), { raw: { width, height, channels: 3 } })

test.each([
  ['LF', 'é😀\n\n日本\n'],
  ['no final line end', 'é😀\n\n日本'],
  ['CRLF', 'é😀\r\n\r\n日本\r\n'],
  ['CR', 'é😀\r\r日本\r'],
  ['mixed line ends', 'é😀\r\n\n日本\r\n'],
  ['a byte-order mark', '\ufeffé😀\n\n日本\n'],
  ['UTF-16LE', Buffer.from('\ufeffé😀\r\n\r\n日本\r\n', 'utf16le')],
  ['UTF-16BE', Buffer.from('\ufeffé😀\n\n日本\n', 'utf16le').swap16()],
])('numbers the lines of a file with %s', async (_, content) => {
  expect(await read(content)).toMatchObject({ text: '1\té😀\n2\t\n3\t日本', summary: '3 lines' })
})

test('shows a range, and says how to go on', async () => {
  expect((await read('a\nb\nc\nd\n', { offset: 2, limit: 2 })).text).toBe(
    '2\tb\n3\tc\n\n[Lines 2-3 of 4. Go on with offset 4.]',
  )
  await expect(read('a\n', { offset: 2 })).rejects.toThrow('the file has 1 line')
})

test('gives every line of a long file once, in pages that need no cap', async () => {
  const lines = Array.from({ length: 3000 }, (_, index) => `line ${index} ${'x'.repeat(index % 90)}`)
  const bench = toolBench({ file: lines.join('\n') })
  const shown: string[] = []
  for (let offset = 1; offset;) {
    const { text } = await bench.call(readTool, { file_path: 'file', offset })
    expect(text.length).toBeLessThanOrEqual(MAX_OUTPUT_CHARS)
    shown.push(...Array.from(text.matchAll(/^\d+\t(.*)/gm), (match) => match[1]))
    offset = Number(/offset (\d+)/.exec(text)?.[1])
  }
  expect(shown).toEqual(lines)
})

test('cuts a long line between characters', async () => {
  expect((await read(`a${'😀'.repeat(2000)}`)).text).toBe(`1\ta${'😀'.repeat(999)}… [2,002 more characters]`)
})

test('marks bytes that are not UTF-8 rather than guess at them', async () => {
  expect((await read(Buffer.from('café\n', 'latin1'))).text).toMatch(/^1\tcaf\ufffd\n\n.*not valid UTF-8/)
})

test('says that a file is empty, and counts it as read', async () => {
  expect(await read('')).toMatchObject({ text: '[The file is empty.]', seen: expect.anything() })
})

test('records a linked file under its real path', async () => {
  const bench = toolBench({ real: 'a' })
  symlinkSync('real', bench.path('link'))
  expect((await bench.call(readTool, { file_path: 'link' })).seen?.path).toBe(bench.path('real'))
})

test.each([
  ['folder', 'is a folder'],
  ['missing', 'does not exist'],
  ['~/file', 'project/~/file does not exist'],
  ['binary', 'binary data'],
  ['fifo', 'pipe, socket or device'],
  ['huge', 'limit of 32 MB'],
])('refuses %s with the cause', async (file_path, cause) => {
  const bench = toolBench({ 'folder/a': '', binary: Buffer.from([1, 0, 2]), huge: '' })
  execFileSync('mkfifo', [bench.path('fifo')])
  truncateSync(bench.path('huge'), 33 * 1024 * 1024)
  await expect(bench.call(readTool, { file_path })).rejects.toThrow(cause)
})

test.each(['png', 'jpeg', 'gif', 'webp'] as const)('shows a %s image, whatever its name', async (format) => {
  const { content, summary } = await read(await noise(30, 20).toFormat(format).toBuffer())
  const { media_type, data } = (content[0] as any).source
  const sent = await sharp(Buffer.from(data, 'base64')).metadata()
  expect([`image/${sent.format}`, sent.width, summary]).toEqual([media_type, 30, '30×20 image'])
})

test('shrinks an image to the limits of the API', async () => {
  const { content } = await read(await noise(2100, 2100).png().toBuffer())
  const { data } = (content[0] as any).source
  expect(data.length).toBeLessThan(5_000_000)
  expect((await sharp(Buffer.from(data, 'base64')).metadata()).width).toBe(2000)
})

test.each(['png', 'jpeg', 'webp'] as const)('refuses half of a %s image', async (format) => {
  const image = await noise(200, 200).toFormat(format).toBuffer()
  await expect(read(image.subarray(0, image.length / 2))).rejects.toThrow('cannot be decoded')
})

test('reads text that is named like an image as text', async () => {
  const bench = toolBench({ 'logo.png': '<html>Not found</html>' })
  expect((await bench.call(readTool, { file_path: 'logo.png' })).text).toBe('1\t<html>Not found</html>')
})
