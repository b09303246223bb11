import { once } from 'node:events'
import { readFileSync, writeFileSync } from 'node:fs'
import { connect, createServer, type AddressInfo } from 'node:net'
import { dirname } from 'node:path'
import { text } from 'node:stream/consumers'
import { gzipSync } from 'node:zlib'
import { expect, onTestFinished, test, vi } from 'vitest'
import type { Environment } from '#shared/session-options'
import { PRIVATE_HOST, startPrivateNetwork } from '#testing/network'
import { serve } from '#testing/tool-bench'
import { fetchFor, plainFetchFor, withSettings } from './network'

async function start() {
  const origin = await serve((_request, response) => response.end('inside'))
  const network = await startPrivateNetwork(origin)
  onTestFinished(network.close)
  return { ...network, origin }
}

const get = (url: string, env: Environment) =>
  fetchFor(env)(url).then(
    (response) => response.text(),
    (error: Error) => error.message,
  )

// First, since Node reads the system's store once.
test.runIf(process.platform === 'linux')("the system's authorities are trusted", async () => {
  const { directUrl, env } = await start()
  vi.stubEnv('SSL_CERT_FILE', env.NODE_EXTRA_CA_CERTS)
  onTestFinished(() => void vi.unstubAllEnvs())
  expect(await get(directUrl, {})).toBe('inside')
})

test('a proxy is used however its variable is written', async () => {
  const { url, origin, env, asked } = await start()
  const { HTTPS_PROXY: proxy, NODE_EXTRA_CA_CERTS } = env
  const spellings: Environment[] = [
    { HTTPS_PROXY: proxy },
    { https_proxy: ` ${proxy}/ `, HTTPS_PROXY: 'ftp://unused' },
    { https_proxy: '', HTTPS_PROXY: proxy.replace('http://', '') },
    { HTTP_PROXY: proxy },
  ]
  for (const spelling of spellings)
    expect(await get(url, { ...spelling, NODE_EXTRA_CA_CERTS })).toBe('inside')
  expect(await get(`${origin}/page`, { HTTP_PROXY: proxy })).toBe('inside')
  expect(new Set(asked)).toEqual(new Set([`${PRIVATE_HOST}:443`, `${origin}/page`]))
})

test('a SOCKS5 proxy is used too', async () => {
  const { url, directUrl, env } = await start()
  const socks = createServer(async (client) => {
    // It agrees to the greeting, and then to the request.
    for (const reply of ['0500', '05000001000000000000']) {
      await once(client, 'data')
      client.write(reply, 'hex')
    }
    const server = connect(Number(new URL(directUrl).port), '127.0.0.1')
    client.pipe(server.on('error', () => client.destroy())).pipe(client)
  })
  await once(socks.listen(0, '127.0.0.1'), 'listening')
  onTestFinished(() => void socks.close())
  const HTTPS_PROXY = `socks5h://127.0.0.1:${(socks.address() as AddressInfo).port}`
  expect(await get(url, { ...env, HTTPS_PROXY })).toBe('inside')
})

test('NO_PROXY takes addresses and ranges', async () => {
  const { directUrl, env, asked } = await start()
  for (const NO_PROXY of ['example.test, 127.0.0.1', '::1/128,127.0.0.0/8', '*']) {
    expect(await get(directUrl, { ...env, NO_PROXY })).toBe('inside')
  }
  expect(asked).toEqual([])
  expect(await get(directUrl, { ...env, NO_PROXY: '127.1.0.0/16,127.0.0.0/99' })).toBe('inside')
  expect(asked).toHaveLength(1)
})

test("an authority is trusted only by the environment that names it, and a file's fault is told", async () => {
  const { directUrl, env } = await start()
  const authority = env.NODE_EXTRA_CA_CERTS
  expect(await get(directUrl, { SSL_CERT_FILE: authority })).toBe('inside')
  expect(await get(directUrl, {})).toMatch(/certificate.*NODE_EXTRA_CA_CERTS/)

  const copy = { NODE_EXTRA_CA_CERTS: `${authority}.copy` }
  expect(await get(directUrl, copy)).toContain('.copy cannot be read')
  writeFileSync(
    copy.NODE_EXTRA_CA_CERTS,
    `\ufeffOur CA\r\n${readFileSync(authority, 'utf8').replaceAll('\n', '\r\n')}`,
  )
  expect(await get(directUrl, copy)).toBe('inside')
})

test("a proxy's refusal and a bad proxy are named, without the password", async () => {
  const { url, proxyHost } = await start()
  expect(await get(url, { HTTPS_PROXY: `sam:wrong@${proxyHost}` })).toMatch(/proxy.*407.*login/)
  expect(await get(url, { HTTPS_PROXY: `ftp://sam:secret@${proxyHost}` })).toBe(
    'HTTPS_PROXY is not the address of an HTTP, HTTPS or SOCKS5 proxy',
  )
})

test("a settings file's proxy wins over the shell's in another case, and its path may be relative", async () => {
  const { url, env } = await start()
  const shell = { https_proxy: 'ftp://unused' }
  const settings = { ...env, NODE_EXTRA_CA_CERTS: 'authority.pem' }
  expect(await get(url, withSettings(shell, settings, dirname(env.NODE_EXTRA_CA_CERTS)))).toBe('inside')
})

test('a plain fetch sends bytes with their length, through a proxy and a redirect, and reads a compressed answer', async () => {
  const origin = await serve(async (request, response) => {
    const { url, headers } = request
    if (url === '/old') response.writeHead(308, { location: '/new?beta=1' }).end()
    else if (url === '/empty') response.writeHead(204).end()
    else
      response
        .writeHead(429, { 'retry-after': '3', 'content-encoding': 'gzip' })
        .end(gzipSync(`${url} ${headers['content-length']} ${await text(request)}`))
  })
  const { env, asked, close } = await startPrivateNetwork(origin)
  onTestFinished(close)
  const fetch = plainFetchFor({ HTTP_PROXY: env.HTTPS_PROXY })
  const response = await fetch(`${origin}/old`, {
    method: 'POST',
    body: Buffer.from('an oak tree').subarray(3, 6),
  })
  expect([response.status, response.headers.get('retry-after')]).toEqual([429, '3'])
  expect(await response.text()).toBe('/new?beta=1 3 oak')
  expect(asked).toContain(`${origin}/new?beta=1`)
  expect((await fetch(`${origin}/empty`)).status).toBe(204)
})

test('a plain fetch hangs up on an answer that is cancelled, or unpacks to too much', async () => {
  const closed = Promise.withResolvers<void>()
  const origin = await serve((_request, response) => response.once('close', closed.resolve).write('endless'))
  await (await plainFetchFor({})(origin)).body!.cancel()
  await expect(closed.promise).resolves.toBeUndefined()

  const refused = Promise.withResolvers<void>()
  const packed = await serve((_request, response) => {
    response.once('close', refused.resolve).writeHead(200, { 'content-encoding': 'gzip' })
    response.write(Buffer.concat(Array(65).fill(gzipSync(Buffer.alloc(1e6)))))
  })
  await expect((await plainFetchFor({})(packed)).arrayBuffer()).rejects.toThrow('over 64 MB')
  await expect(refused.promise).resolves.toBeUndefined()
})
