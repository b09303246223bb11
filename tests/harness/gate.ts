import { mkdir, mkdtemp, realpath, rm, symlink, writeFile } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { dirname, join } from 'node:path'
import { afterAll } from 'vitest'
import { word } from '#shared/language/coded'
import type { Decision, Verdict } from '#shared/permissions'
import type { Call } from '#shared/tool-calls'
import { judge, type JudgeOptions } from '../../electron/permissions/gate'
import type { Policy } from '../../electron/permissions/policy'

/** A policy's changes from the default one, with its rules as a settings file lists them. */
type Setup = Partial<Policy> & Partial<Record<Verdict, string[]>>

/** A decision with its reason in English. */
type Worded = Omit<Decision, 'why'> & { reason: string; grants?: string[] }

/** Real folders for the gate to look at. Calls are only ever judged here, never run. */
export interface GateFolders {
  root: string
  cwd: string
  home: string
  dataFolder: string
  policy: (setup?: Setup) => Policy
  decide: (call: Call, setup?: Setup, options?: JudgeOptions) => Promise<Worded>
  verdict: (call: Call, setup?: Setup, options?: JudgeOptions) => Promise<Verdict>
}

/** For a whole test file. Each entry is `path` or `path -> target`, below a root that holds project, home and data. */
export async function gateFolders(entries: readonly string[]): Promise<GateFolders> {
  const root = await realpath(await mkdtemp(join(tmpdir(), 'treeline-gate-')))
  afterAll(() => rm(root, { recursive: true }))
  for (const entry of ['project/README.md', 'home/notes.txt', 'data/supervisor.json', ...entries]) {
    const [name = '', target] = entry.split(' -> ')
    const path = join(root, name)
    await mkdir(dirname(path), { recursive: true })
    await (target === undefined ? writeFile(path, 'text\n') : symlink(target, path))
  }
  const folders = { cwd: join(root, 'project'), home: join(root, 'home'), dataFolder: join(root, 'data') }
  const policy = (setup: Setup = {}): Policy => ({
    mode: 'default',
    canPrompt: true,
    extraFolders: [],
    readableFolders: [],
    writableFolders: [],
    rules: (['allow', 'ask', 'deny'] as const).flatMap((verdict) =>
      (setup[verdict] ?? []).map((text) => ({ verdict, text, source: 'settings.json', root: folders.cwd })),
    ),
    ...folders,
    ...setup,
  })
  const decide: GateFolders['decide'] = async (call, setup, options) => {
    const { why, ...decision } = await judge(call, policy(setup), options)
    return { ...decision, reason: word(why) }
  }
  return { root, ...folders, policy, decide, verdict: async (...args) => (await decide(...args)).decision }
}

export function bash(command: string): Call {
  return { name: 'Bash', input: { command } }
}

export function read(path: string): Call {
  return { name: 'Read', input: { file_path: path } }
}

export function write(path: string): Call {
  return { name: 'Write', input: { file_path: path, content: '' } }
}
