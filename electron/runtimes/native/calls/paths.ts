import { join } from 'node:path'
import type { Call } from '#shared/tool-calls'

const FILE_TOOLS = ['Read', 'Write', 'Edit', 'Glob', 'Grep']

function pathKeyOf({ name, input }: Call): string | undefined {
  return FILE_TOOLS.includes(name)
    ? ['file_path', 'path'].find((key) => typeof input[key] === 'string')
    : undefined
}

/** The path of a file tool's call. */
export function pathOf(call: Call): string | undefined {
  const key = pathKeyOf(call)
  return key && String(call.input[key])
}

/** The call with the path of a file tool passed through `change`. */
export function withPath<C extends Call>(call: C, change: (path: string) => string): C {
  const key = pathKeyOf(call)
  if (!key) return call
  return { ...call, input: { ...call.input, [key]: change(String(call.input[key])) } }
}

/** Models write `~` for the home folder, so it is expanded before the gate and the user see the path. */
export function withHomeExpanded<C extends Call>(call: C, home: string): C {
  return withPath(call, (path) => expandHome(path, home))
}

export function expandHome(path: string, home: string): string {
  return /^~(\/|$)/.test(path) ? join(home, path.slice(1)) : path
}
