import { constants, ftruncateSync, writeSync } from 'node:fs'
import { lstat, mkdir, open, realpath, writeFile, type FileHandle } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { dirname, join, relative, resolve, sep } from 'node:path'
import { decodeText } from '#shared/decode-text'
import { errorCode } from '#shared/errors'
import { verbatim } from '#shared/language/coded'
import { textBlock } from '#shared/transcript'
import { decodeExactly, encode, type TextFile } from '../../../../platform/exact-text'
import { withLock } from '../../../../platform/lock'
import { unifiedDiff } from '../../../unified-diff'
import type { ToolContext, ToolOutput, Tool } from '../tool'
import { visualForm, notFoundError, similarPaths, withEscapedForm } from './similar-names'
import { textOfFile, digestOf, loadFile } from './text-file'

const MAX_MEGABYTES = 10
const LOCK_RETRY_MS = 5
const STALE_NOTE =
  'Other parts of it have changed since you read it, and were kept. Read it again before you rely on them.'

interface ChangeRequest {
  filePath: string
  /** The new text, or the new part of it, as the model wrote it. */
  given: string
  /** Whether a file that does not exist is made from `given`. */
  creates: boolean
  /** The whole new text of an existing file. */
  rewrite: (file: TextFile) => string
  /** Whether the change is still unambiguous in a file that was changed since the agent read it. */
  stillApplies?: (file: TextFile) => boolean
  /** The fields of `tool_response` that are particular to the tool. */
  hookFields: (isNew: boolean) => object
}

/** A tool that changes one file. Its preview passes the same checks as its run, and shows the same diff. */
export function fileChangeTool<Input>(
  spec: Pick<Tool<Input>, 'name' | 'description' | 'input'>,
  requestOf: (input: Input) => ChangeRequest,
): Tool<Input> {
  return {
    ...spec,
    concurrent: false,
    preview: async (input, context) => (await planChange(requestOf(input), context)).diff,
    run: async (input, context) => (await planChange(requestOf(input), context)).apply(),
  }
}

async function planChange(
  { filePath, given, creates, rewrite, stillApplies, hookFields }: ChangeRequest,
  { cwd, seenFiles, signal }: ToolContext,
): Promise<{ diff: string; apply: () => Promise<ToolOutput> }> {
  const path = resolve(cwd, filePath)
  const stats = await lstat(path).catch(() => undefined)
  if (stats?.isSymbolicLink()) throw await linkError(path)
  const original = await loadFile(path, MAX_MEGABYTES)
  const originalFile = original ? textOfFile(path, original.bytes) : null
  const before = original && decodeExactly(original.bytes)
  const isStale = original !== undefined && seenFiles.get(original.realPath) !== original.digest
  if (original && before) {
    if (!seenFiles.has(original.realPath))
      throw new Error(`${path} exists, and you have not read it. Read it first.`)
    if (isStale && !stillApplies?.(before)) throw changedError(path)
  } else if (creates) await assertNoLookalike(path)
  else throw await notFoundError(path, 'Write creates files.')

  const after: TextFile = before
    ? { ...before, text: rewrite(before) }
    : { encoding: 'utf-8', hasBom: false, text: given }
  const bytes = encode(after)
  const isSame = original?.bytes.equals(bytes)
  if (isSame && !(creates && given === before?.text)) {
    throw new Error(
      `Nothing would change: ${path} keeps its own line endings and byte-order mark. Convert those with Bash.`,
    )
  }
  const name = path.startsWith(cwd + sep) ? relative(cwd, path) : path
  const { diff, summary, hunks } = unifiedDiff(name, originalFile ?? '', decodeText(bytes))

  async function apply(): Promise<ToolOutput> {
    signal.throwIfAborted()
    if (original) await withFileLock(original.realPath, signal, () => replace(path, original.bytes, bytes))
    else await create(path, bytes)
    const note = after.text.includes(given) ? '' : ' It keeps its own line endings.'
    const text = isSame
      ? `${path} already held this text, and is unchanged.`
      : `${original ? 'Updated' : 'Created'} ${path} (${summary} lines).${note}`
    const shared = {
      filePath: path,
      originalFile,
      structuredPatch: original ? hunks : [],
      userModified: false,
    }
    // The agent has still not seen the other changes, so Write must not replace them.
    const seen = isStale ? undefined : { path: await realpath(path), digest: digestOf(bytes) }
    return {
      content: [textBlock(isStale ? `${text} ${STALE_NOTE}` : text)],
      response: { ...shared, ...hookFields(!original) },
      summary: verbatim(summary),
      diff,
      seen,
      priorWriteAt: stats?.ctimeMs,
    }
  }
  return { diff, apply }
}

async function create(path: string, bytes: Buffer): Promise<void> {
  await mkdir(dirname(path), { recursive: true })
  await writeFile(path, bytes, { flag: 'wx' }).catch((error: unknown) => {
    throw errorCode(error) === 'EEXIST' ? new Error(`${path} has just been created. Read it first.`) : error
  })
}

/** The lock is on disk, because agents in other workers may edit the same file. */
async function withFileLock(
  realPath: string,
  signal: AbortSignal,
  action: () => Promise<void>,
): Promise<void> {
  const folder = join(tmpdir(), `treeline-locks-${process.getuid?.() ?? 0}`)
  await mkdir(folder, { recursive: true, mode: 0o700 })
  // A lock file cannot safely be deleted, so all paths share 256 of them.
  const lock = join(folder, digestOf(Buffer.from(realPath)).slice(0, 2))
  await withLock(lock, { signal, retryMs: LOCK_RETRY_MS }, action)
}

/** In place, so that the file keeps its mode, owner and hard links. */
async function replace(path: string, expected: Buffer, bytes: Buffer): Promise<void> {
  await using file = await open(path, constants.O_RDWR | constants.O_NOFOLLOW)
  if (!expected.equals(await file.readFile())) throw changedError(path)
  try {
    overwrite(file, bytes)
  } catch (error) {
    // Nothing was truncated, so even a full disk has room for the old content.
    overwrite(file, expected)
    throw error
  }
}

/* oxlint-disable node/no-sync -- A crash between the two steps leaves the old end, so no other work may come between them. */
function overwrite({ fd }: FileHandle, bytes: Buffer): void {
  for (let done = 0; done < bytes.length;) done += writeSync(fd, bytes, done, bytes.length - done, done)
  ftruncateSync(fd, bytes.length)
}
/* oxlint-enable node/no-sync */

async function linkError(path: string): Promise<Error> {
  const target = await realpath(path).catch(() => 'a file that does not exist')
  return new Error(`${path} is a symbolic link to ${target}. Give the path of the file itself.`)
}

/** A new name that looks the same as an existing one is almost surely a mistyping of it. */
async function assertNoLookalike(path: string): Promise<void> {
  const parent = dirname(path)
  const looksSame = (other: string): boolean => visualForm(other) === visualForm(path)
  const lookalike = (await similarPaths(path)).find(looksSame)
  if (lookalike) {
    throw new Error(
      `${path} does not exist, but looks just like ${withEscapedForm(lookalike)}. Use that name.`,
    )
  }
  if (parent !== path && !(await lstat(parent).catch(() => undefined))) await assertNoLookalike(parent)
}

function changedError(path: string): Error {
  return new Error(`${path} has changed since you read it. Read it again, then redo your change.`)
}
