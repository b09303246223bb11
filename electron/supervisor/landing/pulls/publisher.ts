import { createHash } from 'node:crypto'
import { codedOf, conflict } from '#shared/errors'
import type { AgentId } from '#shared/ids'
import { coded, worded, type Coded } from '#shared/language/coded'
import { MAX_TITLE_CHARS, type PullChoices, type PullPlan, type PullResult } from '#shared/pulls'
import type { ListedFile } from '#shared/review'
import type { Environment } from '#shared/session-options'
import { foldName, oneLine } from '#shared/text'
import { changedFiles } from '../../../git/changes'
import { withVersions } from '../../../git/file-versions'
import { commitAt, isAncestor, type Git } from '../../../git/git'
import {
  checkUnpublished,
  commitsBeyond,
  headOf,
  isDefaultBranch,
  push,
  remoteNames,
  remoteOf,
  trackingRef,
  type CommitText,
  type Head,
  type PushedHead,
} from '../../../git/remotes'
import { copiedFiles, includedFiles } from '../../../git/setup'
import type { AgentRecord } from '../../store/agents'
import type { Store } from '../../store/store'
import type { Landing } from '../landing'
import type { Worktrees } from '../worktrees'
import { baseRepository, createPull, editPull } from './github'
import type { PullTracker, Tools } from './tracker'

interface Dependencies {
  store: Store
  worktrees: Worktrees
  landing: Landing
  tracker: PullTracker
}

/** How a branch stands on GitHub. */
type Standing = Pick<PullPlan, 'destination' | 'missing' | 'pull'> & { mergedTip?: string }

interface Prepared {
  plan: PullPlan
  head: Head
  tip: string
  /** The files that must never be published. */
  copied: string[]
}

/**
 * Pushes an agent's branch and opens its pull request, when the user asks. Each step does nothing if it has been
 * done, so asking again, or after a crash, finishes the job.
 */
export class Publisher {
  readonly #deps: Dependencies

  constructor(deps: Dependencies) {
    this.#deps = deps
  }

  plan(id: AgentId, env?: Environment): Promise<PullPlan> {
    return this.#withTools(id, env, async (holder, tools) => (await this.#prepare(holder, tools)).plan)
  }

  open(id: AgentId, choices: PullChoices, env: Environment | undefined): Promise<PullResult> {
    const { store, landing, tracker } = this.#deps
    return this.#withTools(id, env, async (holder, tools) => {
      const { git, gh } = tools
      const { plan, head, tip, copied } = await this.#prepare(holder, tools, choices.base)
      const { remote, branch } = head
      const { title = plan.title, body = plan.body, draft, shown = plan.digest } = choices
      if (shown !== plan.digest) throw conflict('pull.changed')

      const commit = plan.uncommitted?.length ? await landing.commit(holder.id, title) : tip
      await checkUnpublished(git, head, commit, copied)
      // Recorded first, so that a pull request is found even if a crash follows its creation.
      store.pulls.set(holder, { ...store.pulls.get(holder.id), head, pull: plan.pull })
      // From the main checkout, so that a pre-push hook runs nothing that the agent wrote in its worktree.
      const main = this.#deps.worktrees.gitIn(holder.worktree?.mainCheckout ?? holder.cwd, gh.env)
      await push(main, head, commit)

      const notOpened = (cause: Coded): Coded => coded('pull.notOpened', { remote, branch, cause })
      const { destination, missing } = plan
      if (!destination)
        return { url: null, state: 'pushed', branch, ...worded(notOpened(missing ?? coded('gh.unreadable'))) }
      let failure = coded('gh.unreadable')
      if (!plan.pull) {
        const from = await qualified(git, head, destination.repository)
        // Someone else may have opened it meanwhile, so a failure counts only if there is none.
        await createPull(gh, { head: from, base: destination.base, title, body, draft }).catch(
          (error: unknown) => (failure = codedOf(error)),
        )
      } else if (choices.body !== undefined || (choices.base ?? plan.pull.base) !== plan.pull.base) {
        await editPull(gh, plan.pull.url, { base: choices.base, body: choices.body }).catch(
          (error: unknown) => {
            throw conflict('pull.notEdited', { remote, branch, cause: codedOf(error) })
          },
        )
      }
      const found = await tracker.find(holder, { ...head, commit }, tools).catch((error: unknown) => {
        throw conflict('pull.unconfirmed', { remote, branch, cause: codedOf(error) })
      })
      if (found && (plan.pull || found.pull.state === 'open')) return found.pull
      throw conflict('pull.notOpened', { remote, branch, cause: failure })
    })
  }

  #withTools<T>(
    id: AgentId,
    env: Environment | undefined,
    work: (holder: AgentRecord, tools: Tools) => Promise<T>,
  ): Promise<T> {
    const { worktrees, tracker } = this.#deps
    return tracker.exclusive(id, async () => {
      // It follows a project that has moved.
      await worktrees.locate(id)
      const holder = tracker.holderOf(id)
      return work(holder, await tracker.toolsFor(holder, env))
    })
  }

  async #prepare(holder: AgentRecord, tools: Tools, chosenBase?: string): Promise<Prepared> {
    const { store, tracker } = this.#deps
    const { git } = tools
    const known = store.pulls.get(holder.id)
    const local = await branchOf(
      git,
      holder,
      (known?.pull?.state ?? 'open') === 'open' ? known?.head : undefined,
    )
    const tip = local && (await commitAt(git, `refs/heads/${local}`))
    if (!local || !tip) throw conflict('pull.noBranch')
    const head =
      known?.pull?.state === 'open' && known.head.local === local ? known.head : await headOf(git, local)
    const { remote, branch } = head
    if (await isDefaultBranch(git, head)) throw conflict('pull.onBase', { branch })

    const pushed = await commitAt(git, trackingRef(remote, branch))
    const { mergedTip, ...github } = await this.#ask(holder, { ...head, commit: pushed }, tools)
    const usualBase = github.destination?.base
    if (branch === usualBase || branch === chosenBase) throw conflict('pull.onBase', { branch })
    const target = holder.worktree?.target
    const isShared = target && target !== branch && (await commitAt(git, trackingRef(remote, target)))
    const base = github.pull?.base ?? chosenBase ?? (isShared ? target : usualBase)

    const { uncommitted, copied } = await filesOf(git, holder)
    const baseTip = await commitAt(git, trackingRef(remote, base ?? 'HEAD'))
    const landed = tracker.holderOf(holder.id).worktree?.landed
    const isTaken =
      tip === landed || tip === mergedTip || (baseTip !== undefined && (await isAncestor(git, tip, baseTip)))
    if (isTaken && !uncommitted?.length) throw conflict('pull.nothing', { branch, base: base ?? remote })
    await checkUnpublished(git, head, tip, copied)

    const { url } = await remoteOf(git, remote)
    const commits = await commitsBeyond(git, tip, `--remotes=${remote}`)
    const earlier = [landed, baseTip, holder.worktree?.base].filter((commit) => commit !== undefined)
    const own = earlier.length > 0 ? await commitsBeyond(git, tip, ...earlier) : commits
    const task = holder.parentId ? holder.description : store.sessions.get(holder.sessionId).title
    const published = [url, branch, tip, uncommitted, github.destination, github.pull?.number]
    const plan: PullPlan = {
      ...github,
      ...wording(task, own, Boolean(uncommitted?.length)),
      destination: github.destination && base ? { ...github.destination, base } : null,
      remote,
      remoteUrl: url,
      branch,
      commits: commits.map(({ subject }) => subject),
      uncommitted: uncommitted?.map(({ path }) => path) ?? null,
      digest: createHash('sha256').update(JSON.stringify(published)).digest('base64url'),
    }
    return { plan, head, tip, copied }
  }

  /** If gh cannot answer, that is no failure, since the branch can still be pushed. */
  async #ask(holder: AgentRecord, head: PushedHead, tools: Tools): Promise<Standing> {
    try {
      const { nameWithOwner, defaultBranch } = await baseRepository(tools.gh)
      const found = await this.#deps.tracker.find(holder, head, tools)
      const pull = found?.pull.state === 'open' ? found.pull : null
      return {
        destination: { repository: nameWithOwner, base: pull?.base ?? defaultBranch },
        missing: null,
        pull,
        mergedTip: found?.pull.state === 'merged' ? found.commit : undefined,
      }
    } catch (error) {
      return { destination: null, missing: codedOf(error), pull: null }
    }
  }
}

async function branchOf(
  git: Git,
  { worktree }: AgentRecord,
  known: Head | undefined,
): Promise<string | undefined> {
  if (worktree?.removed) return worktree.outcome?.action === 'keep' ? worktree.outcome.branch : undefined
  // A shared checkout may since have moved on to someone else's branch.
  if (!worktree && known) return known.local
  return git('branch', '--show-current')
}

async function filesOf(
  git: Git,
  { worktree }: AgentRecord,
): Promise<{ uncommitted: ListedFile[] | null; copied: string[] }> {
  if (!worktree) return { uncommitted: null, copied: [] }
  if (worktree.removed) return { uncommitted: null, copied: await includedFiles(git, worktree.mainCheckout) }
  const files = await changedFiles({ top: worktree.path, git, worktree, since: 'HEAD' })
  return { uncommitted: await withVersions(worktree.path, files), copied: await copiedFiles(git, worktree) }
}

/** From the commits, which are published anyway. The agent's report is not, unless the user adds it. */
function wording(task: string, commits: CommitText[], hasMore: boolean): Pick<PullPlan, 'title' | 'body'> {
  const [only] = commits
  if (only && commits.length === 1 && !hasMore)
    return { title: oneLine(only.subject, MAX_TITLE_CHARS), body: only.body }
  const list = commits.slice(0, 100).map(({ subject }) => `- ${oneLine(subject, MAX_TITLE_CHARS)}`)
  return { title: oneLine(task, MAX_TITLE_CHARS), body: list.reverse().join('\n') }
}

/** A branch in a fork goes by its owner too. A lone remote under another owner is one that has been renamed. */
async function qualified(git: Git, { remote, branch }: Head, repository: string): Promise<string> {
  const { owner } = await remoteOf(git, remote)
  const isFork =
    owner && !foldName(repository).startsWith(`${foldName(owner)}/`) && (await remoteNames(git)).length > 1
  return isFork ? `${owner}:${branch}` : branch
}
