import { execa, type ResultPromise } from 'execa'
import { prepareSandbox, spawnTreeline, type TestTreeline } from '#testing/treeline'
import { AGENT_PROGRAMS } from '../../bin/tasks/agents.mjs'
import { SCRIPTED_KEY } from '../../electron/demo/sandbox'
import { FILES, type Workload } from './workload'

/** Something that runs sessions, ready to be given some. */
export interface Product {
  project: string
  /** Whether its requests must pass the rules of the tests' model. */
  isOwn: boolean
  start: (prompts: string[]) => Promise<void>
  /** The processes that all of its others descend from. */
  roots: () => number[]
  /** Resolves once every session that was started has ended. */
  finished: () => Promise<void>
  close: () => Promise<void>
}

export async function openTreeline(
  { url }: Workload,
  settings: { maxWorkers?: number } = {},
): Promise<Product & { treeline: TestTreeline }> {
  const treeline = await spawnTreeline({
    files: FILES,
    env: { ANTHROPIC_BASE_URL: url },
    // A session that is held open keeps its request slot.
    settings: { maxConcurrentRequests: 1000, ...settings },
  })
  const { client, project, env } = treeline
  const { pid } = await client.call('status', {})
  const ids: string[] = []
  return {
    treeline,
    project,
    isOwn: true,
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
    isOwn: false,
    start(prompts) {
      running.push(...prompts.map((prompt) => execa(AGENT_PROGRAMS.claude, ['-p', prompt], options)))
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
