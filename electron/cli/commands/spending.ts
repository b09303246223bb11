import type { Command } from 'commander'
import { formatSpending } from '#shared/usage'
import { report } from '../output'
import type { Supervisor } from '../supervisor'

export function addSpendingCommands(program: Command, supervisor: Supervisor): void {
  const setPaused = (paused: boolean, outcome: string) => async (): Promise<void> => {
    report(program, await supervisor.call('spending.pause', { paused }), (spending) => [
      `${outcome} ${formatSpending(spending)}.`,
    ])
  }
  program
    .command('pause')
    .description('hold every model request of every session')
    .action(setPaused(true, 'All sessions are paused.'))
  program
    .command('resume')
    .description('let paused sessions go on')
    .action(setPaused(false, 'Sessions go on.'))
}
