import { execa } from 'execa'
import type { WorktreeOutcome } from '#shared/review'
import type { TestSandbox } from '../sandbox'
import { ensure } from './invariants'
import { EFFECTS_FILE, FILES } from './workloads'

type Action = WorktreeOutcome['action']

const ACTIONS: Action[] = ['merge', 'merge', 'keep', 'discard']

/** Finishes worktrees as a user would, and checks in the repository itself that no work was lost. */
export class WorktreeChecks {
  finished = 0
  areFinishing = false
  readonly #sandbox: TestSandbox
  /** Where Treeline said that work went. */
  readonly #places = new Set(['main'])

  constructor(sandbox: TestSandbox) {
    this.#sandbox = sandbox
  }

  async finishAll(
    ids: string[],
    finish: (id: string, action: Action) => Promise<WorktreeOutcome>,
  ): Promise<void> {
    this.areFinishing = ids.length > 0
    const outcomes = ids.map((id) => finish(id, ACTIONS[this.finished++ % ACTIONS.length]!))
    for (const outcome of await Promise.all(outcomes)) {
      if (outcome.action !== 'merge') this.#places.add('ref' in outcome ? outcome.ref : outcome.branch)
    }
    this.areFinishing = false
  }

  async check(written: string[]): Promise<void> {
    const kept = new Set<string>()
    for (const place of this.#places) {
      const files = await this.#git('ls-tree', '-r', '--name-only', place)
      for (const file of Object.keys(FILES)) ensure(files.includes(file), `${place} has lost ${file}`)
      for (const file of files) kept.add(file)
    }
    ensure(written.length > 0, 'no agent wrote in a worktree')
    for (const file of written) ensure(kept.has(file), `the work ${file} is lost`)
    const changes = await this.#git('status', '--porcelain', '--', `:!${EFFECTS_FILE}`)
    ensure(changes.length === 0, `the main checkout has changes: ${changes.join()}`)
    const [, ...left] = await this.#git('worktree', 'list')
    ensure(left.length === 0, `worktrees are left: ${left.join()}`)
    for (const branch of await this.#git('branch', '--format=%(refname:short)'))
      ensure(this.#places.has(branch), `the branch ${branch} is left`)
  }

  async #git(...args: string[]): Promise<string[]> {
    const { project, env } = this.#sandbox
    return (await execa('git', args, { cwd: project, env, extendEnv: false, lines: true })).stdout
  }
}
