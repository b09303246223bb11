import { coded, type Coded } from '#shared/language/coded'
import { canonicalToolName, type Call } from '#shared/tool-calls'
import type { Access } from './access'
import { pathStyle } from './paths/style'
import type { Policy } from './policy'
import { expandBraces, hasWildcard, unescapePattern } from './shell/patterns'
import { readScript, type Place } from './shell/read-script'
import type { Script } from './shell/script'
import { hostOf } from './rules'

/** What a call would do, by its input alone. */
export interface Request {
  call: Call
  accesses: readonly Access[]
  /** For Bash. */
  script?: Script
  place?: Place
  /** Why the input makes no sense. */
  fault?: Coded
}

/** `policy` has native paths, and the request has them in POSIX form. */
export function readRequest({ name, input }: Call, policy: Policy, own?: string): Request {
  const { resolve, fromNative } = pathStyle
  // The command line passes on whatever JSON it was given.
  const call = { name: canonicalToolName(name), input: { ...input } }
  const needs = (key: string): Request => ({
    call,
    accesses: [],
    fault: coded(key === 'url' ? 'gate.needsUrl' : 'gate.needsText', { tool: call.name, key }),
  })
  const { command, file_path: file, url, pattern } = call.input
  const folder = call.input.path ?? ''
  switch (call.name) {
    case 'Bash': {
      if (!isText(command) || command.trim() === '') return needs('command')
      const start = call.input.cwd ?? ''
      if (!isText(start)) return needs('cwd')
      const place = { start: resolve(policy.cwd, start), own: own ?? resolve(policy.cwd) }
      const script = readScript(command, place, fromNative(policy.home))
      return { call, accesses: script.accesses, script, place }
    }
    case 'Read':
    case 'Edit':
    case 'Write':
      if (!isText(file) || file === '') return needs('file_path')
      return {
        call,
        accesses: [{ action: name === 'Read' ? 'read' : 'write', path: resolve(policy.cwd, file) }],
      }
    case 'Grep':
      if (!isText(folder)) return needs('path')
      return { call, accesses: [{ action: 'read', path: resolve(policy.cwd, folder) }] }
    case 'Glob': {
      if (!isText(folder)) return needs('path')
      if (!isText(pattern)) return needs('pattern')
      const roots = globRoots(pattern).map((root) => resolve(policy.cwd, folder, root))
      return { call, accesses: [...new Set(roots)].map((path) => ({ action: 'list', path })) }
    }
    case 'WebFetch':
      return hostOf(url) === undefined ? needs('url') : { call, accesses: [] }
    default:
      return { call, accesses: [] }
  }
}

function isText(value: unknown): value is string {
  return typeof value === 'string' && !value.includes('\0')
}

/** The folders that a glob can reach into, from the one that it is searched in. */
function globRoots(pattern: string): string[] {
  if (!/(?:^|[{,])\/|\.\./.test(pattern)) return ['.']
  return (expandBraces(pattern) ?? ['/']).map((each) => {
    const segments = each.split('/')
    const end = segments.findIndex(hasWildcard)
    if (end === -1) return unescapePattern(each)
    const climbs = segments.slice(end).filter((segment) => segment === '..')
    return unescapePattern([...segments.slice(0, end), ...climbs, '.'].join('/'))
  })
}
