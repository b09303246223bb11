import { appendFile, chmod, cp, mkdtemp, readFile, realpath, rename, rm, symlink } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { dirname, join } from 'node:path'
import { execa } from 'execa'
import { expect, onTestFinished, test } from 'vitest'
import { writeFiles } from '../electron/demo/sandbox'

const CLI = `
const [action, value] = process.argv.slice(2)
console.log(JSON.stringify({ word: 'first', path: process.env.PATH, cwd: process.cwd(), npm: process.env.npm_command }))
if (action === 'exit') process.exitCode = Number(value)
if (action === 'stay') setInterval(() => {}, 1000)
`

/** Stands in for both bundlers: it copies the one source file, and keeps a count. */
const BUNDLER = `#!/usr/bin/env node
const fs = require('node:fs')
if (process.argv.includes('--config')) {
  fs.appendFileSync('builds.log', 'x')
  if (fs.existsSync('electron/broken.ts')) throw new Error('broken.ts does not compile')
  fs.cpSync('electron/cli.js', 'out/node/cli.js')
}
`

const MICROMAMBA = `#!/bin/sh
while [ "$1" != --prefix ]; do shift; done
/bin/mkdir -p "$2/bin" && /bin/ln -s '${process.execPath}' "$2/bin/node"
echo chatter
`

const AS_NODE_20 = `--import=data:text/javascript,Object.defineProperty(process.versions,'node',{value:'20.20.2'})`

/** The real launcher and the real npm, in a tiny project whose only package is a local one. */
async function createCheckout() {
  const root = await realpath(await mkdtemp(join(tmpdir(), 'treeline launcher ')))
  onTestFinished(() => rm(root, { recursive: true, force: true }))
  const tools = (version: string) =>
    JSON.stringify({ name: 'tools', version, bin: { vite: 'bundle.cjs', 'electron-vite': 'bundle.cjs' } })
  await writeFiles(root, {
    'package.json': JSON.stringify({
      name: 'treeline',
      type: 'module',
      scripts: { start: 'node bin/treeline.mjs' },
      devDependencies: { tools: 'file:tools' },
    }),
    'tools/bundle.cjs': BUNDLER,
    'vite.node.config.ts': '',
    'electron/cli.js': CLI,
    'renderer/main.tsx': '',
    'shared/ids.ts': '',
    'docs/cli.md': '',
    'with-micromamba/micromamba': MICROMAMBA,
    'home/.npmrc': 'offline=true\nupdate-notifier=false\naudit=false\n',
  })
  await chmod(join(root, 'with-micromamba/micromamba'), 0o755)
  await cp(import.meta.dirname, join(root, 'bin'), { recursive: true })

  const env = { HOME: join(root, 'home'), PATH: `${dirname(process.execPath)}:${process.env.PATH}` }
  const run = execa({ cwd: root, env, extendEnv: false, reject: false })
  const lock = async (version: string) => {
    await writeFiles(root, { 'tools/package.json': tools(version) })
    await rm(join(root, 'package-lock.json'), { force: true })
    await cp(join(root, 'package.json'), join(root, 'locking/package.json'))
    await cp(join(root, 'tools'), join(root, 'locking/tools'), { recursive: true })
    await run({ cwd: join(root, 'locking') })`npm install --package-lock-only`
    await rename(join(root, 'locking/package-lock.json'), join(root, 'package-lock.json'))
  }
  await lock('1.0.0')

  return {
    root,
    env,
    run,
    lock,
    launch: (...args: string[]) => run(process.execPath, ['bin/treeline.mjs', ...args]),
    launchOnNode20: (PATH: string, ...args: string[]) =>
      run(process.execPath, [AS_NODE_20, 'bin/treeline.mjs', ...args], { env: { ...env, PATH } }),
    builds: async () => (await readFile(join(root, 'builds.log'), 'utf8')).length,
  }
}

test('launchers that start at once install and build once, and again only after a change or a failure', async () => {
  const { root, run, launch, builds } = await createCheckout()
  // One that died while building holds up no other.
  const { stdout: deadPid } = await run`sh -c ${'echo $$'}`
  await writeFiles(root, { [`.cache/locks/${deadPid}`]: '' })
  const results = await Promise.all([launch(), launch(), launch()])
  expect(results.map(({ stdout }) => JSON.parse(stdout).word)).toEqual(Array(3).fill('first'))
  expect(results.map(({ stderr }) => stderr).join('')).toBe('Installing packages…\nBuilding Treeline…')
  expect(await builds()).toBe(1)

  await writeFiles(root, { 'electron/cli.test.ts': '' })
  expect((await launch()).stderr).toBe('')

  await writeFiles(root, { 'electron/cli.js': CLI.replace('first', 'later') })
  const { stdout, stderr } = await launch()
  expect(JSON.parse(stdout).word).toBe('later')
  expect(stderr).toBe('Building Treeline…')
  expect(await builds()).toBe(2)

  await writeFiles(root, { 'tsconfig.base.json': '{}' })
  expect((await launch()).stderr).toBe('Building Treeline…')

  await writeFiles(root, { 'electron/broken.ts': '' })
  const failed = await launch('--json')
  expect(failed.exitCode).toBe(1)
  expect(JSON.parse(failed.stdout).error.message).toContain('broken.ts does not compile')
  await rm(join(root, 'electron/broken.ts'))
  expect(await launch()).toMatchObject({ exitCode: 0, stderr: 'Building Treeline…' })
})

test('packages are installed again only when the lock file asks for others, and never into a linked node_modules', async () => {
  const { root, run, lock, launch } = await createCheckout()
  await run`npm ci`
  await appendFile(join(root, 'package-lock.json'), '\n')
  expect((await launch()).stderr).toBe('Building Treeline…')

  const [own, shared] = [join(root, 'node_modules'), join(root, 'shared-modules')]
  await rename(own, shared)
  await symlink(shared, own)
  await lock('2.0.0')
  expect(await launch()).toMatchObject({ exitCode: 0, stderr: 'Building Treeline…' })

  await rm(own)
  await rename(shared, own)
  await lock('3.0.0')
  expect((await launch()).stderr).toContain('Installing')
})

test("the command gets the user's own folder, environment and signals, from npm start or a Node that is too old", async () => {
  const { root, env, run, launchOnNode20 } = await createCheckout()
  const cwd = join(root, 'renderer')
  const { stdout } = await run({ cwd })`npm start --silent`
  expect(JSON.parse(stdout)).toEqual({ word: 'first', path: env.PATH, cwd })

  const [bare, withMicromamba] = [join(root, 'home'), join(root, 'with-micromamba')]
  expect(await launchOnNode20(bare)).toMatchObject({
    exitCode: 1,
    stderr: expect.stringMatching(/needs Node 22\.19 or later, and this is 20\.20\.2\. Install/),
  })

  // A newer one is fetched once.
  const first = await launchOnNode20(withMicromamba, 'exit', '3')
  expect(first).toMatchObject({ exitCode: 3, stderr: expect.stringContaining('Fetching Node 24') })
  expect(JSON.parse(first.stdout).path).toBe(withMicromamba)
  expect(await launchOnNode20(bare)).toMatchObject({ exitCode: 0, stderr: '' })

  const staying = launchOnNode20(bare, 'stay')
  staying.stdout.once('data', () => staying.kill('SIGTERM'))
  // The command shares the output pipe, so this also waits for it to end.
  expect((await staying).signal).toBe('SIGTERM')
})
