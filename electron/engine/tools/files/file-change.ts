import { constants } from 'node:fs'
import { lstat, mkdir, open, realpath, writeFile, type FileHandle } from 'node:fs/promises'
import { dirname, relative, resolve, sep } from 'node:path'
import { errorCode } from '#shared/errors'
import { textBlock } from '#shared/transcript'
import type { ToolContext, ToolOutput } from '../tool'
import { binaryFileError, decode, encode, readable, type TextFile } from './encoding'
import { withFileLock } from './file-lock'
import { digestOf, loadFile, type LoadedFile } from './load-file'
import { unifiedDiff } from './unified-diff'

const MAX_MEGABYTES = 10

/** A change that has passed every check, and is not yet on disk. */
export interface FileChange {
  path: string
  /** Undefined for a new file. */
  original: LoadedFile | undefined
  bytes: Buffer
  diff: string
  summary: string
}

/** `rewrite` gives the new text from the file as it stands, or from undefined if there is none. */
export async function planChange(
  filePath: string,
  context: ToolContext,
  rewrite: (file: TextFile | undefined) => string,
): Promise<FileChange> {
  const path = resolve(context.cwd, filePath)
  await assertNotLink(path)
  const original = await loadFile(path, MAX_MEGABYTES)
  const before = original && decode(original.bytes)
  if (original) {
    if (!before) throw binaryFileError(path)
    const seen = context.seenFiles.get(original.realPath)
    if (seen === undefined) throw new Error(`${path} exists, and you have not read it. Read it first.`)
    if (seen !== original.digest) throw changedError(path)
  }

  const after: TextFile = { encoding: 'utf-8', hasBom: false, ...before, text: rewrite(before) }
  const name = path.startsWith(context.cwd + sep) ? relative(context.cwd, path) : path
  return {
    path,
    original,
    bytes: encode(after),
    ...unifiedDiff(name, before ? readable(before) : '', readable(after)),
  }
}

export async function applyChange(change: FileChange, signal: AbortSignal): Promise<ToolOutput> {
  const { path, original, bytes, diff, summary } = change
  signal.throwIfAborted()
  if (original) await withFileLock(original.realPath, signal, () => replace(path, original.bytes, bytes))
  else await create(path, bytes)
  return {
    content: [textBlock(`${original ? 'Updated' : 'Created'} ${path} (${summary} lines).`)],
    summary,
    diff,
    seen: { path: await realpath(path), digest: await digestOf(bytes) },
  }
}

async function create(path: string, bytes: Buffer): Promise<void> {
  await mkdir(dirname(path), { recursive: true })
  await writeFile(path, bytes, { flag: 'wx' }).catch((error: unknown) => {
    throw errorCode(error) === 'EEXIST' ? new Error(`${path} has just been created. Read it first.`) : error
  })
}

/** In place, so that the file keeps its mode, owner and hard links. */
async function replace(path: string, expected: Buffer, bytes: Buffer): Promise<void> {
  await using file = await open(path, constants.O_RDWR | constants.O_NOFOLLOW)
  if (!expected.equals(await file.readFile())) throw changedError(path)
  try {
    await overwrite(file, bytes)
  } catch (error) {
    // Nothing was truncated, so even a full disk has room for the old content.
    await overwrite(file, expected)
    throw error
  }
}

async function overwrite(file: FileHandle, bytes: Buffer): Promise<void> {
  for (let done = 0; done < bytes.length;) {
    done += (await file.write(bytes, done, bytes.length - done, done)).bytesWritten
  }
  await file.truncate(bytes.length)
}

async function assertNotLink(path: string): Promise<void> {
  const stats = await lstat(path).catch(() => undefined)
  if (!stats?.isSymbolicLink()) return
  const target = await realpath(path).catch(() => 'a file that does not exist')
  throw new Error(`${path} is a symbolic link to ${target}. Give the path of the file itself.`)
}

function changedError(path: string): Error {
  return new Error(`${path} has changed since you read it. Read it again, then redo your change.`)
}
