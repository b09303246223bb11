import { conflict, invalid } from '#shared/errors'
import { isPermissionItem, type AlwaysAllow, type Item, type PermissionItem } from '#shared/inbox'
import { hostOfGrant } from '#shared/sandbox'
import { isFromTerminal } from '#shared/terminals'
import { oneLine } from '#shared/text'
import { isWithin } from '../../platform/paths'
import { findProject } from '../../git/project'
import { localSettingsOf } from '../../config/settings'
import { faultOfRule } from '../../config/settings-file'
import type { Store } from '../store/store'
import { effectiveMode } from '../agents/permission-state'
import type { Sessions } from '../sessions/sessions'
import type { WorkerQueries } from '../../worker/protocol'
import type { Denials } from './denials'
import { requireOpen } from './inbox'

interface Dependencies {
  store: Store
  pool: { anyWorker: WorkerQueries }
  sessions: Sessions
  denials: Denials
}

/** Those on offer, or the user's own in their place once they are checked. */
export function rulesToSave({ grants }: Item, edited?: string[]): string[] {
  for (const rule of edited ?? []) {
    const fault = hostOfGrant(rule) ? undefined : faultOfRule(rule, 'allow')
    if (fault !== undefined) throw invalid('named-fault', { name: oneLine(rule, 80), fault })
  }
  return [...new Set(edited ?? grants)]
}

/** The rules behind "Always allow": which to save, where, and which open items of the project they cover. */
export class AllowRules {
  readonly #deps: Dependencies

  constructor(deps: Dependencies) {
    this.#deps = deps
  }

  /** What allowing it always would do, with the user's own rules in place of those on offer. It changes nothing. */
  async propose(item: Item, edited?: string[]): Promise<AlwaysAllow> {
    requireOpen(item)
    if (item.grants.length === 0) throw conflict('inbox.noRule', { why: item.why })
    const rules = rulesToSave(item, edited)
    const { store, denials } = this.#deps
    const project = await this.#projectOf(item)
    const candidates = store.items
      .allOpen()
      .filter(isPermissionItem)
      .filter((each) => each.grants.length > 0 && !denials.isStale(each) && !isFromTerminal(each))
    const verdicts = await Promise.all(candidates.map((each) => this.#isCovered(each, project, rules)))
    return {
      rules,
      project,
      file: localSettingsOf(project),
      needsTrust: !store.trust.folders().some((folder) => isWithin(project, folder)),
      items: candidates.filter((_item, index) => verdicts[index]),
    }
  }

  async #projectOf({ sessionId }: Item): Promise<string> {
    return (await findProject(this.#deps.store.sessions.get(sessionId).options.cwd)).trustFolder
  }

  async #isCovered(item: PermissionItem, project: string, rules: string[]): Promise<boolean> {
    const { store, pool, sessions } = this.#deps
    if ((await this.#projectOf(item)) !== project) return false
    if (item.cause === 'sandbox') return item.grants.every((grant) => rules.includes(grant))
    const lineage = store.agents.lineage(item.agentId)
    const context = sessions.context(item.sessionId)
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
