import { once } from 'node:events'
import { readdirSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { WebSocket } from 'ws'
import { MAX_FRAME_BYTES } from '#shared/protocol'
import { fileIn, heard } from '#testing/probes'
import { startTreeline } from '#testing/vitest'
import { call, say } from '../../electron/demo/script'

async function socketTo(url: string): Promise<WebSocket> {
  const socket = new WebSocket(url.replace('http:', 'ws:').replace('/?', '/rpc?'))
  await once(socket, 'open')
  return socket.on('error', () => undefined)
}

test('a flood of output, in the foreground or the background, is kept only at its ends', async () => {
  const command = 'echo first; yes $(seq 50) | head -c 10000000; echo last'
  const treeline = await startTreeline({
    scenes: { GO: [call('Bash', { command }), call('Bash', { command, run_in_background: true })] },
  })
  await treeline.run('GO', { permissionMode: 'bypassPermissions' })
  await expect.poll(() => heard(treeline, 'GO')).toMatch(/exited with code 0[^]*last/)
  expect(heard(treeline, 'GO', 1)).toMatch(/^first[^]{0,31000}last$/)
  const sizes = readdirSync(treeline.dataFolder, { recursive: true, encoding: 'utf8' })
    .filter((name) => name.endsWith('.txt'))
    .map((name) => Math.round(statSync(join(treeline.dataFolder, name)).size / 1e5))
  expect(sizes).toEqual([80, 80])
})

test('a client that stops reading is dropped, and others are served', async () => {
  const treeline = await startTreeline({ scenes: { GO: [say('word '.repeat(20_000))] } })
  const { id } = await treeline.run('GO')
  const socket = await socketTo(treeline.url)
  socket.pause()
  const askForMore = () => {
    for (let count = 0; count < 100; count++)
      socket.send(JSON.stringify({ id: 'again', method: 'transcript.read', params: { id } }))
    return fileIn(treeline, join(treeline.dataFolder, 'supervisor.log'))
  }
  await expect.poll(askForMore).toContain('stopped reading')
  socket.resume()
  await expect.poll(() => socket.readyState).toBe(WebSocket.CLOSED)
  expect((await treeline.run('More')).state).toBe('completed')
})

test('an oversized frame ends its own connection and no other', async () => {
  const treeline = await startTreeline()
  const socket = await socketTo(treeline.url)
  socket.send(Buffer.alloc(MAX_FRAME_BYTES + 1))
  expect((await once(socket, 'close'))[0]).toBe(1009)
  expect((await treeline.run('GO')).state).toBe('completed')
})
