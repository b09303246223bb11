import { stat } from 'node:fs/promises'
import { resolve } from 'node:path'
import type { Call } from '#shared/tool-calls'
import type { AgentRun } from '../agent-run'
import { expandHome } from '../calls/paths'

const MAX_FILES = 10
const MAX_CANDIDATES = 100
const MENTION = /(?<![^\s([（「])@(?:"([^"\n]+)"|(\S{1,1000}))/g
/** What a sentence puts straight after a name: punctuation, a line number, or a Korean or Japanese particle. */
const ENDINGS = [/[.,;:!?)\]]+$/, /(?:#L?|:)\d[\d:L-]*\P{L}*$/u, /(?<=\w)\P{ASCII}[^/]*$/u]

/** Read calls for the files that a prompt names with `@`. As calls, they pass the gate and the hooks like any other. */
export async function fileMentions(agent: AgentRun, prompt: string): Promise<Call[]> {
  const mentions = Array.from(prompt.matchAll(MENTION)).slice(0, MAX_CANDIDATES)
  const found = await Promise.all(
    mentions.map(([, quoted, bare = '']) =>
      firstFile(agent, quoted ? [quoted] : [bare, ...ENDINGS.map((ending) => bare.replace(ending, ''))]),
    ),
  )
  return [...new Set(found.flatMap((path) => path ?? []))]
    .slice(0, MAX_FILES)
    .map((file_path) => ({ name: 'Read', input: { file_path } }))
}

async function firstFile({ cwd, session }: AgentRun, spellings: string[]): Promise<string | undefined> {
  for (const written of new Set(spellings)) {
    const path = expandHome(written, session.profile.home)
    if ((await stat(resolve(cwd, path)).catch(() => undefined))?.isFile()) return path
  }
  return undefined
}
