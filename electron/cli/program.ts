import type { CommanderError } from 'commander'
import { version } from '../../package.json'
import { Command } from './command'
import { addAgentCommands } from './commands/agent-control'
import { addArchiveCommands } from './commands/archive'
import { addBackgroundCommand } from './commands/background'
import { addConfigCommands } from './commands/config'
import { addDiffCommand } from './commands/diff'
import { addDoctorCommand } from './commands/doctor'
import { addInboxCommands } from './commands/inbox'
import { addLandingCommands } from './commands/landing'
import { addMachineCommands } from './commands/machines'
import { addOpenCommand } from './commands/open'
import { addRewindCommands } from './commands/rewind'
import { addPullRequestCommand } from './commands/pull-request'
import { addRunCommand } from './commands/run'
import { addRuntimesCommand } from './commands/runtimes'
import { addLogsCommand, addSessionCommands } from './commands/sessions'
import { addSpendingCommands, addUsageCommand } from './commands/usage'
import { addSupervisorCommands } from './commands/supervisor'
import { addTaskCommands, addTeamCommand } from './commands/team'
import { addTransferCommands } from './commands/transfer'
import { addTryCommands } from './commands/tries'
import { addConnectCommands } from './commands/terminals'
import { switchToJson } from './output'
import type { Supervisor } from './supervisor'
import { refuseHereOnly, switchToMachine } from './machine'

const GROUPS = {
  'Start:': [addOpenCommand, addRunCommand],
  'Watch:': [addSessionCommands, addTeamCommand, addLogsCommand, addBackgroundCommand, addUsageCommand],
  'Steer:': [addAgentCommands, addRewindCommands, addTaskCommands],
  'Decide:': [addInboxCommands],
  'Land:': [addDiffCommand, addLandingCommands, addTryCommands, addPullRequestCommand],
  'Keep:': [addArchiveCommands, addTransferCommands],
  'Set up:': [
    addRuntimesCommand,
    addMachineCommands,
    addConnectCommands,
    addConfigCommands,
    addDoctorCommand,
  ],
  'Supervisor:': [addSpendingCommands, addSupervisorCommands],
}

const NOTES = `
An id may be shortened to any unique prefix.

Exit status:
  0 done    1 failed or stopped    2 wrong usage    3 a session needs you
  124 the time of --timeout was up`

export function createProgram(supervisor: Supervisor): Command {
  const program = new Command('treeline')
    .description('Supervise many AI agent sessions at once. With no command, open the window.')
    .version(version)
    .option('--json', 'print one JSON value and nothing else, for errors too')
    .on('option:json', switchToJson)
    .option('--on <machine>', 'do it on another machine; an id finds its machine without this')
    .on('option:on', switchToMachine)
    .hook('preSubcommand', (_, command) => refuseHereOnly(command.name()))
    .configureHelp({ showGlobalOptions: true, minWidthToWrap: 30 })
    .configureOutput({ outputError: () => undefined })
    .exitOverride()
    .helpCommand(false)
    .examples('--demo', 'run "Find out why the login test is flaky"', 'run --help')
    .addHelpText('after', NOTES)
  for (const [heading, adders] of Object.entries(GROUPS)) {
    program.commandsGroup(heading)
    for (const add of adders) add(program, supervisor)
  }
  return program.commandsGroup('Help:').helpCommand(true)
}

/** Commander's own default command would also take a mistyped one, and so not suggest the right one. */
export function withDefaultCommand(args: string[]): string[] {
  return args.every((arg) => ['--browser', '--demo', '--json'].includes(arg)) ? ['open', ...args] : args
}

export function usageMessage({ code, message }: CommanderError): string {
  if (code === 'commander.help') return 'Name one of the commands that --help lists.'
  const hints: Record<string, string> = {
    'commander.excessArguments':
      'Put quotes around a text that has spaces, and repeat an option to give it another value.',
    'commander.unknownOption': 'Put -- before a text that starts with a dash.',
  }
  const sentence = message.replace(/^error: (.)/, (_, first: string) => first.toUpperCase())
  return `${sentence}\n${hints[code] ?? 'Add --help to see the usage.'}`
}
