import { isDeepStrictEqual } from 'node:util'
import type { Logger } from 'pino'
import { conflict } from '#shared/errors'
import type { AgentId } from '#shared/ids'
import { coded, type Coded } from '#shared/language/coded'
import type { CheckResult, MergeChoices, MergeDefaults } from '#shared/merging'
import type { WorktreeOutcome } from '#shared/review'
import type { DataFolder } from '../../client/data-folder'
import { withSettingsSecrets } from '../../config/server-secrets'
import { prepareDiscard, prepareKeep, prepareMerge, workFor, writeRefs } from '../../git/finish'
import { withoutGitLocation, type Git } from '../../git/git'
import { defaultTarget, inheritedCommits, mergeTarget, type Target } from '../../git/merge'
import { beginMerge, checkForMarkers, commitWork, mergeWork, plainCommit } from '../../git/merge-result'
import type { Settlement } from '../../git/operations'
import { deleteScratch } from '../../git/scratch'
import { moveToCommit, savedRefs, workIn, type Work } from '../../git/snapshot'
import type { Worktree } from '../../git/worktree'
import { ProcessRecords } from '../../platform/processes/process-records'
import { withoutCredentials, type Environments } from '../credentials/environments'
import type { Sessions } from '../sessions/sessions'
import type { SettingsFile } from '../settings/settings'
import type { AgentRecord } from '../store/agents'
import type { Store } from '../store/store'
import type { WorkerPool } from '../workers/pool'
import type { Job } from './git-queue'
import type { Occupants } from './occupants'
import { chooseCheck, projectCommands, type ProjectCommands } from './project-commands'
import { containedShell, plainShell, type Shell } from './shells'
import { Rejection, Trial } from './trial'
import type { Worktrees } from './worktrees'

/** How often a merge starts over because the target or the work changed under it. */
const MAX_ATTEMPTS = 5

interface Dependencies {
  store: Store
  folder: DataFolder
  environments: Environments
  settings: SettingsFile
  worktrees: Worktrees
  occupants: Occupants
  sessions: Sessions
  pool: WorkerPool
  log: Logger
}

interface Place extends Job {
  owner: AgentRecord & { worktree: Worktree }
  signal: AbortSignal
}

export interface Finished {
  outcome: WorktreeOutcome
  /** None for a repeat. */
  settlement?: Settlement
}

export interface Progress {
  state: 'preparing' | 'checking'
  target: string
}

/** Merges, keeps, discards, commits or checks one worktree's work. The order of merges is the merge queue's business. */
export class Landing {
  readonly #deps: Dependencies
  readonly #records: ProcessRecords
  readonly #shells = new Map<AgentId, Shell>()
  readonly #closed = new AbortController()

  constructor(deps: Dependencies) {
    this.#deps = deps
    this.#records = new ProcessRecords(deps.folder.processes, 'check_')
  }

  async defaults(id: AgentId): Promise<MergeDefaults> {
    const place = await this.#locate(id)
    const { worktree, env, owner } = place
    const main = this.#deps.worktrees.gitIn(worktree.mainCheckout, env)
    const [listing, target, { check, untrustedCheck }] = await Promise.all([
      main('for-each-ref', '--sort=-committerdate', '--format=%(refname:lstrip=2)', 'refs/heads'),
      defaultTarget(main, worktree),
      this.#commands(place),
    ])
    const owners = this.#deps.store.worktrees.ownersIn(worktree.mainCheckout)
    const agents = new Set(owners.flatMap(({ worktree: each }) => (each.removed ? [] : each.branch)))
    const branches = listing
      .split('\n')
      .filter((branch) => branch && (branch === target || !agents.has(branch)))
    const message = this.#titleOf(owner)
    const commands = this.#deps.occupants.commandsIn(worktree)
    return {
      branches,
      target,
      inheritedCommits: target ? await inheritedCommits(main, worktree, target) : 0,
      message,
      commands,
      check: check?.command ?? null,
      untrustedCheck,
    }
  }

  /** What the hook or the check that now runs on the agent's work has printed. */
  async liveOutput(id: AgentId): Promise<string | undefined> {
    const shell = this.#shells.get(id)
    return shell && this.#deps.store.secrets.blank(await shell.output())
  }

  /** Only the first and the last step take a turn in the repository, so hooks and the check hold up no other work. */
  async merge(
    id: AgentId,
    choices: MergeChoices,
    signal: AbortSignal,
    report: (progress: Progress) => void,
  ): Promise<Finished> {
    const { worktrees, occupants } = this.#deps
    const place = await this.#locate(id, signal)
    const { worktree, owner } = place
    // In a turn, since after a crash this very merge may still be being finished.
    const now = await worktrees.queue.run(place, () => Promise.resolve(worktrees.ownerFor(id)?.worktree))
    if (now?.removed && now.outcome?.action === 'merge') return { outcome: now.outcome }
    const commands = await this.#commands(place)
    const check = chooseCheck(commands, choices.check)
    const wording = { ...choices, title: this.#titleOf(owner) }
    if (choices.stopCommands) await occupants.stopCommands(worktree)

    let wanted = choices.target ?? worktree.target
    const read = async (git: Git): Promise<{ work: Work; target: Target }> => {
      await occupants.requireNone(worktree)
      const work = await workFor(git, worktree, 'merge')
      const target = await mergeTarget(git, worktree.mainCheckout, wanted)
      // No review showed them, and nobody chose this branch for them.
      if (!wanted && (await inheritedCommits(git, worktree, target.branch, choices)) > 0)
        throw conflict('merge.bringsOthers', { branch: target.branch })
      wanted = target.branch
      if (target.checkout) await occupants.requireIdle(target.checkout, worktree)
      return { work, target }
    }
    return this.#withTrial(place, commands, async (trial) => {
      for (let attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
        const tried = await worktrees.queue.run(place, ({ git }) => read(git))
        const { work, target } = tried
        report({ state: 'preparing', target: target.branch })
        const merged = await worktrees.queue.aside(place, (git) =>
          mergeWork(git, work, target, wording, (draft) => trial.commit(git, draft)),
        )
        if (check && merged.merge.to !== target.from) {
          report({ state: 'checking', target: target.branch })
          const { why, output } = await trial.check(merged.merge.to, check, commands.setup)
          if (why) throw new Rejection(why, output)
        }
        const finished = await worktrees.queue.run(place, async ({ git, perform }) => {
          if (!isDeepStrictEqual(await read(git), tried)) return undefined
          // The target's hooks would run what has just landed, outside the sandbox.
          const removal = { ...(await prepareMerge(git, work, merged)), skipsHooks: commands.isSandboxed }
          return { outcome: removal.outcome, settlement: await perform(removal) }
        })
        if (finished) return finished
      }
      throw conflict('merge.keptMoving', { count: MAX_ATTEMPTS })
    })
  }

  /** An agent that is resumed meanwhile waits its turn to enter. */
  async putAway(id: AgentId, action: 'keep' | 'discard'): Promise<Finished> {
    const { worktrees, occupants } = this.#deps
    const place = await this.#locate(id)
    return worktrees.queue.run(place, async ({ git, perform }) => {
      const worktree = worktrees.ownerFor(id)?.worktree ?? place.worktree
      // A repeat of an action that a crash left unanswered, or that was clicked twice.
      if (worktree.removed && worktree.outcome?.action === action) return { outcome: worktree.outcome }
      await occupants.requireNone(worktree)
      const prepare = action === 'keep' ? prepareKeep : prepareDiscard
      const removal = await prepare(git, await workFor(git, worktree, action), this.#titleOf(place.owner))
      return { outcome: removal.outcome, settlement: await perform(removal) }
    })
  }

  /**
   * Commits what is uncommitted in the worktree, with hooks and signing, and gives the worktree's HEAD. The worktree
   * stays. A hook's refusal is a `Rejection`, and changes nothing.
   */
  async commit(id: AgentId, message?: string, signal?: AbortSignal): Promise<string> {
    const { worktrees, occupants } = this.#deps
    const place = await this.#locate(id, signal)
    const { worktree, owner } = place
    occupants.requireNoAgent(worktree)
    const work = await worktrees.queue.run(place, ({ git }) => workFor(git, worktree, 'commit'))
    const { head, files } = work.snapshot
    const { commit, superseded } = await this.#withTrial(place, await this.#commands(place), (trial) =>
      worktrees.queue.aside(place, async (git) => {
        await checkForMarkers(git.with({ cwd: worktree.path }), worktree.base, files)
        return commitWork(git, work, message ?? this.#titleOf(owner), (draft) => trial.commit(git, draft))
      }),
    )
    if (commit === head) return head
    return worktrees.queue.run(place, async ({ git }) => {
      occupants.requireNoAgent(worktree)
      if (!isDeepStrictEqual(await workIn(git, worktree), work)) throw conflict('git.raced')
      await writeRefs(git, savedRefs(worktree, [...work.loose, ...superseded]))
      await moveToCommit(git.with({ cwd: worktree.path }), files, commit)
      return commit
    })
  }

  /** Commits the work, and leaves its conflicts with the target in the worktree's files. Gives those files. */
  async bringInTarget(id: AgentId, target: string, message: string | undefined): Promise<string[]> {
    await this.commit(id, message)
    const place = await this.#locate(id)
    return this.#deps.worktrees.queue.run(place, ({ git }) => {
      this.#deps.occupants.requireNoAgent(place.worktree)
      return beginMerge(git.with({ cwd: place.worktree.path }), target)
    })
  }

  /**
   * Runs `command`, or the project's check, on the worktree's work as it stands, and lands nothing. The result is
   * kept as `store.merges.lastCheck`. Null if there is no check to run.
   */
  async check(id: AgentId, command?: string, signal?: AbortSignal): Promise<CheckResult | null> {
    const { store, worktrees, occupants } = this.#deps
    const place = await this.#locate(id, signal)
    const { worktree, owner } = place
    const commands = await this.#commands(place)
    const check = chooseCheck(commands, command)
    if (!check) return null
    occupants.requireNoAgent(worktree)
    const commit = await worktrees.queue.run(place, async ({ git }) =>
      plainCommit(git, await workFor(git, worktree, 'commit'), this.#titleOf(owner)),
    )
    const result = await this.#withTrial(place, commands, (trial) =>
      trial.check(commit, check, commands.setup),
    )
    // The agent may have been resumed meanwhile.
    if (store.agents.get(owner.id).endedAt === owner.endedAt) store.merges.setLastCheck(owner, result)
    return { ...result, output: store.secrets.blank(result.output) }
  }

  /** Removes the scratch checkouts that the last supervisor left. */
  async recover(): Promise<void> {
    const { store, worktrees, environments, log } = this.#deps
    for (const scratch of store.merges.scratches()) {
      try {
        await deleteScratch(
          worktrees.gitIn(scratch.mainCheckout, withoutCredentials(environments.own)),
          scratch,
        )
        store.merges.removeScratch(scratch)
      } catch (error) {
        log.warn({ err: error, path: scratch.path }, 'could not remove a scratch checkout')
      }
    }
  }

  /** Ends the hooks and checks that run. */
  async close(): Promise<void> {
    this.#closed.abort(conflict('git.shuttingDown'))
    await this.#records.endAll()
  }

  async #locate(id: AgentId, stop?: AbortSignal): Promise<Place> {
    const { worktrees } = this.#deps
    const signal = AbortSignal.any([this.#closed.signal, ...(stop ? [stop] : [])])
    const found = await worktrees.locate(id, signal)
    const owner = worktrees.ownerFor(id)
    if (!found || !owner) throw conflict('worktree.none')
    return { ...found, signal, owner: { ...owner, worktree: found.worktree } }
  }

  #commands({ worktree, owner, env }: Place): Promise<ProjectCommands> {
    const { store, settings, environments } = this.#deps
    const session = store.sessions.get(owner.sessionId)
    const options = withSettingsSecrets(session.options, environments.serverSecretsOf(session))
    const request = { env, trustedFolders: store.trust.folders(), models: settings.current.models }
    return projectCommands(worktree, owner.cwd, request, options)
  }

  #titleOf({ parentId, description, sessionId }: AgentRecord): string {
    return parentId ? description : this.#deps.store.sessions.get(sessionId).title
  }

  async #withTrial<T>(
    place: Place,
    commands: ProjectCommands,
    work: (trial: Trial) => Promise<T>,
  ): Promise<T> {
    const { store, worktrees, settings, folder, sessions, pool, log } = this.#deps
    const { owner, worktree } = place
    store.secrets.addEnvironment(commands.env)
    const env = {
      ...withoutGitLocation(withoutCredentials({ ...place.env, ...commands.env })),
      TREELINE_HOME: folder.root,
      // It is the agent's code that runs, so the command line only looks, as it does in the agent's shell.
      TREELINE_AGENT_ID: owner.id,
      TREELINE_MAIN_CHECKOUT: worktree.mainCheckout,
    }
    const hookSeconds = settings.current.gitTimeoutSeconds
    const { grants } = store.sessions.get(owner.sessionId)
    const shell = commands.isSandboxed
      ? containedShell(pool, sessions.context(owner.sessionId), { agentId: owner.id, grants, env })
      : plainShell(env, this.#records)
    const trial = new Trial({ store, queue: worktrees.queue, job: place, shell, hookSeconds })
    this.#shells.set(owner.id, shell)
    try {
      return await work(trial)
    } finally {
      this.#shells.delete(owner.id)
      await trial
        .close()
        .catch((error: unknown) => log.warn({ err: error }, 'could not remove a scratch checkout'))
    }
  }
}

/** Why the worktree is still there, if someone worked in it while its work was being put away. */
export function leftoverOf({ outcome, settlement }: Finished): Coded | undefined {
  const ref = 'ref' in outcome ? outcome.ref : 'branch' in outcome ? outcome.branch : outcome.target
  return settlement === 'changed' ? coded('worktree.changedMeanwhile', { ref }) : undefined
}
