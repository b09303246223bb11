import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { plainLine } from '#shared/commands'
import { openSession, startObedient } from '#testing/contained'
import { serve } from '#testing/tool-bench'

const SERVER = `require('http').createServer((_, reply) => reply.end('from the sandbox'))
  .listen(process.argv[2], '127.0.0.1', () => console.log('http://127.0.0.1:' + process.argv[2]))`

test('cd, streaming, timeouts and nohup work in the sandbox, and a link leads to the right server', async () => {
  const treeline = await startObedient({ files: { 'app/serve.cjs': SERVER } })
  const { client, project } = treeline
  const { session, bash } = await openSession(treeline)
  const { id } = session
  expect(await bash('cd app; echo 1; echo 2 >&2; false')).toBe(
    `error: 1\n2\n\n[Exit code 1]\n\n[The shell is now in ${project}/app]`,
  )
  expect(await bash('seq 5000 | cat & wait')).toMatch(/\n5000$/)

  const waiting = bash('pwd; until test -e go; do sleep 0.02; done')
  const outputs = async () => Object.values((await client.call('transcript.read', { id })).outputs)
  await expect.poll(async () => (await outputs())[0]?.lines.map(plainLine)).toEqual([`${project}/app`])
  writeFileSync(join(project, 'app/go'), '')
  await waiting

  const taken = new URL(await serve((_, response) => response.end('from the host')))
  expect(await bash('tail -f /dev/null', { timeout: 100 })).toContain('goes on in the background')
  expect(await bash(`nohup node serve.cjs ${taken.port} & cd ..`)).toMatch(
    /now in [^]*goes on in the background/,
  )
  const list = () => client.call('commands.list', { id })
  const link = async () => (await list())[1].addresses[0]
  const page = (address) =>
    fetch(address).then(
      (reply) => reply.text(),
      () => 'nothing',
    )
  await expect.poll(async () => page(await link())).toBe('from the sandbox')
  const address = await link()

  expect(await client.call('commands.stop', { id })).toHaveLength(2)
  await expect.poll(() => page(address)).toBe('nothing')
})
