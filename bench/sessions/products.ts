import { existsSync } from 'node:fs'
import { mkdir } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { execa, type ResultPromise } from 'execa'
import { prepareSandbox, spawnTreeline, type TestTreeline } from '#testing/treeline'
import { SCRIPTED_KEY } from '../../electron/demo/sandbox'
import { FILES, type Workload } from './workload'

const PEER_PACKAGE = '@anthropic-ai/claude-code'
const PEER_FOLDER = join(tmpdir(), 'treeline-bench-peer')
export const PEER_PROGRAM = join(PEER_FOLDER, 'node_modules/.bin/claude')

/** Something that runs sessions, ready to be given some. */
export interface Product {
  project: string
  start: (prompts: string[]) => Promise<void>
  /** The processes that all of its others descend from. */
  roots: () => number[]
  /** Resolves once every session that was started has ended. */
  finished: () => Promise<void>
  close: () => Promise<void>
}

export async function openTreeline({ url }: Workload): Promise<Product & { treeline: TestTreeline }> {
  const treeline = await spawnTreeline({
    files: FILES,
    env: { ANTHROPIC_BASE_URL: url },
    // A session that is held open keeps its request slot.
    settings: { maxConcurrentRequests: 1000 },
  })
  const { client, project, env } = treeline
  const { pid } = await client.call('status', {})
  const ids: string[] = []
  return {
    treeline,
    project,
    async start(prompts) {
      const sessions = prompts.map((prompt) => ({ prompt, cwd: project }))
      ids.push(...(await client.call('sessions.create', { sessions, env })).map(({ id }) => id))
    },
    roots: () => [pid],
    async finished() {
      await client.call('sessions.wait', { ids: ids.splice(0) })
    },
    close: () => treeline.close(),
  }
}

/** Installs the peer outside the project, once, and gives its version. */
export async function installPeer(): Promise<string> {
  if (!existsSync(PEER_PROGRAM)) {
    await mkdir(PEER_FOLDER, { recursive: true })
    // Its install script links the program for this platform, and this project's .npmrc turns scripts off.
    await execa({ cwd: PEER_FOLDER })`npm install --prefix . --ignore-scripts=false ${PEER_PACKAGE}`
  }
  const { stdout } = await execa({ cwd: PEER_FOLDER })`npm ls --prefix . --parseable --long ${PEER_PACKAGE}`
  return /@([\d.]+)/.exec(stdout)?.[1] ?? 'of an unknown version'
}

export async function openPeer({ url }: Workload): Promise<Product> {
  const sandbox = await prepareSandbox({ files: FILES })
  const env = {
    PATH: process.env.PATH,
    HOME: sandbox.home,
    ANTHROPIC_API_KEY: SCRIPTED_KEY,
    ANTHROPIC_BASE_URL: url,
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
  }
  const options = { cwd: sandbox.project, env, extendEnv: false, stdin: 'ignore' } as const
  const running: ResultPromise[] = []
  return {
    project: sandbox.project,
    start(prompts) {
      running.push(...prompts.map((prompt) => execa(PEER_PROGRAM, ['-p', prompt], options)))
      return Promise.resolve()
    },
    roots: () => running.flatMap(({ pid }) => pid ?? []),
    async finished() {
      await Promise.all(running.splice(0))
    },
    async close() {
      for (const child of running) child.kill()
      await Promise.allSettled(running)
      await sandbox.close()
    },
  }
}
