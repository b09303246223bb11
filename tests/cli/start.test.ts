import { readFileSync, statSync, writeFileSync } from 'node:fs'
import { basename, join } from 'node:path'
import { expect, test } from 'vitest'
import { CHECKOUT } from '#testing/sandbox'
import { startTreeline } from '#testing/vitest'

const REPORTER = `
const { Segmenter } = Intl
const used = []
Intl.Segmenter = class extends Segmenter { constructor() { super(); used.push('Intl.Segmenter') } }
process.on('exit', () => console.error(JSON.stringify({
  files: Object.keys(require.cache).filter((path) => path !== __filename),
  builtIn: [...used, ...process.moduleLoadList.map((name) => name.replace('NativeModule ', ''))],
})))`

test('ls loads no schema, no Korean and none of the heavy parts of Node that it has no use for', async () => {
  const treeline = await startTreeline()
  await treeline.run('A title that is too long for its column, and so is cut where the column ends')
  const reporter = join(treeline.root, 'reporter.cjs')
  writeFileSync(reporter, REPORTER)
  const { stdout, stderr } = await treeline.cli(['ls'], { env: { NODE_OPTIONS: `--require "${reporter}"` } })
  expect(stdout).toContain('is cut wher…')

  const { files, builtIn } = JSON.parse(stderr) as Record<string, string[]>
  expect(builtIn).toContain('http')
  const heavy = ['child_process', 'fs/promises', 'tls', 'worker_threads', 'zlib', 'Intl.Segmenter']
  expect(heavy.filter((name) => builtIn!.includes(name))).toEqual([])
  const holding = (text: string) => files!.filter((path) => readFileSync(path, 'utf8').includes(text))
  expect(holding('list the sessions').map((path) => basename(path))).toEqual(['cli.js'])
  expect([holding('ZodError'), holding('세션')]).toEqual([[], []])
  expect(files!.reduce((bytes, path) => bytes + statSync(path).size, 0)).toBeLessThan(700_000)
})

test('a build gets its stamp last, so that no supervisor copies half of it under the new name', () => {
  const { stamp } = JSON.parse(readFileSync(join(CHECKOUT, 'out/node/build.json'), 'utf8'))
  for (const part of ['renderer/index.html', 'node/hook.js'])
    expect(statSync(join(CHECKOUT, 'out', part)).mtimeMs).toBeLessThan(stamp)
})
