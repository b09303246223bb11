import { subscribe, unsubscribe } from 'node:diagnostics_channel'
import { readFile } from 'node:fs/promises'
import { crc32 } from 'node:zlib'
import sharp from 'sharp'
import { expect, onTestFinished, test } from 'vitest'
import { spawnTreeline, startTreeline } from '#testing/vitest'
import { call, say } from '../../electron/demo/script'

test('neither the supervisor nor a worker loads sharp, and an image that needs gigabytes is refused', async () => {
  const create = { width: 4, height: 4, channels: 4, background: 'green' } as const
  const dot = await sharp({ create }).toColourspace('rgb16').png({ progressive: true }).toBuffer()
  // Being interlaced, it must be held whole: 16,000 × 16,000 pixels of 8 bytes.
  const huge = Buffer.from(dot)
  for (const offset of [16, 20]) huge.writeUInt32BE(16_000, offset)
  huge.writeUInt32BE(crc32(huge.subarray(12, 29)), 29)

  const treeline = await spawnTreeline({
    files: { 'dot.png': dot },
    scenes: { Look: [call('Read', { file_path: 'dot.png' }), ({ results }) => say(`${results[0].isError}`)] },
  })
  const attached = (bytes: Buffer) => ({
    attachments: [{ kind: 'image', name: 'shot.png', data: bytes.toString('base64') } as const],
  })
  await expect(treeline.start('Look', attached(huge))).rejects.toThrow('within 60 s and 1 GB of memory')
  expect((await treeline.run('Look', attached(dot))).result).toBe('false')

  if (process.platform !== 'linux') return
  const { pid, workers } = await treeline.client.call('status', {})
  const maps = await Promise.all(
    [{ pid }, ...workers].map((each) => readFile(`/proc/${each.pid}/maps`, 'utf8')),
  )
  expect(maps.length).toBeGreaterThan(1)
  expect(maps[0]).toContain('better')
  expect(maps.join()).not.toMatch(/sharp|vips/)
})

test('an image that several sessions start with is decoded once', async () => {
  const treeline = await startTreeline()
  const children = []
  const note = ({ process }) => children.push(process)
  subscribe('child_process', note)
  onTestFinished(() => void unsubscribe('child_process', note))

  const create = { width: 4, height: 4, channels: 3, background: 'green' } as const
  const data = (await sharp({ create }).png().toBuffer()).toString('base64')
  const attachments = [{ kind: 'image', name: 'shot.png', data }]
  const sessions = Array(3).fill({ cwd: treeline.project, prompt: 'Look', attachments })
  const started = await treeline.client.call('sessions.create', { sessions, env: treeline.env })
  for (const { id } of started) await treeline.settled(id)
  expect(treeline.model.requests.filter((each) => JSON.stringify(each).includes('image/png'))).toHaveLength(3)
  expect(children.filter(({ spawnargs }) => spawnargs.includes('--no-addons'))).toHaveLength(1)
})
