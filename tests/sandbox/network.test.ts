import { expect, test } from 'vitest'
import { openSession, startObedient } from '#testing/contained'
import { startHost } from '#testing/host-server'
import { entriesOf, fileIn, nextItem } from '#testing/probes'

const files = {
  'get.js': 'fetch(process.argv[2]).then((reply) => reply.text()).then(console.log)',
  'serve.js': `const server = require('http').createServer((_, reply) => reply.end('from the sandbox'))
    server.listen(Number(process.argv[2]), '127.0.0.1', () => require('fs').writeFileSync(process.argv[3], String(server.address().port)))`,
}

test('a host is blocked until it is allowed, and then only for that session and port', async () => {
  const treeline = await startObedient({ files })
  const [host, other] = [await startHost(treeline), await startHost(treeline)]
  const [first, second] = [await openSession(treeline), await openSession(treeline)]
  const direct = `node get.js http://127.0.0.1:${host.port}/direct`
  const proxied = `curl -sf --noproxy '' http://127.0.0.1:${host.port}/proxied`

  expect(await first.bash(`echo "connect ECONNREFUSED 127.0.0.1:${host.port}"; exit 1`)).toMatch(/^error/)
  for (const command of [proxied, direct]) {
    expect(await first.bash(command)).toMatch(/^denied/)
    expect(await first.item()).toMatchObject({
      cause: 'sandbox',
      reason: expect.stringContaining(`a connection to 127.0.0.1:${host.port}.`),
      grants: [`Sandbox(127.0.0.1:${host.port})`],
    })
  }
  expect(host.hits).toEqual([])

  expect(await first.allow({ scope: 'session' })).toMatch(/^ok: from the host/)
  expect(await first.bash(`${proxied} && ! test -w ~`)).toBe('ok: from the host')
  expect(await first.bash(`curl -sS http://localhost:${other.port}/`)).toMatch(/^denied/)
  expect(await second.bash(proxied)).toMatch(/^denied/)
  expect([host.hits, other.hits]).toEqual([['/direct', '/proxied'], []])

  const { id } = await second.item()
  expect(await second.after(() => treeline.client.call('inbox.allowAlways', { id, trust: true }))).toBe(
    'ok: from the host',
  )
  expect(JSON.parse(fileIn(treeline, '.claude/settings.local.json')!)).toEqual({
    sandbox: { network: { allowedDomains: [`127.0.0.1:${host.port}`] } },
  })
})

test('a background command that is blocked after its call is a denial too', async () => {
  const treeline = await startObedient()
  const { port } = await startHost(treeline)
  const { bash } = await openSession(treeline)
  const command = `until test -e go; do sleep 0.01; done; curl -sS 127.0.0.1:${port}`
  expect(await bash(command, { run_in_background: true })).toMatch(/^ok/)
  await bash('touch go')
  expect(await nextItem(treeline, 'denial')).toMatchObject({ cause: 'sandbox', input: { command } })
})

test('a server in the sandbox answers the next command and the browser, until it is stopped', async () => {
  const treeline = await startObedient({ files })
  const { session, bash } = await openSession(treeline)
  const page = (port: unknown) =>
    fetch(`http://127.0.0.1:${String(port)}/`).then(
      (reply) => reply.text(),
      () => 'nothing',
    )

  await bash('node serve.js 0 port', { run_in_background: true })
  expect(await bash('until test -s port; do sleep 0.01; done; curl -sS localhost:$(cat port)')).toBe(
    'ok: from the sandbox',
  )
  const port = fileIn(treeline, 'port')
  await expect.poll(() => page(port)).toBe('from the sandbox')

  const taken = await startHost(treeline)
  expect(await bash(`nohup node serve.js ${taken.port} second >/dev/null 2>&1 &`)).toMatch(/^ok/)
  const moved = async () =>
    /localhost:(\d+)/.exec(JSON.stringify(await entriesOf(treeline, session.id, 'notice')))?.[1]
  await expect.poll(moved).toBeDefined()
  expect([await page(await moved()), await page(taken.port)]).toEqual(['from the sandbox', 'from the host'])

  await treeline.client.call('agents.stop', { id: session.id })
  await expect.poll(() => page(port)).toBe('nothing')
})
