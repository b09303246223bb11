// Which files a rewind changes, and which it leaves because the session is not alone in having changed them.
import { join, resolve } from 'node:path'
import type { SessionId } from '#shared/ids'
import { coded, type Coded } from '#shared/language/coded'
import type { SkipReason } from '#shared/rewind'
import { canonicalToolName, TOOL_NAMES } from '#shared/tool-calls'
import { fromRaw, onDisk, type RawPath } from '../../git/checkpoints/plumbing'
import { statsOf, type FileChange } from '../../git/checkpoints/restore'
import { isAmong, type Snapshot } from '../../git/checkpoints/vault'
import { isWithin } from '../../platform/paths'
import type { Deed, FolderState, Moment } from '../store/checkpoints'
import type { Store } from '../store/store'
import type { Coverage } from './checkpoints'

const FILE_TOOLS = ['Edit', 'Write']
/** Any tool that is not among these may change any file. A skill can run commands as it loads. */
const HARMLESS_TOOLS: string[] = TOOL_NAMES.filter((name) => ![...FILE_TOOLS, 'Bash', 'Skill'].includes(name))

export interface FolderPlan {
  folder: string
  changes: FileChange[]
  skipped: { path: RawPath; reason: SkipReason }[]
  tooLarge: RawPath[]
  fault?: Coded
  /** The files that the session has had a part in changing, or may have. */
  own?: Set<RawPath>
}

/** What going from one snapshot to another would change, whoever made the differences. */
export async function planBetween(
  { vault, env }: Coverage,
  folder: string,
  now: Snapshot,
  target: Snapshot,
): Promise<FolderPlan> {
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
  const plan: FolderPlan = { folder, changes: [], skipped: [], tooLarge: present.tooLarge }
  for (const difference of differences) {
    const { path, from, to } = difference
    // A file that was merely ignored then is not new, and one that is ignored now could not be brought back.
    const isUncovered = to
      ? !from && isAmong(leftOutNow, path) && (await statsOf(onDisk(folder, path))) !== undefined
      : isAmong(leftOutThen, path)
    if (isUncovered) plan.skipped.push({ path, reason: 'uncovered' })
    else plan.changes.push({ ...difference, permissions: modes.get(path) })
  }
  return plan
}

/** The plan for taking a folder from its state `now` back to a checkpoint. */
export async function planRewind(
  store: Store,
  coverage: Coverage,
  checkpoint: Moment,
  folder: string,
  now: Pick<FolderState, 'snapshot' | 'fault'>,
): Promise<FolderPlan> {
  const all = store.checkpoints.moments(checkpoint.sessionId)
  const states = new Map(
    store.checkpoints.states(checkpoint.sessionId, folder).map((each) => [each.momentId, each]),
  )
  const since = all.slice(all.findIndex(({ id }) => id === checkpoint.id))
  // A crash may have come before the checkpoint was complete. Nothing has then run until the next one was.
  const target = since.map(({ id }) => states.get(id)).find(Boolean)
  if (!target?.snapshot || !now.snapshot) {
    const why = target?.fault ?? now.fault ?? coded('checkpoint.none')
    return {
      folder,
      changes: [],
      skipped: [],
      tooLarge: [],
      fault: coded('checkpoint.missed', { folder, why }),
    }
  }
  const plan = await planBetween(coverage, folder, now.snapshot, target.snapshot)
  if (plan.changes.length === 0) return plan

  const steps = since.flatMap((moment) => {
    const tree = states.get(moment.id)?.snapshot?.tree
    return tree ? [{ moment, tree }] : []
  })
  const blame = new Blame(store, checkpoint.sessionId, folder, all, checkpoint)
  const reasons = new Map<RawPath, SkipReason>()
  const own = new Set<RawPath>()
  for (const [index, { moment, tree }] of steps.entries()) {
    const next = steps[index + 1]
    const changed = await coverage.vault.differences(tree, next?.tree ?? now.snapshot.tree, coverage.env)
    if (changed.length === 0) continue
    const judge = blame.between(moment, next?.moment.at ?? Date.now())
    for (const { path } of changed) {
      const { isOwn, reason } = judge(join(folder, fromRaw(path)))
      if (isOwn) own.add(path)
      if (reason && reasons.get(path) !== 'others') reasons.set(path, reason)
    }
  }
  const skipped = plan.changes.flatMap(({ path }) => {
    const reason = reasons.get(path)
    return reason ? [{ path, reason }] : []
  })
  return {
    ...plan,
    changes: plan.changes.filter(({ path }) => !reasons.has(path)),
    skipped: [...plan.skipped, ...skipped],
    own,
  }
}

/** Tells from the calls of a session, and of its neighbours in the folder, who changed a file. */
class Blame {
  readonly #moments: Moment[]
  readonly #own: Deed[]
  readonly #theirs: Deed[]
  /** An outside agent need not report all that it does. */
  readonly #isAllKnown: boolean

  constructor(
    { checkpoints, sessions }: Store,
    id: SessionId,
    folder: string,
    moments: Moment[],
    from: Moment,
  ) {
    this.#moments = moments
    const since = this.#startOfWork(from)
    const isHere = ({ cwd }: Deed): boolean =>
      isWithin(folder, cwd) ? !isInWorktree(folder, cwd) : isWithin(cwd, folder) && !isInWorktree(cwd, folder)
    this.#own = checkpoints.deeds(id, since).filter(canChangeFiles)
    this.#theirs = checkpoints
      .neighbours(id, folder, since)
      .flatMap((neighbour) => checkpoints.deeds(neighbour, since))
      .filter((deed) => canChangeFiles(deed) && (fileOf(deed) !== undefined || isHere(deed)))
    this.#isAllKnown = sessions.get(id).capabilities.modelRequests
  }

  /** For a file that changed between the moment and `end`: whether the session had a part, and why not it alone. */
  between(moment: Moment, end: number): (file: string) => { isOwn: boolean; reason?: SkipReason } {
    if (moment.author !== 'agents')
      return () => ({ isOwn: false, reason: moment.author === 'others' ? 'others' : undefined })
    const filesOf = (deeds: Deed[], start: number): Set<string | undefined> =>
      new Set(deeds.filter((deed) => deed.start <= end && (deed.end ?? end) >= start).map(fileOf))
    const [own, theirs] = [filesOf(this.#own, moment.at), filesOf(this.#theirs, moment.at)]
    // A command from earlier in the same stretch may still be running in the background.
    const ranCommands = !this.#isAllKnown || filesOf(this.#own, this.#startOfWork(moment)).has(undefined)
    return (file) => {
      if (theirs.has(file)) return { isOwn: own.has(file), reason: 'others' }
      if (own.has(file)) return { isOwn: true }
      if (!ranCommands) return { isOwn: false, reason: 'others' }
      return { isOwn: true, reason: theirs.has(undefined) ? 'shared' : undefined }
    }
  }

  #startOfWork(moment: Moment): number {
    const before = this.#moments.slice(
      0,
      this.#moments.findIndex(({ id }) => id === moment.id),
    )
    return (before[before.findLastIndex(({ author }) => author === 'others') + 1] ?? moment).at
  }
}

function canChangeFiles({ name }: Deed): boolean {
  return !HARMLESS_TOOLS.includes(canonicalToolName(name))
}

/** Undefined for a command, which names none. */
function fileOf({ name, path, cwd }: Deed): string | undefined {
  return path && FILE_TOOLS.includes(name) ? resolve(cwd, path) : undefined
}

function isInWorktree(path: string, folder: string): boolean {
  return isWithin(path, join(folder, '.claude', 'worktrees'))
}
