import { Argument } from 'commander'
import type { Command } from '../command'
import { aimed } from '../machine'
import { report } from '../output'
import { clientEnvironment, type Supervisor } from '../supervisor'

const agent = (): Argument => new Argument('<agent>').choices(['claude-code'])

export function addConnectCommands(program: Command, supervisor: Supervisor): void {
  program
    .command('connect')
    .description('watch the sessions in your terminals, and bring their prompts to the inbox')
    .addArgument(agent())
    .action(async () => {
      const hook = await supervisor.call('terminals.connect', { env: clientEnvironment() })
      report(hook, ({ file }) => [
        `Connected, by a hook in ${file}.`,
        'While Treeline runs, the prompts of sessions in your terminals are in the inbox too.',
      ])
    })

  program
    .command('disconnect')
    .description('take out the hook that connect added')
    .addArgument(agent())
    .action(async () => {
      const hook = await supervisor.call('terminals.disconnect', { env: clientEnvironment() })
      report(hook, ({ file }) => [
        `Disconnected: ${file} has no hook of Treeline's.`,
        aimed('To stop watching too, run `treeline watch off`.'),
      ])
    })
}
