import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { execa } from 'execa'
import type { Client } from '#shared/client'
import type { TestSandbox } from '../sandbox'
import { ensure } from './invariants'
import { BROKEN, EFFECTS_FILE, FILES } from './workloads'

const ACTIONS = ['merge', 'merge', 'merge', 'keep', 'discard'] as const

/** Finishes worktrees as a user would, and checks in the repository itself that no work was lost. */
export class WorktreeChecks {
  finished = 0
  landed = 0
  passedOver = 0
  readonly #call: Client['call']
  readonly #sandbox: TestSandbox
  /** The check writes here each commit that it passes. */
  readonly #passedFile: string
  /** Where Treeline said that work went. */
  readonly #places = new Set(['main'])

  constructor(call: Client['call'], sandbox: TestSandbox) {
    this.#call = call
    this.#sandbox = sandbox
    this.#passedFile = join(sandbox.root, 'passed.log')
  }

  /** One queue of merges, and a step for each worktree that is kept or discarded. */
  steps(ids: string[]): Promise<void>[] {
    const chosen = ids.map((id) => ({ id, action: ACTIONS[this.finished++ % ACTIONS.length]! }))
    const queue = chosen.filter(({ action }) => action === 'merge').map(({ id }) => id)
    return [
      ...(queue.length > 0 ? [this.#merge(queue)] : []),
      ...chosen.flatMap(({ id, action }) => (action === 'merge' ? [] : [this.#setAside(id, action)])),
    ]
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

    const passed = existsSync(this.#passedFile) ? readFileSync(this.#passedFile, 'utf8') : ''
    const moves = (await this.#git('reflog', '--format=%H', 'main')).slice(0, -1)
    for (const commit of moves) ensure(passed.includes(commit), `main moved to ${commit} with no check`)
    ensure(moves.length <= this.landed, `main moved ${moves.length} times for ${this.landed} merges`)

    const changes = await this.#git('status', '--porcelain', '--', `:!${EFFECTS_FILE}`)
    ensure(changes.length === 0, `the main checkout has changes: ${changes.join()}`)
    const [, ...left] = await this.#git('worktree', 'list')
    ensure(left.length === 0, `worktrees are left: ${left.join()}`)
    for (const branch of await this.#git('branch', '--format=%(refname:short)'))
      ensure(this.#places.has(branch), `the branch ${branch} is left`)
  }

  async #merge(ids: string[]): Promise<void> {
    const check = `! ls work/*${BROKEN} && git rev-parse HEAD >> '${this.#passedFile}'`
    await this.#call('merges.start', { ids, check, squash: this.landed % 2 === 1, env: this.#sandbox.env })
    for (const id of ids) {
      const { outcome, detail } = await this.#call('merges.wait', { id })
      if (outcome === 'merged') {
        this.landed++
        continue
      }
      ensure(outcome === 'check-failed' && detail.includes(BROKEN), `a merge ended as ${outcome}: ${detail}`)
      this.passedOver++
      await this.#setAside(id, 'keep')
    }
  }

  async #setAside(id: string, action: 'keep' | 'discard'): Promise<void> {
    const outcome = await this.#call('worktrees.finish', { id, action })
    if (outcome.action !== 'merge') this.#places.add('ref' in outcome ? outcome.ref : outcome.branch)
  }

  async #git(...args: string[]): Promise<string[]> {
    const { project, env } = this.#sandbox
    return (await execa('git', args, { cwd: project, env, extendEnv: false, lines: true })).stdout
  }
}
