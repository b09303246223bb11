import { execFile } from 'node:child_process'
import { createHash } from 'node:crypto'
import { sep } from 'node:path'
import { conflict, errorCode } from '#shared/errors'
import type { Environment } from '#shared/session-options'

export const MAX_FILES = 200_000
export const MAX_FILE_MEGABYTES = 20
const MAX_OUTPUT_BYTES = 64 * 1024 * 1024

/** A path in git's spelling, with one character for each byte, since a file's name need not be valid UTF-8. */
export type RawPath = string

export function toRaw(path: string): RawPath {
  return Buffer.from(path.replaceAll(sep, '/')).toString('latin1')
}

export function fromRaw(path: RawPath): string {
  return Buffer.from(path, 'latin1').toString()
}

export function onDisk(folder: string, path: RawPath): Buffer {
  return Buffer.from(`${toRaw(folder)}/${path}`, 'latin1')
}

export function sha1(data: string | Buffer): string {
  return createHash('sha1').update(data).digest('hex')
}

export function blobId(bytes: Buffer): string {
  return createHash('sha1').update(`blob ${bytes.length}\0`).update(bytes).digest('hex')
}

export interface Place {
  cwd: string
  env: Environment
  signal: AbortSignal
}

/** Runs git with bytes for input and output, one to a character. Unlike `gitIn`, it lets git refresh its index. */
export function plumb(
  { cwd, env, signal }: Place,
  args: string[],
  { input = '', seconds = 0 } = {},
): Promise<string> {
  const limits = { maxBuffer: MAX_OUTPUT_BYTES, timeout: seconds * 1000 }
  return new Promise((resolve, reject) => {
    const options = { cwd, env, signal, ...limits, encoding: 'latin1', windowsHide: true } as const
    const child = execFile(
      'git',
      ['-c', 'core.fsmonitor=false', ...args],
      options,
      (error, stdout, stderr) => {
        if (!error) resolve(stdout)
        else if (errorCode(error) === 'ERR_CHILD_PROCESS_STDIO_MAXBUFFER')
          reject(conflict('checkpoint.tooMany', { count: MAX_FILES }))
        else if (error.killed) reject(conflict('checkpoint.tooSlow', { seconds }))
        else reject(new Error(fromRaw(stderr).trim() || error.message))
      },
    )
    child.stdin?.on('error', () => undefined).end(input, 'latin1')
  })
}

export function nulTerminated(items: readonly string[]): string {
  return items.map((item) => `${item}\0`).join('')
}

/** Without the variables that aim git elsewhere or change how it reads paths. Its own settings files still count. */
export function withoutGitVariables(env: Environment): Environment {
  const isKept = (name: string): boolean =>
    !name.startsWith('GIT_') || /^GIT_(CONFIG_(GLOBAL|SYSTEM|NOSYSTEM)|EXEC_PATH)$/.test(name)
  return Object.fromEntries(Object.entries(env).filter(([name]) => isKept(name)))
}
