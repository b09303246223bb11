import { gzipSync } from 'node:zlib'
import sharp from 'sharp'
import { expect, test } from 'vitest'
import { serve, toolBench } from '#testing/tool-bench'
import { MAX_OUTPUT_CHARS } from './output-limits'
import { webFetchTool } from './web-fetch'

const tool = webFetchTool(async () => undefined)
const page = (type: string, body: string | Buffer, status = 200, headers = {}) =>
  serve((_, response) => response.writeHead(status, { 'content-type': type, ...headers }).end(body))
const fetched = (url: string, input = {}) => toolBench().call(tool, { url, ...input })

test('turns HTML into Markdown, with whole links and no scripts, styles or inline data', async () => {
  const origin = await page(
    'Text/HTML',
    `<style>p{}</style><script>run()</script><h1>Caf&eacute;</h1><p><a href="../b">link</a></p>
     <pre><code class="language-js">a &lt; b</code></pre><img alt="pic" src="data:image/png;base64,AAAA">`,
  )
  expect((await fetched(`${origin}/docs/v1/a`)).text).toBe(
    `# Café\n\n[link](${origin}/docs/b)\n\n\`\`\`js\na < b\n\`\`\`\n\n![pic](data:)`,
  )
})

test.each([
  ['application/json', Buffer.from('\ufeff{"a":"<b>日本</b>"}'), '{"a":"<b>日本</b>"}'],
  ['text/plain; charset="ISO-8859-1"', Buffer.from('café', 'latin1'), 'café'],
  ['text/html;charset=Shift_JIS', Buffer.from([0x93, 0xfa, 0x96, 0x7b]), '日本'],
  ['text/plain; charset=unheard-of', Buffer.from('café'), 'café'],
  ['text/plain; charset=', Buffer.from('café'), 'café'],
  ['text/plain; charset=utf-8', Buffer.from('\ufeffcafé', 'utf16le'), 'café'],
  ['text/html', Buffer.from('<meta charset="Shift_JIS">\x93\xfa\x96\x7b', 'latin1'), '日本'],
  [
    'text/html; charset=none',
    Buffer.from(
      `<!--${'x'.repeat(2000)}--><META HTTP-EQUIV=content-type CONTENT="text/html; charset=euc-kr">\xc7\xd1`,
      'latin1',
    ),
    '한',
  ],
  ['text/html; charset=utf-8', Buffer.from('<meta charset="latin1">café'), 'café'],
  ['text/markdown', Buffer.from('<meta charset="latin1">café'), '<meta charset="latin1">café'],
  [
    'application/rss+xml',
    Buffer.from('<?xml version="1.0" encoding="ISO-8859-1"?>é', 'latin1'),
    '<?xml version="1.0" encoding="ISO-8859-1"?>é',
  ],
  ['nonsense', Buffer.from('plain'), 'plain'],
])('decodes %s', async (type, body, expected) => {
  expect((await fetched(await page(type, body))).text).toBe(expected)
})

test('gives a long page in parts that join up', async () => {
  const words = `a${'😀'.repeat(40_000)}`
  const url = await page('text/html', `<p>${words}</p>`)
  let joined = ''
  for (let offset = 0; !Number.isNaN(offset);) {
    const { text } = await fetched(url, { offset })
    expect(text.length <= MAX_OUTPUT_CHARS && text.isWellFormed()).toBe(true)
    joined += text.split('\n')[0]
    offset = Number(/offset (\d+)/.exec(text)?.[1])
  }
  expect(joined === words).toBe(true)
  await expect(fetched(url, { offset: 90_000 })).rejects.toThrow('past the end')
})

test('shows an image', async () => {
  const image = await sharp({ create: { width: 3, height: 2, channels: 3, background: 'red' } })
    .png()
    .toBuffer()
  expect(await fetched(await page('image/png', image))).toMatchObject({
    content: [{ type: 'image' }],
    summary: '3×2 image',
  })
})

test('checks every redirect, and never requests one that is refused', async () => {
  const requested: string[] = []
  const origin = await serve(({ url }, response) => {
    requested.push(url!)
    if (url === '/3') response.end('arrived')
    else response.writeHead(302, { location: `/${Number(url!.slice(1)) + 1}` }).end()
  })
  const strict = webFetchTool(async (url) => (url.endsWith('/3') ? 'No rule allows it.' : undefined))
  await expect(toolBench().call(strict, { url: `${origin}/1` })).rejects.toThrow(
    `redirects to ${origin}/3\nThe redirect was not followed: No rule allows it.`,
  )
  expect(requested).toEqual(['/1', '/2'])
  expect((await fetched(`${origin}/1`)).text).toBe(`[Redirected to ${origin}/3]\n\narrived`)
  await expect(fetched(`${origin}/4`)).rejects.toThrow('more than 10 times')
})

test('takes only http and https, from the model or from a redirect', async () => {
  await expect(fetched('data:text/plain,hello')).rejects.toThrow('starts with http://')
  await expect(fetched('no address')).rejects.toThrow('starts with http://')
  await expect(fetched(await page('text/plain', '', 301, { location: 'data:,a' }))).rejects.toThrow(
    'redirects to data:,a',
  )
})

test('names the cause of a failure', async () => {
  await expect(fetched(await page('text/html', '<p>Gone', 404))).rejects.toThrow('HTTP 404.\n\nGone')
  await expect(fetched(await page('application/zip', 'PK\0'))).rejects.toThrow(
    'binary data (application/zip)',
  )
  await expect(fetched(await serve((request) => request.socket.destroy()))).rejects.toThrow(
    'other side closed',
  )
})

test('refuses a page that unpacks to more than the limit', async () => {
  const url = await page('text/plain', gzipSync(Buffer.alloc(11 * 1024 * 1024, 'a')), 200, {
    'content-encoding': 'gzip',
  })
  await expect(fetched(url)).rejects.toThrow('limit of 10 MB')
})

test('stops when the turn is interrupted', async () => {
  const { call, abort } = toolBench()
  const url = await serve((_, response) => response.write('never ends', abort))
  await expect(call(tool, { url })).rejects.toThrow('aborted')
})
