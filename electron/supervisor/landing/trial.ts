import { randomUUID } from 'node:crypto'
import { constants } from 'node:fs'
import { readFile } from 'node:fs/promises'
import { TreelineError } from '#shared/errors'
import { shortId } from '#shared/ids'
import { coded, type Coded } from '#shared/language/coded'
import { MAX_CHECK_OUTPUT_CHARS, type CheckResult } from '#shared/merging'
import { shellWord, tail } from '#shared/text'
import type { TimedCommand } from '../../config/profile'
import { commitHooks, treeOf, WITHOUT_HOOKS, writeCommit, type Draft, type Hook } from '../../git/commit'
import { ownFile, type Git } from '../../git/git'
import {
  addScratch,
  copyIgnored,
  deleteScratch,
  planScratch,
  replaceFile,
  stage,
  type Scratch,
} from '../../git/scratch'
import { checkOutSubmodules } from '../../git/submodules'
import type { RunResult } from '../../platform/processes/run-process'
import type { Store } from '../store/store'
import type { GitQueue, Job } from './git-queue'
import type { Shell } from './shells'

/** A hook or a check has refused the work. */
export class Rejection extends TreelineError {
  readonly output: string

  constructor(why: Coded, output: string) {
    super('conflict', why)
    this.output = output
  }
}

interface Dependencies {
  store: Store
  queue: GitQueue
  job: Job & { signal: AbortSignal }
  shell: Shell
  hookSeconds: number
}

/**
 * Runs the repository's hooks and the project's check on a worktree's work, in a scratch checkout that is made when
 * first needed. Whatever they do, and wherever they are cut short, the worktree and the main checkout stay as they are.
 */
export class Trial {
  readonly #deps: Dependencies
  readonly #scratch: Scratch
  /** The end of what the last command printed. */
  #output = ''
  #isAdded = false
  #hasIgnoredFiles = false

  constructor(deps: Dependencies) {
    this.#deps = deps
    this.#scratch = planScratch(deps.job.worktree, shortId(randomUUID()))
  }

  /** Does what `git commit` does. The hooks run one by one, so that signing stays outside the sandbox that they may be in. */
  async commit(main: Git, draft: Draft): Promise<string> {
    const { folder, present } = await commitHooks(main, draft.kind)
    if (present.length === 0) return writeCommit(main, draft)
    const inside = await this.#stage(main, draft.tree, draft.parents)
    await this.#copyIgnored(main)
    const file = await ownFile(inside, 'COMMIT_EDITMSG')
    await replaceFile(file, `${draft.message}\n`)

    const run = async (hook: Hook, ...args: string[]): Promise<Rejection | undefined> => {
      if (!present.includes(hook)) return undefined
      const words = ['git', '-c', `core.hooksPath=${folder}`, 'hook', 'run', hook, '--', ...args]
      const seconds = this.#deps.hookSeconds
      const { outcome, exitCode } = await this.#run({
        command: words.map(shellWord).join(' '),
        timeoutSeconds: seconds,
      })
      if (outcome === 'timed-out') return new Rejection(coded('git.timedOut', { seconds }), this.#output)
      return exitCode === 0 ? undefined : new Rejection(coded('commit.refused', { hook }), this.#output)
    }
    const before = draft.kind === 'merge' ? 'pre-merge-commit' : 'pre-commit'
    let rejection = await run(before)
    // Many formatters fix the files and then fail, for the user to add the fixes and commit again.
    if (rejection && (await this.#addFixes(inside, draft.tree))) rejection = await run(before)
    const tree = await inside('write-tree')
    rejection ??= await run('prepare-commit-msg', file, draft.kind === 'merge' ? 'merge' : 'message')
    rejection ??= await run('commit-msg', file)
    if (rejection) throw rejection

    const input = await readFile(file, { encoding: 'utf8', flag: constants.O_RDONLY | constants.O_NOFOLLOW })
    const message = await main.with({ input })('stripspace')
    const commit = await writeCommit(main, { ...draft, tree, message })
    await inside('update-ref', '--no-deref', 'HEAD', commit)
    await run('post-commit')
    return commit
  }

  /** With a set-up command the checkout is prepared as a new worktree is. Otherwise it gets the worktree's ignored files. */
  async check(commit: string, check: TimedCommand, setup: TimedCommand | undefined): Promise<CheckResult> {
    const { queue, job } = this.#deps
    const startedAt = Date.now()
    await queue.aside(job, async (main) => {
      const inside = await this.#stage(main, await treeOf(main, commit), [commit])
      if (setup) {
        await inside('clean', '--quiet', '--force', '-dx')
        this.#hasIgnoredFiles = false
        await copyIgnored(main, job.worktree, this.#scratch, 'included', job.signal)
      } else {
        await this.#copyIgnored(main)
      }
      await checkOutSubmodules(inside, this.#scratch.path, this.#scratch.mainCheckout)
    })
    const why = (setup && (await this.#failureOf(setup, 'setup'))) ?? (await this.#failureOf(check, 'check'))
    const durationMs = Date.now() - startedAt
    return { command: check.command, passed: !why, why: why ?? null, output: this.#output, durationMs }
  }

  async close(): Promise<void> {
    const { store, queue, job } = this.#deps
    if (!this.#isAdded) return
    await queue.aside({ ...job, sessionId: undefined, signal: undefined }, (main) =>
      deleteScratch(main, this.#scratch),
    )
    store.merges.removeScratch(this.#scratch)
  }

  async #stage(main: Git, tree: string, parents: Draft['parents']): Promise<Git> {
    const { store, queue, job } = this.#deps
    if (!this.#isAdded) {
      store.merges.addScratch(this.#scratch)
      this.#isAdded = true
      await queue.run(job, ({ git }) => addScratch(git, this.#scratch, parents[0]))
    }
    const inside = main.with(WITHOUT_HOOKS).with({ cwd: this.#scratch.path })
    await stage(inside, tree, parents)
    return inside
  }

  async #copyIgnored(main: Git): Promise<void> {
    const { worktree, signal } = this.#deps.job
    if (!this.#hasIgnoredFiles) await copyIgnored(main, worktree, this.#scratch, 'all', signal)
    this.#hasIgnoredFiles = true
  }

  async #addFixes(inside: Git, tree: string): Promise<boolean> {
    await inside('add', '--update')
    return (await inside('write-tree')) !== tree
  }

  async #failureOf(timed: TimedCommand, kind: 'setup' | 'check'): Promise<Coded | undefined> {
    const { command, timeoutSeconds: seconds } = timed
    const { outcome, exitCode } = await this.#run(timed)
    if (outcome === 'timed-out') return coded('check.timedOut', { command, seconds, kind })
    return exitCode === 0 ? undefined : coded('check.failed', { command, exitCode: String(exitCode) })
  }

  async #run(command: TimedCommand): Promise<RunResult> {
    const { shell, job } = this.#deps
    const result = await shell
      .run(command, this.#scratch, job.signal)
      .finally(() => job.signal.throwIfAborted())
    this.#output = tail(result.stdout, MAX_CHECK_OUTPUT_CHARS)
    return result
  }
}
