import type { SessionId } from '#shared/ids'
import type { Trees } from '../../git/changes'
import { fromRaw } from '../../git/checkpoints/plumbing'
import type { Difference, Snapshot } from '../../git/checkpoints/vault'
import { runWithStdin, type Git } from '../../git/git'
import { withScratchIndex } from '../../git/snapshot'
import type { Reports } from '../reports/reports'
import type { Store } from '../store/store'
import type { Checkpoints } from './checkpoints'
import type { Coverage } from './coverage'
import { planRewind } from './plan'

/** What a session has changed in a folder that it shares with the user and with other sessions. */
export class OwnChanges {
  readonly #store: Store
  readonly #reports: Reports
  readonly #checkpoints: Checkpoints
  /** A review asks again for each file that it shows. */
  #last: { key: string; trees: Trees } | undefined

  constructor(store: Store, checkpoints: Checkpoints, reports: Reports) {
    this.#reports = reports
    this.#store = store
    this.#checkpoints = checkpoints
  }

  /** Of the lead's folder. Undefined for a session that has no checkpoint of its start. */
  async of(id: SessionId): Promise<Trees | undefined> {
    const checkpoints = this.#checkpoints
    if (!this.#store.checkpoints.coversStart(id)) return undefined
    const coverage = checkpoints.coverageOf(id)
    const [folder = ''] = coverage.folders
    return checkpoints.inTurn(id, async () => {
      const first = checkpoints.firstSnapshot(id, folder)
      const now = first && (await checkpoints.stateOf(coverage, folder)).snapshot
      if (!first || !now) return undefined
      const key = [now.tree, this.#store.checkpoints.moments(id).at(-1)?.id, coverage.vault.generation].join()
      const trees = this.#last?.key === key ? this.#last.trees : await this.#compare(id, coverage, first, now)
      this.#last = trees && { key, trees }
      return trees
    })
  }

  async #compare(
    id: SessionId,
    coverage: Coverage,
    first: Snapshot,
    now: Snapshot,
  ): Promise<Trees | undefined> {
    const { vault, env, folders } = coverage
    const [folder = ''] = folders
    const [start] = this.#store.checkpoints.moments(id)
    if (!start) return undefined
    const sources = { store: this.#store, reports: this.#reports }
    const { own, skipped } = await planRewind(sources, { ...coverage, files: [] }, start, folder, {
      snapshot: now,
      fault: null,
    })
    const reasons = new Map(skipped.map(({ path, reason }) => [path, reason]))
    const all = await vault.differences(first.tree, now.tree, env)
    const kept = all.filter(({ path }) => own?.has(path) && reasons.get(path) !== 'uncovered')
    const git = vault.git(env)
    return {
      git,
      from: first.tree,
      to: kept.length === all.length ? now.tree : await vault.adding(() => treeWith(git, first.tree, kept)),
      shared: new Set([...reasons.keys()].map(fromRaw)),
    }
  }
}

function treeWith(git: Git, tree: string, changes: Difference[]): Promise<string> {
  const lines = changes.map(({ path, from, to }) => `${to?.mode ?? 0} ${(to ?? from)?.id}\t${fromRaw(path)}`)
  return withScratchIndex(git, 'empty', async (scratch) => {
    await scratch('read-tree', tree)
    await runWithStdin(scratch, lines, 'update-index', '-z', '--index-info')
    return scratch('write-tree')
  })
}
