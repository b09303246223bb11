import { delimiter, join } from 'node:path'
import { execa } from 'execa'
import type { ModelTable } from '#shared/models'
import { createSandbox, writeFiles, type Files, type Sandbox } from '../../electron/demo/sandbox'
import { scenes, type Script, type Step } from '../../electron/demo/script'
import { startLenientModel } from './agents/model'
import { provideAgent, type RealAgent } from './agents/real'
import { quickNode } from './quick-node'

export const CHECKOUT = join(import.meta.dirname, '../..')

/** False for a benchmark, whose programs must start as they do for users. */
const IS_TEST = 'VITEST' in process.env || 'TEST_WORKER_INDEX' in process.env

/** In one shell, since forking a test's process costs more than git does. */
const COMMIT_ALL = `git init --initial-branch main; git add --all
git -c maintenance.auto=false commit --allow-empty --message 'Start the project'`

/** Changes to an environment. `undefined` removes a variable. */
type EnvChanges = Record<string, string | undefined>

export interface SandboxOptions {
  /** Short for `script: scenes(...)`. With neither, the model answers "Done." */
  scenes?: Record<string, Step[]>
  script?: Script
  /** Real agents to put on PATH. They play the same scenes, and their requests are in `model.requests` too. */
  agents?: RealAgent[]
  /** Models that the scripted server knows besides the built-in ones. */
  models?: ModelTable
  /** The workspace that every request must name. */
  workspace?: string
  env?: EnvChanges
  /** Treeline's own `settings.json`. */
  settings?: object
  /** The project's files. */
  files?: Files
  /** Files in the home folder, such as `.claude/settings.json`. */
  homeFiles?: Files
  /** False leaves the project a plain folder. */
  git?: boolean
  /** False leaves the API key out of the environment. */
  key?: boolean
}

export interface CliOptions {
  cwd?: string
  env?: EnvChanges
  input?: string
}

export interface CliResult {
  /** Undefined if a signal ended it. */
  exitCode: number | undefined
  stdout: string
  stderr: string
}

export interface TestSandbox extends Sandbox {
  project: string
  /** The folder of the built programs. */
  programs: string
  options: SandboxOptions
  /** Runs `treeline`, by default in the project. */
  cli(args: string[], options?: CliOptions): Promise<CliResult>
  /** Adds something to end before the sandbox is removed. */
  onClose(end: () => unknown): void
  /** Also throws if the model refused a request that the test did not take out of `model.rejections`. */
  close(): Promise<void>
}

/** Everything that Treeline needs in order to run, for a test that starts the supervisor in its own way. */
export async function prepareSandbox(options: SandboxOptions = {}): Promise<TestSandbox> {
  const {
    script = scenes(options.scenes ?? {}),
    models,
    settings,
    agents = [],
    files = {},
    homeFiles = {},
  } = options
  const sandbox = await createSandbox('test', { script, models, workspace: options.workspace })
  const project = join(sandbox.root, 'project')
  const bin = join(sandbox.root, 'bin')
  const endings: (() => unknown)[] = []
  const env = changed(sandbox.env, {
    ...(IS_TEST && (await quickNode(sandbox))),
    ...(agents.length > 0 && { PATH: [bin, sandbox.env.PATH].join(delimiter) }),
    ...(options.key === false && { ANTHROPIC_API_KEY: undefined }),
    ...options.env,
  })

  const lenient = agents.length > 0 ? await startLenientModel(recorded(script, sandbox)) : undefined
  for (const agent of agents)
    await provideAgent(agent, { bin, home: sandbox.home, project, modelUrl: lenient!.url })
  await writeFiles(sandbox.home, homeFiles)
  if (settings) await writeFiles(sandbox.dataFolder, { 'settings.json': JSON.stringify(settings) })
  await writeFiles(project, files)
  if (options.git !== false)
    await execa('sh', ['-ec', COMMIT_ALL], { cwd: project, env: sandbox.env, extendEnv: false })

  return {
    ...sandbox,
    env,
    project,
    programs: join(CHECKOUT, 'out/node'),
    options,
    async cli(args, { cwd = project, env: changes = {}, input = '' } = {}) {
      const { exitCode, stdout, stderr } = await execa(
        process.execPath,
        [join(CHECKOUT, 'bin/treeline.mjs'), ...args],
        { cwd, input, env: changed(env, changes), extendEnv: false, reject: false, stripFinalNewline: false },
      )
      return { exitCode, stdout, stderr }
    },
    onClose: (end) => void endings.push(end),
    async close() {
      for (const end of endings.splice(0)) await end()
      await sandbox.close().finally(() => lenient?.close())
      const rejections = sandbox.model.rejections.splice(0)
      if (rejections.length > 0) throw new Error(`The model's API refused:\n${rejections.join('\n')}`)
    },
  }
}

function recorded(script: Script, { model }: Sandbox): Script {
  return async (turn) => {
    model.requests.push({ ...turn.request, scene: script.sceneOf?.(turn.request) })
    const reply = await script(turn)
    model.calls.push(...(reply.calls ?? []))
    return reply
  }
}

function changed(env: Record<string, string>, changes: EnvChanges): Record<string, string> {
  const entries = Object.entries({ ...env, ...changes })
  return Object.fromEntries(entries.flatMap(([name, value]) => (value === undefined ? [] : [[name, value]])))
}
