import { shortId } from '#shared/ids'
import { word } from '#shared/language/coded'
import { describeOutcome, type MergeChoices, type MergeResult } from '#shared/merging'
import type { WorktreeOutcome } from '#shared/review'
import type { Command } from '../command'
import { aimed } from '../machine'
import { EXIT } from '../outcome'
import { report, warn } from '../output'
import { clientEnvironment, type Supervisor } from '../supervisor'
import { confirm } from '../terminal/confirm'

export interface MergeFlags {
  squash?: true
  message?: string
  into?: string
  check?: string | false
  stop?: true
}

export function addMergeFlags(command: Command): Command {
  return command
    .option('--squash', 'make one commit of each')
    .option('-m, --message <text>', "for the commits that are made (default: the session's title)")
    .option(
      '--into <branch>',
      "the target (default: the branch given as --base, or else the main checkout's)",
    )
    .option('--check <command>', "must pass on each result before it lands (default: the project's)")
    .option('--no-check', 'run no check')
    .option('--stop', 'first stop the background commands in each worktree')
}

export function mergeChoicesOf({ squash, message, into, check, stop }: MergeFlags): Partial<MergeChoices> {
  return { squash, message, target: into, check: check === false ? null : check, stopCommands: stop }
}

export function addLandingCommands(program: Command, supervisor: Supervisor): void {
  async function reportMerges(ids: string[]): Promise<MergeResult[]> {
    const results = await Promise.all(ids.map((id) => supervisor.call('merges.wait', { id })))
    const machines = await Promise.all(ids.map((id) => supervisor.machineOf(id)))
    report(results, () =>
      results.flatMap((result, index) =>
        resultLines({ ...result, detail: aimed(result.detail, machines[index]) }),
      ),
    )
    return results
  }

  async function awaitMerges(ids: string[]): Promise<void> {
    const results = await reportMerges(ids)
    const agents = await Promise.all(ids.map((id) => supervisor.call('agents.get', { id })))
    for (const { id, sessionId, parentId, merge } of agents) {
      // A lead goes by its session's id, as in the results.
      const name = shortId(parentId ? id : sessionId)
      if (merge?.canFix) warn(`To have its agent fix it and try again: treeline fix ${name}`)
      if (merge?.why?.code === 'worktree.commandRuns')
        warn(`To stop it and merge: treeline merge --stop ${name}`)
    }
    if (results.some(({ outcome }) => outcome !== 'merged')) process.exitCode = EXIT.needsUser
  }

  addMergeFlags(program.command('merge'))
    .description("land sessions' worktrees in order, passing over any that cannot land")
    .argument('<session...>')
    .option('--cancel', 'take these sessions out of the queue')
    .option('--reorder', 'move these waiting sessions to the end of the queue, in this order')
    .examples('merge 3f2a --squash -m "Add a rate limit"', 'merge 3f2a 9c41 77be --check "npm test"')
    .action(async (ids: string[], flags: MergeFlags & { cancel?: true; reorder?: true }) => {
      if (flags.cancel) {
        await Promise.all(ids.toReversed().map((id) => supervisor.call('merges.cancel', { id })))
        await reportMerges(ids)
        return
      }
      if (flags.reorder) {
        await supervisor.call('merges.reorder', { ids })
        await awaitMerges(ids)
        return
      }
      const choices = mergeChoicesOf(flags)
      await awaitMerges(await supervisor.call('merges.start', { ids, ...choices, env: clientEnvironment() }))
    })

  program
    .command('fix <session>')
    .description('hand its agent the conflict or the output that stopped a merge, and merge again')
    .action(async (id: string) => {
      await supervisor.call('merges.fix', { id })
      warn(`The agent is at work on it. To follow it: treeline logs --follow ${id}`)
      await awaitMerges([id])
    })

  program
    .command('keep <session>')
    .description("commit a worktree's work on its branch, and remove the folder")
    .action(async (id: string) =>
      report(await supervisor.call('worktrees.finish', { id, action: 'keep' }), outcomeLines),
    )

  program
    .command('discard <session>')
    .description('remove a worktree and its branch, after saving the work as a git ref')
    .option('--yes', 'do not ask first')
    .action(async (id: string, { yes }: { yes?: true }) => {
      const { description } = await supervisor.call('agents.get', { id })
      if (!yes) await confirm(`Discard the work of ${id} (${description})?`, 'discard')
      report(await supervisor.call('worktrees.finish', { id, action: 'discard' }), outcomeLines)
    })
}

function resultLines({ sessionId, outcome, detail }: MergeResult): string[] {
  const [first, ...rest] = detail.split(/\r?\n/)
  return [
    `${shortId(sessionId)}  ${outcome.padEnd(12)}  ${first ?? ''}`,
    ...rest.map((line) => `    ${line}`),
  ]
}

function outcomeLines(outcome: WorktreeOutcome): string[] {
  return [word(describeOutcome(outcome)), ...(outcome.saved ?? []).map((ref) => `Also saved: ${ref}`)]
}
