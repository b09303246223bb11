import { TreelineError } from '#shared/errors'
import type { ItemId } from '#shared/ids'
import { isPermissionItem, type AlwaysAllow, type Item, type PermissionItem } from '#shared/inbox'
import { coded } from '#shared/language/coded'
import { oneLine } from '#shared/text'
import { isWithin } from '../../platform/paths'
import { findProject } from '../../git/project'
import { localSettingsOf, saveAllowRules } from '../../config/rule-files'
import { faultOfRule } from '../../config/settings-file'
import type { Store } from '../store/store'
import { effectiveMode } from '../agents/permission-state'
import type { Contexts } from '../agents/contexts'
import type { Inbox } from './inbox'
import type { WorkerPool } from '../workers/pool'

const STALE_MS = 60 * 60 * 1000

interface Dependencies {
  store: Store
  pool: WorkerPool
  contexts: Contexts
  inbox: Inbox
}

/** Saves the rules that would have let a call through, and settles all that they cover in its project. */
export class AlwaysAllowing {
  readonly #deps: Dependencies
  /** Two saves to one file must not both start from its old text. */
  #saving: Promise<unknown> = Promise.resolve()

  constructor(deps: Dependencies) {
    this.#deps = deps
  }

  /** What allowing it always would do, with the user's own rules in place of those on offer. It changes nothing. */
  async propose(item: Item, edited?: string[]): Promise<AlwaysAllow> {
    if (item.status !== 'open')
      throw new TreelineError('conflict', `This item is already settled: it was ${item.status}.`)
    if (item.grants.length === 0)
      throw new TreelineError('conflict', `No allow rule can cover this. ${item.reason}`)
    for (const rule of edited ?? []) {
      const fault = faultOfRule(rule, 'allow')
      if (fault !== undefined)
        throw new TreelineError('invalid', coded('named-fault', { name: oneLine(rule, 80), fault }))
    }
    const rules = [...new Set(edited ?? item.grants)]
    const { store } = this.#deps
    const project = await this.#projectOf(item)
    const candidates = store.items
      .allOpen()
      .filter(isPermissionItem)
      .filter((each) => each.grants.length > 0 && !this.#isStale(each))
    const verdicts = await Promise.all(candidates.map((each) => this.#isCovered(each, project, rules)))
    return {
      rules,
      project,
      file: localSettingsOf(project),
      needsTrust: !store.trust.folders().some((folder) => isWithin(project, folder)),
      items: candidates.filter((_item, index) => verdicts[index]),
    }
  }

  async save({ file, rules }: AlwaysAllow): Promise<void> {
    const saved = this.#saving.then(() => saveAllowRules(file, rules))
    this.#saving = saved.catch(() => undefined)
    await saved
  }

  /** Allows those that are still open and fresh. */
  settle({ items }: AlwaysAllow, notes: Record<ItemId, string | undefined>): PermissionItem[] {
    const { store, inbox } = this.#deps
    return items
      .map(({ id }) => store.items.get(id))
      .filter(isPermissionItem)
      .filter((item) => item.status === 'open' && !this.#isStale(item))
      .map((item) => {
        // Allowing an earlier one may have settled it.
        if (store.items.get(item.id).status === 'open') inbox.allow(item, 'once', notes[item.id])
        return store.items.get(item.id)
      })
      .filter(isPermissionItem)
  }

  /** The world has moved on from such a denial, and running it unlooked-at could do harm. */
  #isStale({ kind, createdAt, agentId, sessionId }: Item): boolean {
    const { agents, archive, sessions } = this.#deps.store
    const { archived } = archive.get(sessionId)
    const canReplay = sessions.get(sessionId).capabilities.replay
    if (kind !== 'denial') return false
    const wasStopped = agents.lineage(agentId).some(({ phase }) => phase === 'stopped')
    return archived || !canReplay || wasStopped || Date.now() - createdAt > STALE_MS
  }

  async #projectOf({ sessionId }: Item): Promise<string> {
    return (await findProject(this.#deps.store.sessions.get(sessionId).options.cwd)).trustFolder
  }

  async #isCovered(item: PermissionItem, project: string, rules: string[]): Promise<boolean> {
    const { store, pool, contexts } = this.#deps
    if ((await this.#projectOf(item)) !== project) return false
    const lineage = store.agents.lineage(item.agentId)
    const context = contexts.session(item.sessionId)
    const place = {
      cwd: lineage[0]?.cwd ?? project,
      worktree: lineage.find(({ worktree }) => worktree)?.worktree ?? undefined,
    }
    const allowed = [...store.sessions.get(item.sessionId).grants, ...rules]
    const trusting = { ...context, trustedFolders: [...context.trustedFolders, project] }
    return pool.anyWorker.wouldAllow(
      { name: item.tool, input: item.input },
      trusting,
      { ...place, mode: effectiveMode(lineage) },
      allowed,
    )
  }
}
