import { readFile } from 'node:fs/promises'
import { basename, dirname, join, relative, resolve } from 'node:path'
import type { Logger } from 'pino'
import { codedOf, conflict, invalid, notFound, TreelineError } from '#shared/errors'
import type { SessionId } from '#shared/ids'
import { coded, firstFew, joined } from '#shared/language/coded'
import type { CheckedParams } from '#shared/methods'
import type { RewindPart, RewindPreview, RewindResult } from '#shared/rewind'
import { runtimeTitle } from '#shared/runtimes'
import { capabilitiesOf } from '#shared/sessions'
import { oneLine } from '#shared/text'
import { notice, systemMessage } from '#shared/transcript'
import { diffOf } from '../../git/changes'
import { blobId, fromRaw, sha1, toRaw, type RawPath } from '../../git/checkpoints/plumbing'
import { restore, type Left } from '../../git/checkpoints/restore'
import { EMPTY_TREE, type Snapshot } from '../../git/checkpoints/vault'
import { isAmong } from '../../git/paths'
import { realPathOf } from '../../git/project'
import { shownPath } from '../../platform/paths'
import type { Lifecycle } from '../agents/lifecycle'
import type { Commands } from '../agents/commands'
import type { Reports } from '../reports/reports'
import type { AgentRecord } from '../store/agents'
import type { Moment, Restoration } from '../store/checkpoints'
import { withoutDotenvSecrets } from '../store/secrets'
import type { Store } from '../store/store'
import type { Dispatcher } from '../workers/dispatcher'
import type { Checkpoints } from './checkpoints'
import { areaOf, areasOf, rootOf, type Coverage } from './coverage'
import { agentsToStop, stopWork, takeConversationBack, type Target } from './agents'
import { historySince, planBetween, planRewind, withChoices, type FolderPlan } from './plan'
import { fileOfEdit, withoutEdit } from './reverse-edit'

const MAX_NAMED_FILES = 50

interface Dependencies {
  store: Store
  reports: Reports
  checkpoints: Checkpoints
  commands: Commands
  lifecycle: Lifecycle
  dispatcher: Dispatcher
  log: Logger
}

type Commit = (change: () => RewindResult) => RewindResult

/** One change that the user asked for: a rewind, or the reverting of a file or an edit. */
interface Request {
  agent: AgentRecord
  only: RewindPart | null
  target?: Target
  /** Given the folders' present snapshots. */
  plan: (coverage: Coverage, present: Moment) => Promise<FolderPlan[]>
}

/** Takes files and conversations back. Each change is recorded before it starts, and finished after a crash. */
export class Rewinds {
  readonly #deps: Dependencies

  constructor(deps: Dependencies) {
    this.#deps = deps
  }

  preview(sessionId: SessionId, id: string): Promise<RewindPreview> {
    const { store, checkpoints } = this.#deps
    const target = this.#find(sessionId, id)
    return checkpoints.inTurn(sessionId, async () => {
      const coverage = checkpoints.coverageOf(sessionId)
      const plans = await this.#plans(coverage, target, areasOf(coverage))
      const shown = (folder: string, path: RawPath): string => nameOf(coverage, folder, path)
      return {
        changes: plans.flatMap(({ folder, changes, unsure }) =>
          changes.map(({ path, from, to }) => ({
            path: shown(folder, path),
            action: !to ? ('delete' as const) : from ? ('restore' as const) : ('recreate' as const),
            ...(unsure?.has(path) && { isUnsure: true as const }),
          })),
        ),
        skipped: plans.flatMap(({ folder, skipped }) =>
          skipped.map(({ path, reason }) => ({ path: shown(folder, path), reason })),
        ),
        faults: plans.flatMap(({ fault }) => fault ?? []),
        tooLarge: plans.flatMap(({ folder, tooLarge }) => tooLarge.map((path) => shown(folder, path))),
        stops: agentsToStop(store, target).map((agent) => agent.id),
        canRewindConversation: this.#canRewindConversation(target),
        only: target.anchor.undoes?.only ?? null,
        digest: digestOf(plans),
      }
    })
  }

  /** What going back would do to one file of a preview. Null if that is too long to show. */
  diff(sessionId: SessionId, id: string, name: string): Promise<string | null> {
    const { checkpoints } = this.#deps
    const target = this.#find(sessionId, id)
    return checkpoints.inTurn(sessionId, async () => {
      const coverage = checkpoints.coverageOf(sessionId)
      const file = resolve(coverage.folders[0] ?? '', name)
      const area = areaOf(coverage, file)
      const [plan] = await this.#plans(coverage, target, area ? [area] : [])
      if (!plan?.trees) throw conflict('rewind.uncovered', { path: name })
      const git = coverage.vault.git(coverage.env)
      const trees = { ...plan.trees, git, shared: new Set<string>() }
      const diff = await diffOf({ top: plan.folder, git, worktree: null, trees }, [
        relative(plan.folder, file),
      ])
      return diff && this.#deps.store.secrets.blankDiff(withoutDotenvSecrets(file, diff))
    })
  }

  /** Without `only`, it rewinds all that it can, or all that the rewind which it undoes had changed. */
  async rewind(
    sessionId: SessionId,
    {
      checkpoint,
      shown,
      keep = [],
      overwrite = [],
      ...given
    }: Omit<CheckedParams<'checkpoints.rewind'>, 'id'>,
    commit: Commit,
  ): Promise<RewindResult> {
    const { store, lifecycle, dispatcher } = this.#deps
    const target = this.#find(sessionId, checkpoint)
    const isAble = this.#canRewindConversation(target)
    const part = given.only ?? target.anchor.undoes?.only ?? (isAble ? 'both' : 'files')
    const only = part === 'both' ? null : part
    if (only !== 'files' && !isAble)
      throw conflict('rewind.filesOnly', { runtime: runtimeTitle(store.sessions.get(sessionId).runtime) })
    const plan: Request['plan'] = async (coverage, present) => {
      if (only === 'conversation') return []
      const plans = await this.#plans(coverage, target, areasOf(coverage), present)
      // Rewinding the conversation alone would look like success.
      const faults = plans.flatMap(({ fault }) => fault ?? [])
      const remedy = isAble ? [coded('rewind.conversationAlone')] : []
      if (faults.length === plans.length) throw new TreelineError('conflict', joined([...faults, ...remedy]))
      // A skipped file may well go on changing, which matters only if it is to be overwritten.
      const relevant = (digest: string): string | undefined =>
        overwrite.length > 0 ? digest : digest.split('.')[0]
      if (shown !== undefined && relevant(shown) !== relevant(digestOf(plans)))
        throw conflict('rewind.changed')
      const files = (names: string[]): Promise<string[]> =>
        Promise.all(names.map((name) => fileAt(coverage.folders[0] ?? '', name)))
      return withChoices(plans, await files(keep), await files(overwrite))
    }
    stopWork(store, lifecycle, target)
    const later = this.#deps.commands.running(sessionId).filter(({ startedAt }) => startedAt > target.at)
    await dispatcher.stopCommands(later, { tell: only === 'files' })
    await dispatcher.quiet(sessionId)
    return this.#carryOut({ agent: store.agents.get(target.anchor.agentId), only, target, plan }, commit)
  }

  /** Puts files back as they were at a checkpoint, by default the session's first, whoever has changed them. */
  revertFiles(
    lead: AgentRecord,
    paths: string[],
    checkpoint: string | undefined,
    commit: Commit,
  ): Promise<RewindResult> {
    const { store, checkpoints } = this.#deps
    const target = checkpoint === undefined ? undefined : this.#find(lead.sessionId, checkpoint)
    if (!target && !store.checkpoints.coversStart(lead.sessionId)) throw conflict('rewind.noStart')
    const plan: Request['plan'] = async (coverage, present) => {
      const places = await Promise.all(paths.map((path) => this.#locate(coverage, present, lead.cwd, path)))
      const plans: FolderPlan[] = []
      for (const { area, folder, path, now, uncovered } of places) {
        const then = target
          ? historySince(store, target, area).first?.snapshot
          : checkpoints.firstSnapshot(lead.sessionId, area)
        if (!then) throw uncovered
        const { changes, skipped } = await planBetween(coverage, area, now, then)
        const change = changes.find((each) => each.path === path)
        const isLeftOut = isAmong(new Set((await coverage.vault.notesOf(now)).leftOut), path)
        if (!change && (isLeftOut || skipped.some((each) => each.path === path))) throw uncovered
        plans.push({ folder, changes: change ? [change] : [], skipped: [], tooLarge: [] })
      }
      if (plans.every(({ changes }) => changes.length === 0))
        throw conflict('rewind.unchanged', { paths: firstFew(paths) })
      return plans
    }
    return this.#carryOut({ agent: lead, only: 'files', plan }, commit)
  }

  /** Takes one call's edit out of its file, and keeps what has changed around it. */
  async revertEdit(agent: AgentRecord, callId: string, commit: Commit): Promise<RewindResult> {
    const { store, reports } = this.#deps
    const edit = await reports.ofSession(agent.sessionId, 'edit', agent.id, callId)
    const name = edit && fileOfEdit(edit.diff)
    if (!edit || !name) throw invalid('rewind.noEdit')
    const mayBeExcerpt = !store.sessions.get(agent.sessionId).capabilities.modelRequests
    const plan: Request['plan'] = async (coverage, present) => {
      const { vault, env } = coverage
      const { area, folder, path, now, uncovered } = await this.#locate(
        coverage,
        present,
        agent.cwd,
        edit.path ?? name,
      )
      const versionIn = async ({
        tree,
      }: Snapshot): Promise<FolderPlan['changes'][number]['to'] | undefined> =>
        (await vault.differences(EMPTY_TREE, tree, env)).find((each) => each.path === path)?.to
      const from = await versionIn(now)
      if (!from) throw uncovered
      const bytes = await readFile(join(folder, fromRaw(path)))
      const reverted = blobId(bytes) === from.id ? withoutEdit(bytes, edit.diff, mayBeExcerpt) : undefined
      if (!reverted) throw conflict('rewind.editOverlaps', { path: name })
      const before = store.checkpoints.moments(agent.sessionId).filter(({ at }) => at <= edit.at)
      const earlier = store.checkpoints
        .states(agent.sessionId, area)
        .findLast(({ momentId }) => before.some(({ id }) => id === momentId))?.snapshot
      const wasCreated = reverted.length === 0 && !(earlier && (await versionIn(earlier)))
      const to = wasCreated ? null : { mode: from.mode, id: await vault.write(reverted, env) }
      return [{ folder, changes: [{ path, from, to }], skipped: [], tooLarge: [] }]
    }
    return this.#carryOut({ agent, only: 'files', plan }, commit)
  }

  /** Finishes the rewinds that the last supervisor left. Their sessions' calls wait for that. */
  recover(): void {
    const { store, checkpoints, log } = this.#deps
    for (const restoration of store.checkpoints.unfinished()) {
      checkpoints
        .inTurn(restoration.sessionId, () => this.#restore(restoration))
        .catch((error: unknown) => log.error({ err: error }, 'could not finish a rewind'))
    }
  }

  /** For going back from a moment that was recorded, or else from what is on disk now. */
  async #plans(coverage: Coverage, target: Target, areas: string[], from?: Moment): Promise<FolderPlan[]> {
    const plans: FolderPlan[] = []
    for (const area of areas) {
      const now = from ? this.#stateAt(from, area) : await this.#deps.checkpoints.stateOf(coverage, area)
      plans.push(await planRewind(this.#deps, coverage, target, area, now))
    }
    return plans
  }

  #carryOut({ agent, only, target, plan }: Request, commit: Commit): Promise<RewindResult> {
    const { store, checkpoints } = this.#deps
    const { sessionId } = agent
    return checkpoints.inTurn(sessionId, async () => {
      const coverage = checkpoints.coverageOf(sessionId)
      const present = await checkpoints.readNow(sessionId)
      const plans = await plan(coverage, present)
      const names = (pick: 'changes' | 'skipped'): string[] =>
        plans.flatMap((each) => each[pick].map(({ path }) => nameOf(coverage, each.folder, path)))
      const unsure = plans.flatMap((each) =>
        each.changes.flatMap(({ path }) =>
          each.unsure?.has(path) ? [nameOf(coverage, each.folder, path)] : [],
        ),
      )
      const result = {
        restored: names('changes'),
        skipped: names('skipped'),
        undo: present.id,
        ...(unsure.length > 0 && { unsure }),
      }
      const folders = plans.flatMap(({ folder, changes }) =>
        changes.length > 0 ? [{ folder, changes }] : [],
      )
      const restoration = { momentId: present.id, sessionId, folders }

      commit(() => {
        this.#record({ agent, only, target }, present, result)
        if (folders.length > 0) store.checkpoints.beginRestoring(restoration)
        return result
      })
      const left = new Set(folders.length > 0 ? await this.#restore(restoration) : [])
      // The overview shows the size of each worktree's changes.
      for (const each of store.agents.inSession(sessionId))
        if (each.worktree && folders.some(({ folder }) => folder === each.cwd))
          this.#deps.dispatcher.sweep(each)
      const restored = result.restored.filter((path) => !left.has(path))
      return { ...result, restored, skipped: [...result.skipped, ...left] }
    })
  }

  /** Everything that a rewind changes in the store. */
  #record({ agent, only, target }: Omit<Request, 'plan'>, present: Moment, result: RewindResult): void {
    const { store, checkpoints } = this.#deps
    const { restored, skipped, undo } = result
    const destination = only === 'files' ? undefined : target
    if (destination && store.agents.get(agent.id).phase === 'active') throw conflict('rewind.resumed')
    const anchor = checkpoints.anchorAtEnd(agent)
    const jump = destination ? { seq: anchor.seq, through: destination.anchor.through } : null
    store.checkpoints.updateMoment(present.id, {
      anchor: { ...anchor, undoes: { only, jump } },
      ...(restored.length > 0 && { author: 'rewind' }),
    })
    store.transcripts.append(agent, [
      {
        kind: 'rewind',
        through: jump?.through,
        isUndo: target?.anchor.undoes && true,
        restored: restored.slice(0, MAX_NAMED_FILES),
        restoredCount: restored.length,
        skipped: skipped.slice(0, MAX_NAMED_FILES),
        undo,
      },
    ])
    if (destination) takeConversationBack(store, agent, destination)
    if (restored.length === 0) return
    const told = systemMessage(coded('told.filesRestored', { paths: firstFew(restored, MAX_NAMED_FILES) }))
    const { leadId } = store.sessions.get(agent.sessionId)
    for (const id of new Set([agent.id, leadId]))
      if (!destination || id !== agent.id) store.mail.post({ id, sessionId: agent.sessionId }, told)
  }

  /** Gives the files that had to be left as they are. */
  async #restore(restoration: Restoration): Promise<string[]> {
    const { store, checkpoints } = this.#deps
    const { sessionId, folders } = restoration
    const coverage = checkpoints.coverageOf(sessionId)
    const left: Left[] = []
    try {
      for (const { folder, changes } of folders) {
        const files = await restore(coverage.vault, folder, changes, coverage.env)
        left.push(...files.map(({ path, error }) => ({ path: nameOf(coverage, folder, path), error })))
      }
    } finally {
      // One that failed is not tried again at some later start, when the user has moved on. It can be undone.
      if (!coverage.vault.signal.aborted) {
        await checkpoints.readNow(sessionId)
        store.checkpoints.endRestoring(restoration)
      }
    }
    const names = left.map(({ path }) => path)
    if (left.length > 0) {
      const error = left.find((each) => each.error)?.error
      const why = error ? [coded('rewind.notWritten', { cause: codedOf(error) })] : []
      const lead = { id: store.sessions.get(sessionId).leadId, sessionId }
      store.transcripts.append(lead, [
        notice('warning', joined([coded('rewind.leftAlone', { paths: firstFew(names) }), ...why])),
      ])
    }
    return names
  }

  #find(sessionId: SessionId, prefix: string): Target {
    const isMeant = (moment: Moment): moment is Target =>
      moment.anchor !== null && moment.id.startsWith(prefix.toLowerCase())
    const [target, another] = this.#deps.store.checkpoints.moments(sessionId).filter(isMeant)
    if (!target) throw notFound('checkpoint.unknown', { id: oneLine(prefix, 60) })
    if (another) throw invalid('checkpoint.ambiguous', { id: prefix })
    return target
  }

  #canRewindConversation({ sessionId, anchor }: Target): boolean {
    const { agents, sessions } = this.#deps.store
    return capabilitiesOf(agents.get(anchor.agentId), sessions.get(sessionId).capabilities).rewind
  }

  #stateAt({ id, sessionId }: Moment, area: string): Awaited<ReturnType<Checkpoints['stateOf']>> {
    const states = this.#deps.store.checkpoints.states(sessionId, area)
    return states.find(({ momentId }) => momentId === id) ?? { snapshot: null, fault: null }
  }

  /** The area that holds a file. It throws if none does. */
  async #locate(
    coverage: Coverage,
    present: Moment,
    cwd: string,
    given: string,
  ): Promise<{ area: string; folder: string; path: RawPath; now: Snapshot; uncovered: TreelineError }> {
    const file = await fileAt(cwd, given)
    const area = areaOf(coverage, file)
    const now = area && this.#stateAt(present, area).snapshot
    const uncovered = conflict('rewind.uncovered', { path: given })
    if (!area || !now) throw uncovered
    const folder = rootOf(coverage, area)
    return { area, folder, path: toRaw(relative(folder, file)), now, uncovered }
  }
}

/** The links above it are resolved. It may be a link itself. */
async function fileAt(cwd: string, name: string): Promise<string> {
  const written = resolve(cwd, name)
  return join(await realPathOf(dirname(written)), basename(written))
}

function nameOf({ folders: [own = ''] }: Coverage, folder: string, path: RawPath): string {
  return shownPath(join(folder, fromRaw(path)), own)
}

function digestOf(plans: FolderPlan[]): string {
  const parts = [plans.flatMap(({ changes }) => changes), plans.flatMap(({ skipped }) => skipped)]
  return parts.map((part) => sha1(JSON.stringify(part))).join('.')
}
