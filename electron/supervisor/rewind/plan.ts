// Which files a rewind changes, and which it leaves because the session is not alone in having changed them.
import { join } from 'node:path'
import { invalid } from '#shared/errors'
import { coded, type Coded } from '#shared/language/coded'
import type { SkipReason } from '#shared/rewind'
import { fromRaw, onDisk, type RawPath } from '../../git/checkpoints/plumbing'
import { statsOf, type FileChange } from '../../git/checkpoints/restore'
import type { Snapshot } from '../../git/checkpoints/vault'
import { isAmong } from '../../git/paths'
import { isWithin } from '../../platform/paths'
import type { FolderState, Moment } from '../store/checkpoints'
import type { Store } from '../store/store'
import { Blame, type Sources } from './blame'
import { areaOf, rootOf, type Coverage } from './coverage'

export interface FolderPlan {
  folder: string
  changes: FileChange[]
  /** With its `change` if the user can have that made all the same. */
  skipped: { path: RawPath; reason: SkipReason; change?: FileChange }[]
  tooLarge: RawPath[]
  fault?: Coded
  /** The trees that it goes between. */
  trees?: { from: string; to: string }
  /** The files that the session has had a part in changing, or may have. */
  own?: Set<RawPath>
  /** Those of `changes` that would also take away whatever the user may have written meanwhile. */
  unsure?: Set<RawPath>
}

/** What going from one snapshot to another would change, whoever made the differences. */
export async function planBetween(
  coverage: Coverage,
  area: string,
  now: Snapshot,
  target: Snapshot,
): Promise<FolderPlan> {
  const { vault, env } = coverage
  const folder = rootOf(coverage, area)
  const [differences, present, past] = await Promise.all([
    vault.differences(now.tree, target.tree, env),
    vault.notesOf(now),
    vault.notesOf(target),
  ])
  const [leftOutNow, leftOutThen, modes] = [
    new Set(present.leftOut),
    new Set(past.leftOut),
    new Map(past.modes),
  ]
  const trees = { from: now.tree, to: target.tree }
  const plan: FolderPlan = { folder, changes: [], skipped: [], tooLarge: present.tooLarge, trees }
  for (const difference of differences) {
    const { path, from, to } = difference
    if ((areaOf(coverage, join(folder, fromRaw(path))) ?? area) !== area) continue
    // A file that was merely ignored then is not new, and one that is ignored now could not be brought back.
    const isUncovered = to
      ? !from && isAmong(leftOutNow, path) && (await statsOf(onDisk(folder, path))) !== undefined
      : isAmong(leftOutThen, path)
    if (isUncovered) plan.skipped.push({ path, reason: 'uncovered' })
    else plan.changes.push({ ...difference, permissions: modes.get(path) })
  }
  return plan
}

/** A checkpoint and the moments after it, with the area's states at those. */
export function historySince(
  store: Store,
  checkpoint: Moment,
  area: string,
): { since: Moment[]; states: Map<string, FolderState>; first: FolderState | undefined } {
  const all = store.checkpoints.moments(checkpoint.sessionId)
  const states = new Map(
    store.checkpoints.states(checkpoint.sessionId, area).map((each) => [each.momentId, each]),
  )
  const since = all.slice(all.findIndex(({ id }) => id === checkpoint.id))
  // The area may have been covered later, or a crash may have cut the checkpoint short. The session then left it
  // alone until the next reading.
  return { since, states, first: since.map(({ id }) => states.get(id)).find(Boolean) }
}

/** The plan for taking an area from its state `now` back to a checkpoint. */
export async function planRewind(
  sources: Sources,
  coverage: Coverage,
  checkpoint: Moment,
  area: string,
  now: Pick<FolderState, 'snapshot' | 'fault'>,
): Promise<FolderPlan> {
  const { store } = sources
  const folder = rootOf(coverage, area)
  const { since, states, first: target } = historySince(store, checkpoint, area)
  if (!target?.snapshot || !now.snapshot) {
    const why = target?.fault ?? now.fault ?? coded('checkpoint.none')
    return {
      folder,
      changes: [],
      skipped: [],
      tooLarge: [],
      fault:
        now.fault?.code === 'checkpoint.noFolder'
          ? coded('rewind.folderGone', { folder })
          : coded('checkpoint.missed', { folder: area, why }),
    }
  }
  const plan = await planBetween(coverage, area, now.snapshot, target.snapshot)
  if (plan.changes.length === 0) return plan

  const steps: { moment: Moment; tree: string }[] = []
  for (const moment of since) {
    const state = states.get(moment.id)
    const last = steps.at(-1)
    if (state?.snapshot) steps.push({ moment, tree: state.snapshot.tree })
    // The folder could not be read when the work ended, so the session's changes run into anyone's.
    else if (state && last && moment.author === 'others') last.moment = { ...last.moment, author: 'others' }
  }
  const writtenAt = new Map<RawPath, number | undefined>()
  for (const { path } of plan.changes) writtenAt.set(path, (await statsOf(onDisk(folder, path)))?.ctimeMs)
  const blame = await Blame.since(checkpoint, area, sources)
  const reasons = new Map<RawPath, SkipReason>()
  const [own, unsure] = [new Set<RawPath>(), new Set<RawPath>()]
  for (const [index, { moment, tree }] of steps.entries()) {
    const next = steps[index + 1]
    const changed = await coverage.vault.differences(tree, next?.tree ?? now.snapshot.tree, coverage.env)
    if (changed.length === 0) continue
    const judge = blame.between(moment, next?.moment.at ?? Date.now())
    for (const { path } of changed) {
      const { isOwn, reason, isUnsure } = judge(join(folder, fromRaw(path)), writtenAt.get(path))
      if (isOwn) own.add(path)
      if (isUnsure) unsure.add(path)
      if (reason && reasons.get(path) !== 'others') reasons.set(path, reason)
    }
  }
  const skipped = plan.changes.flatMap((change) => {
    const reason = reasons.get(change.path)
    return reason ? [{ path: change.path, reason, change }] : []
  })
  const changes = plan.changes.filter(({ path }) => !reasons.has(path))
  return {
    ...plan,
    changes,
    skipped: [...plan.skipped, ...skipped],
    own,
    unsure: new Set(changes.flatMap(({ path, from }) => (from && unsure.has(path) ? [path] : []))),
  }
}

/**
 * The plans without the files and folders of `keep`, and with the skipped files of `overwrite`. The paths are
 * absolute. One that names nothing is refused, since a slip in it would cost the very file that it was to save.
 */
export function withChoices(plans: FolderPlan[], keep: string[], overwrite: string[]): FolderPlan[] {
  const unused = new Set([...keep, ...overwrite])
  const chosen = plans.map((plan): FolderPlan => {
    const isNamed = (names: string[], path: RawPath): boolean => {
      const naming = names.filter((name) => isWithin(join(plan.folder, fromRaw(path)), name))
      for (const name of naming) unused.delete(name)
      return naming.length > 0
    }
    const result: FolderPlan = { ...plan, changes: [], skipped: [] }
    for (const change of plan.changes) {
      if (isNamed(keep, change.path)) result.skipped.push({ path: change.path, reason: 'others' })
      else result.changes.push(change)
    }
    for (const skip of plan.skipped) {
      if (!isNamed(keep, skip.path) && skip.change && isNamed(overwrite, skip.path))
        result.changes.push(skip.change)
      else result.skipped.push(skip)
    }
    return result
  })
  const [path] = unused
  if (path !== undefined) throw invalid('rewind.notListed', { path })
  return chosen
}
