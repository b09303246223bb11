import { plainLine } from '#shared/commands'
import { oneLine } from '#shared/text'
import type { Command } from '../command'
import { commandTable, outputLines } from '../format/commands'
import { report } from '../output'
import type { Supervisor } from '../supervisor'

export function addBackgroundCommand(program: Command, supervisor: Supervisor): void {
  program
    .command('commands <session> [command]')
    .description("list a session's background commands, or print one's output")
    .option('--stop', 'stop that command, or all of them')
    .examples('commands 3f2a', 'commands 3f2a bash-9c41', 'commands 3f2a bash-9c41 --stop')
    .action(async (id: string, commandId: string | undefined, { stop }: { stop?: true }) => {
      if (stop) {
        report(await supervisor.call('commands.stop', { id, commandId }), (stopped) =>
          stopped.length > 0
            ? stopped.map((each) => `Stopped ${each.id}: ${oneLine(each.command, 80)}`)
            : ['Nothing to stop.'],
        )
      } else if (commandId === undefined) {
        const commands = await supervisor.call('commands.list', { id })
        report(commands, commands.length > 0 ? commandTable : () => ['No background commands.'])
      } else {
        const output = await supervisor.call('commands.output', { id, commandId })
        report({ ...output, text: output.lines.map(plainLine).join('\n') }, outputLines)
      }
    })
}
