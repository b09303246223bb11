import { existsSync } from 'node:fs'
import { basename } from 'node:path'
import { isWithin, resolveWritten } from '../paths'
import type { RefusedHost } from './hosts'
import { accessAt, inPrivateTmp, realPath, type Layout } from './mounts'
import type { Write } from './writes'

/** One thing that the sandbox kept a command from. */
export type Blocked =
  | ({ kind: 'host' } & RefusedHost)
  | { kind: 'write' | 'read'; path: string }
  | { kind: 'undone'; path: string; keptAt: string }
  | { kind: 'socket' }

/** What is known of a command that has ended. */
export interface Evidence {
  command: string
  output: string
  failed: boolean
  cwd: string
  home: string
  layout: Layout
  writes: readonly Write[]
  refusedHosts: readonly RefusedHost[]
}

const WRITE_REFUSED = /read-only file ?system|EROFS|resource busy|EBUSY|permission denied|EACCES/i
const READ_REFUSED = /permission denied|EACCES|no such file|ENOENT|not permitted/i
const SOCKET_REFUSED = /(?:listen|connect) EPERM|(?:socket|\.sock)\b.*operation not permitted/i
/** Python gives the error on the line after the call. */
const PYTHON_SOCKET_REFUSED = /_socket\.socket\.__init__.*\n(?: .*\n)?PermissionError/
const SILENCED = /[2&]> *\/dev\/null|> *\/dev\/null 2>&1/
const MAX_LINE_CHARS = 2000

/**
 * What was blocked and mattered. Programs try much that they can do without, such as a cache or a check for updates,
 * so an attempt counts only if the command names it, complains of it or fails.
 */
export function blockedIn(evidence: Evidence): Blocked[] {
  const { command, output, failed, refusedHosts } = evidence
  const hosts = refusedHosts.filter(({ host }) => failed || `${command}\n${output}`.includes(host))
  const writes = refusedWrites(evidence)
  const reads = refusedReads(evidence).filter((path) => !writes.includes(path))
  const isSocket = complaints(evidence, SOCKET_REFUSED).length > 0 || PYTHON_SOCKET_REFUSED.test(output)
  return [
    ...hosts.map((host) => ({ kind: 'host', ...host }) as const),
    ...writes.map((path) => ({ kind: 'write', path }) as const),
    ...reads.map((path) => ({ kind: 'read', path }) as const),
    ...(failed && isSocket ? [{ kind: 'socket' } as const] : []),
  ]
}

function refusedWrites({ command, output, failed, layout: { mounts }, writes }: Evidence): string[] {
  const errors = output.split('\n').filter((line) => WRITE_REFUSED.test(line))
  // Git deletes a branch though it cannot tidy its settings.
  if (!failed && (errors.length === 0 || output.includes('warning: Update of config-file failed'))) return []
  const isClosed = (path: string): boolean =>
    ['read', 'hide'].includes(accessAt(mounts, path)) && !path.startsWith('/dev/')
  const isPinned = (folder: string): boolean => mounts.some(({ path }) => isWithin(path, folder))
  const refused = writes
    // `mkdir -p` tries every folder on its way.
    .filter(({ syscall, path }) => !(syscall.startsWith('mkdir') && existsSync(path)))
    .map(({ syscall, path }) => ({ syscall, name: basename(path), path: realPath(path) }))
    .filter(
      ({ syscall, path }) => isClosed(path) || (/^(?:rename|rmdir|unlink)/.test(syscall) && isPinned(path)),
    )
  const named = refused.filter(({ name }) =>
    errors.length > 0 ? errors.some((line) => hasName(line, name)) : hasName(command, name),
  )
  // Some programs give the error without the path.
  const isUnnamed = named.length === 0 && failed && errors.some((line) => /read-only|EROFS/i.test(line))
  return [...new Set((isUnnamed ? refused : named).map(({ path }) => path))]
}

function hasName(text: string, name: string): boolean {
  const pieces = text.split(name)
  return pieces
    .slice(1)
    .some((after, index) => !/^[\w-]|^\.\w/.test(after) && !/[\w.-]$/.test(pieces[index] ?? ''))
}

/** Reads are not reported, so this goes by an error that names a hidden file that really exists. */
function refusedReads(evidence: Evidence): string[] {
  const { command, failed, cwd, home, layout } = evidence
  const isHidden = (path: string): boolean => {
    const standIn = inPrivateTmp(layout, path)
    return standIn ? !existsSync(standIn) : accessAt(layout.mounts, path) === 'hide'
  }
  // With its errors thrown away, only the command itself tells what it went for.
  const silenced = failed ? command.split(/&&|\|\||[;|\n]/).filter((part) => SILENCED.test(part)) : []
  const words = [...complaints(evidence, READ_REFUSED), ...silenced]
    .flatMap((line) => [...line.split(/[\s'"‘’`(),:]+/), ...line.split(/: |['"‘’]/)])
    .filter((word) => word !== '' && (failed || command.includes(basename(word))))
  const paths = Array.from(new Set(words), (word) => realPath(resolveWritten(word, cwd, home)))
  return [...new Set(paths)].filter((path) => existsSync(path) && isHidden(path))
}

/** The lines of the output with such an error, unless the command has the words itself and may only have printed them. */
function complaints({ command, output }: Evidence, error: RegExp): string[] {
  if (error.test(command)) return []
  return output.split('\n').filter((line) => line.length < MAX_LINE_CHARS && error.test(line))
}
