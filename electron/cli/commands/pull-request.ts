import { Option } from 'commander'
import { conflict } from '#shared/errors'
import { word } from '#shared/language/coded'
import { describePull, feedbackMessage, type PullRequest } from '#shared/pulls'
import type { Command } from '../command'
import { EXIT } from '../outcome'
import { report, type Line } from '../output'
import { clientEnvironment, type Supervisor } from '../supervisor'

interface Flags {
  draft?: boolean
  title?: string
  body?: string
  base?: string
  status?: boolean
  feedback?: boolean
}

const CHOICES = ['draft', 'title', 'body', 'base']

export function addPullRequestCommand(program: Command, supervisor: Supervisor): void {
  program
    .command('pr <session>')
    .description("push a session's branch, and open a pull request unless it has one")
    .option('--draft', 'open a new one as a draft')
    .option('--title <text>', 'the title of a new one, and the message for uncommitted work')
    .option('--body <text>', 'its description')
    .option('--base <branch>', "the branch to merge into, in place of the worktree's base or the default one")
    .addOption(
      new Option('--status', 'push nothing, and show its checks and review').conflicts([
        ...CHOICES,
        'feedback',
      ]),
    )
    .addOption(
      new Option('--feedback', 'push nothing, and print its failing checks and comments').conflicts(CHOICES),
    )
    .examples('pr 3f2a --draft', 'pr 3f2a --status')
    .action(async (id: string, { status, feedback, ...choices }: Flags) => {
      const env = clientEnvironment()
      if (!status && !feedback) {
        const result = await supervisor.call('pulls.open', { id, env, ...choices })
        report(result, () => (result.url === null ? [result.message] : pullLines(result)))
        if (result.url === null) process.exitCode = EXIT.needsUser
        return
      }
      const pull = await supervisor.call('pulls.get', { id, env })
      if (!pull) throw conflict('pull.none')
      if (status) {
        report(pull, pullLines)
        return
      }
      const found = await supervisor.call('pulls.feedback', { id, env })
      report(found, () => [
        found.length > 0 ? feedbackMessage(pull.number, found) : 'No check fails, and no comment is open.',
      ])
    })
}

function pullLines(pull: PullRequest): Line[] {
  const states = describePull(pull).map((state) => word(state))
  return [`#${pull.number}, ${pull.branch} into ${pull.base}: ${states.join(', ')}`, pull.url]
}
