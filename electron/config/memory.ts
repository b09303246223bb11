import { join } from 'node:path'
import type { Definition, Problem } from '#shared/definitions'
import { isWithin } from '../platform/paths'
import type { Profile } from './profile'
import { realPathOf } from '../git/project'
import { readText } from '../platform/text-file'

export interface Memory {
  /** Where the agent keeps its notes. It may not exist yet. */
  folder: string
  /** The start of the folder's MEMORY.md, or nothing if there is none. */
  text: string
}

const MAX_LINES = 200
const MAX_BYTES = 25 * 1024

/** By taking the name of one of the user's agents, a project's agent would read and rewrite that one's notes. */
export function memoryAwaitsTrust(
  { memory, scope }: Pick<Definition, 'memory' | 'scope'>,
  trusted: boolean,
): boolean {
  return memory === 'user' && scope === 'project' && !trusted
}

/** Undefined for an agent without `memory`, or if an untrusted project would reach outside itself with it. */
export async function loadMemory(
  { name, memory, scope }: Pick<Definition, 'name' | 'memory' | 'scope'>,
  profile: Profile,
): Promise<Memory | undefined> {
  if (!memory || memoryAwaitsTrust({ memory, scope }, profile.trusted)) return undefined
  const parent = {
    user: join(profile.configFolder, 'agent-memory'),
    project: join(profile.projectRoot, '.claude', 'agent-memory'),
    local: join(profile.projectRoot, '.claude', 'agent-memory-local'),
  }[memory]
  const folder = join(parent, name.replace(/[\\/:*?"<>|\p{Cc}]|^\.+|\.+$/gu, '-'))
  const file = join(folder, 'MEMORY.md')

  // The agent writes here without asking, so a link must not turn that into a way to anywhere else.
  if (memory !== 'user' && !profile.trusted) {
    const realPaths = await Promise.all([folder, file].map(realPathOf))
    if (!realPaths.every((path) => isWithin(path, folder))) return undefined
  }
  const problems: Problem[] = []
  const { text } = await readText(file, problems)
  if (text !== undefined) return { folder, text: shorten(text.trim()) }
  return { folder, text: problems.map(({ message }) => `[MEMORY.md: ${message}]`).join() }
}

function shorten(text: string): string {
  const lines = text.split('\n', MAX_LINES).join('\n')
  const { read } = new TextEncoder().encodeInto(lines, new Uint8Array(MAX_BYTES))
  if (read === text.length) return text
  return `${lines.slice(0, read)}\n\n[MEMORY.md is cut here, at ${MAX_LINES} lines or 25 KB. Move details to other files.]`
}
