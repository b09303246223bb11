import { Mutex } from 'async-mutex'
import type { Logger } from 'pino'
import type { AgentId } from '#shared/ids'
import type { Environment } from '#shared/session-options'
import { foldName } from '#shared/text'
import { isAncestor, type Git } from '../../../git/git'
import { latestCommits, pushedHeads, remoteOf, type PushedHead } from '../../../git/remotes'
import { withoutCredentials, type Environments } from '../../credentials/environments'
import { isRunning, type AgentRecord } from '../../store/agents'
import type { Store } from '../../store/store'
import type { Worktrees } from '../worktrees'
import { Gh } from './gh'
import { commitsOf, listPulls, type Listed } from './github'

/** The least time between two unasked looks at one agent. */
const OPEN_PAUSE_MS = 50_000
const OTHER_PAUSE_MS = 300_000
const CLOCK_SLACK_MS = 60_000

interface Dependencies {
  store: Store
  worktrees: Worktrees
  environments: Environments
  log: Logger
}

/** The programs to run for one agent's pull request. */
export interface Tools {
  git: Git
  gh: Gh
}

/** Finds agents' pull requests and keeps their state. It has no timer, and changes nothing on a remote. */
export class PullTracker {
  readonly #deps: Dependencies
  readonly #startedAt = Date.now()
  readonly #closed = new AbortController()
  readonly #locks = new Map<AgentId, Mutex>()
  readonly #askedAt = new Map<AgentId, number>()
  /** How far each transcript has been searched for a push. */
  readonly #searched = new Map<AgentId, number>()

  constructor(deps: Dependencies) {
    this.#deps = deps
  }

  /** The agent that a pull request belongs to: the one whose worktree it comes from, or else the lead. */
  holderOf(id: AgentId): AgentRecord {
    const { store, worktrees } = this.#deps
    return (
      worktrees.ownerFor(id) ?? store.agents.get(store.sessions.get(store.agents.get(id).sessionId).leadId)
    )
  }

  /** Runs one piece of work at a time on a holder's pull request. */
  exclusive<T>(id: AgentId, work: (holder: AgentRecord) => Promise<T>): Promise<T> {
    const holderId = this.holderOf(id).id
    const lock = this.#locks.get(holderId) ?? new Mutex()
    this.#locks.set(holderId, lock)
    return lock.runExclusive(() => work(this.holderOf(id)))
  }

  /** Without a client's environment, the login shell makes up for a token that the session has lost. */
  async toolsFor(holder: AgentRecord, client?: Environment): Promise<Tools> {
    const { environments, worktrees } = this.#deps
    const env = withoutCredentials(
      client ?? { ...(await environments.loginShell()), ...worktrees.envOf(holder.sessionId) },
    )
    return {
      git: worktrees.gitIn(folderOf(holder), env),
      gh: new Gh(holder.worktree?.mainCheckout ?? holder.cwd, env, this.#closed.signal),
    }
  }

  /** Looks if the agent's turn has pushed or opened something. Any other turn starts no process. */
  afterTurn(id: AgentId): void {
    const search = async (): Promise<void> => {
      const { pulls, transcripts } = this.#deps.store
      const from = this.#searched.get(id) ?? 0
      this.#searched.set(id, transcripts.lastSeq(id))
      if (pulls.hasPublished(id, from, this.#startedAt))
        await this.exclusive(id, (holder) => this.#look(holder, { hasPublished: true }))
    }
    setImmediate(() => void search().catch((error: unknown) => this.#warn(error)))
  }

  async refresh(id: AgentId, env?: Environment): Promise<void> {
    await this.exclusive(id, (holder) => this.#look(holder, { env }))
  }

  /** Looks at the live sessions that are due. One that cannot be looked at keeps its last state. */
  async refreshAll(): Promise<void> {
    const { pulls } = this.#deps.store
    for (const id of pulls.candidates()) {
      const lookIfDue = async (holder: AgentRecord): Promise<void> => {
        const pause = pulls.get(id)?.pull?.state === 'open' ? OPEN_PAUSE_MS : OTHER_PAUSE_MS
        if (Date.now() - (this.#askedAt.get(id) ?? 0) >= pause) await this.#look(holder)
      }
      await Promise.resolve()
        .then(() => this.exclusive(id, lookIfDue))
        .catch((error: unknown) => this.#warn(error))
    }
  }

  /** Asks GitHub for the holder's pull request from a branch, and stores it if there is one. */
  async find(holder: AgentRecord, head: PushedHead, tools: Tools): Promise<Listed | undefined> {
    const { store, worktrees } = this.#deps
    const { id } = holder
    this.#askedAt.set(id, Date.now())
    const known = store.pulls.get(id)
    const { owner } = await remoteOf(tools.git, head.remote)
    // Anyone's fork may have a branch of this name, and the name may have been used before.
    const own = (await listPulls(tools.gh, head.branch)).filter(
      (each) =>
        (each.commit === head.commit && !each.isFromFork) ||
        (owner && each.owner ? foldName(owner) === foldName(each.owner) : !each.isFromFork),
    )
    const found =
      own.find(({ pull }) => pull.state === 'open') ??
      own.find(
        ({ pull, createdAt }) =>
          pull.url === known?.pull?.url || createdAt > holder.createdAt - CLOCK_SLACK_MS,
      )
    if (!found) return undefined

    const state = holder.worktree?.removed === false ? found.pull.state : undefined
    const isOwn = state === 'open' && (await isAncestor(tools.git, found.commit, 'HEAD'))
    const offered = isOwn ? found.commit : known?.offered
    const landed = state === 'merged' ? await lastLanded(found, offered, tools) : undefined
    store.transaction(() => {
      store.pulls.set(holder, { head, pull: found.pull, offered })
      for (const each of landed && holder.worktree ? store.worktrees.sharersOf(holder.worktree) : [])
        store.worktrees.set(each, { ...each.worktree, landed })
    })
    if (landed) await worktrees.sweep(id, () => !store.agents.subtree(id).some(isRunning))
    return found
  }

  close(): void {
    this.#closed.abort()
  }

  async #look(
    holder: AgentRecord,
    { hasPublished = false, env }: { hasPublished?: boolean; env?: Environment } = {},
  ): Promise<void> {
    const { store, worktrees } = this.#deps
    this.#closed.signal.throwIfAborted()
    const known = store.pulls.get(holder.id)
    const git = worktrees.gitIn(folderOf(holder), worktrees.envOf(holder.sessionId))
    // A shared checkout's branch may be anyone's, unless this agent has just published it.
    const isOwn = holder.worktree ? !holder.worktree.removed : hasPublished
    const pushed = isOwn ? await pushedHeads(git, holder.createdAt) : []
    const isKnown = ({ remote, branch }: PushedHead): boolean =>
      remote === known?.head.remote && branch === known.head.branch
    const heads = known && !pushed.some(isKnown) ? [...pushed, known.head] : pushed

    for (const head of heads) {
      const isOver =
        known?.pull && known.pull.state !== 'open' && isKnown(head) && head.commit === known.head.commit
      if (isOver && !hasPublished) return
      const isHosted =
        known?.pull ??
        (env ?? worktrees.envOf(holder.sessionId)).GH_REPO ??
        (await remoteOf(git, head.remote)).owner
      if (!isHosted) continue
      // So that it is looked at again if gh fails, or the user opens the pull request later.
      if (!known && head === heads[0]) store.pulls.set(holder, { head, pull: null })
      if (await this.find(holder, head, await this.toolsFor(holder, env))) return
    }
  }

  #warn(error: unknown): void {
    if (!this.#closed.signal.aborted) this.#deps.log.warn({ err: error }, 'could not look for a pull request')
  }
}

function folderOf({ worktree, cwd }: AgentRecord): string {
  if (!worktree) return cwd
  return worktree.removed ? worktree.mainCheckout : worktree.path
}

/** The worktree's last commit that a merged pull request took. Others may have added theirs after it, or rebased it. */
async function lastLanded(
  { pull, commit }: Listed,
  offered: string | undefined,
  { git, gh }: Tools,
): Promise<string | undefined> {
  if (await isAncestor(git, commit, 'HEAD')) return commit
  const taken = await commitsOf(gh, pull)
  for (const { oid } of taken) if (await isAncestor(git, oid, 'HEAD')) return oid
  // A rebase keeps a commit's date and subject. So does an amendment that was never pushed, hence only what was offered.
  if (!offered || !(await isAncestor(git, offered, 'HEAD'))) return undefined
  const own = await latestCommits(git, offered, taken.length)
  return own.find(({ authoredAt, subject }) =>
    taken.some(
      ({ authoredDate, messageHeadline }) =>
        Date.parse(authoredDate) === authoredAt && subject.startsWith(messageHeadline.replace(/…$/, '')),
    ),
  )?.id
}
