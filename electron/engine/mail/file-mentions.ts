import { stat } from 'node:fs/promises'
import { resolve } from 'node:path'
import type { Call } from '#shared/tool-calls'
import type { Agent } from '../agent'
import { withHomeExpanded } from '../calls/paths'

const MAX_FILES = 10
const MAX_CANDIDATES = 100
const MENTION = /(?<!\S)@(?:"([^"\n]+)"|(\S+))/g

/** Read calls for the files that a prompt names with `@`. As calls, they pass the gate and the hooks like any other. */
export async function fileMentions({ cwd, session }: Agent, prompt: string): Promise<Call[]> {
  const written = Array.from(
    prompt.matchAll(MENTION),
    ([, quoted, bare = '']) => quoted ?? bare.replace(/[.,;:!?)]+$/, ''),
  )
  const found = await Promise.all(
    [...new Set(written)].slice(0, MAX_CANDIDATES).map(async (file_path) => {
      const call = withHomeExpanded({ name: 'Read', input: { file_path } }, session.profile.home)
      const stats = await stat(resolve(cwd, call.input.file_path)).catch(() => undefined)
      return stats?.isFile() ? [call] : []
    }),
  )
  return found.flat().slice(0, MAX_FILES)
}
