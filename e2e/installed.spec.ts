import { mkdir, readFile } from 'node:fs/promises'
import { join } from 'node:path'
import { _electron, expect } from '@playwright/test'
import { execa } from 'execa'
import sharp from 'sharp'
import { CHECKOUT } from '#testing/sandbox'
import { calls, say } from '../electron/demo/script'
import { ELECTRON, test } from './electron-fixture'

test('the packed tarball, installed elsewhere, runs a session and shows it in the window', async ({
  startDesktop,
}) => {
  test.slow()
  const create = { width: 4, height: 4, channels: 3, background: 'green' } as const
  const { sandbox, env } = await startDesktop({
    files: { 'notes.txt': 'needle\n', 'dot.png': await sharp({ create }).png().toBuffer() },
    scenes: {
      'Look around': [
        calls(['Grep', { pattern: 'needle' }], ['Read', { file_path: 'dot.png' }]),
        ({ results }) => say(results.map(({ isError, text }) => (isError ? text : 'worked')).join(', ')),
      ],
    },
  })
  const prefix = join(sandbox.root, 'installed here')
  await mkdir(prefix)

  // The checkout is already built, and other tests are using that build.
  const packed = await execa({ cwd: CHECKOUT })`npm pack --json --ignore-scripts --pack-destination ${prefix}`
  const [{ filename, files }] = JSON.parse(packed.stdout)
  const paths = files.map(({ path }) => path)
  expect(paths).toEqual(expect.arrayContaining(['LICENSE', 'docs/cli.md', 'out/renderer/index.html']))
  expect(paths.filter((path) => /\.(tsx?|map)$|^(\.|bench|tests|e2e)/.test(path))).toEqual([])
  await execa({ cwd: prefix })`npm install --prefix . --prefer-offline --no-audit --no-fund ./${filename}`

  const treeline = execa({ cwd: sandbox.project, env, extendEnv: false })
  const { stdout } = await treeline`${join(prefix, 'node_modules/.bin/treeline')} run --json ${'Look around'}`
  expect(JSON.parse(stdout)).toMatchObject({ state: 'completed', result: 'worked, worked' })
  const electron = JSON.parse(await readFile(join(prefix, 'node_modules/electron/package.json'), 'utf8'))
  expect(electron.version).toMatch(/^45\./)

  if (!ELECTRON) return
  const app = await _electron.launch({
    executablePath: ELECTRON,
    args: [join(prefix, 'node_modules/treeline')],
    env: { ...env, TREELINE_NODE: process.execPath },
  })
  try {
    const page = await app.firstWindow()
    await expect(page.getByRole('treeitem', { name: /Look around/ })).toBeVisible()
  } finally {
    await app.close()
  }
})

// Without it `npm ci` starts node-gyp, which needs a compiler. npm drops it whenever it rewrites the file.
test('the lock file says that better-sqlite3 needs no build', async () => {
  const lock = JSON.parse(await readFile(join(CHECKOUT, 'package-lock.json'), 'utf8'))
  expect(lock.packages['node_modules/better-sqlite3'].gypfile).toBe(false)
})
