import { DEFAULT_COMMAND, needsInstall, type Machine } from '#shared/machines'
import { formatCost } from '#shared/usage'
import { describeActivity } from '#shared/activity'
import { word } from '#shared/language/coded'
import { countUpTo } from '../arguments'
import type { Command } from '../command'
import { EXIT } from '../outcome'
import { report, styled, table, wantsJson, warn, type Line } from '../output'
import { relay } from '../stdio'
import { clientEnvironment, type Supervisor } from '../supervisor'
import { typesYes } from '../terminal/ask'

export function addMachineCommands(program: Command, supervisor: Supervisor): void {
  const env = clientEnvironment()
  const install = (name: string): Promise<Machine> => {
    if (process.stderr.isTTY && !wantsJson()) warn('Installing…')
    return supervisor.call('machines.install', { name, env })
  }

  const machines = program
    .command('machines')
    .description('list the other machines whose sessions are shown here')
    .action(async () => report(await supervisor.call('machines.list', {}), machineTable))

  machines
    .command('add')
    .description('add a machine, which your own ssh connects to')
    .argument('<name>', 'what to call it')
    .argument('<destination>', 'a host from your SSH config, or user@host')
    .option('--command <command>', 'what starts Treeline there', DEFAULT_COMMAND)
    .option('--install', 'install this build there if Treeline is missing or too old')
    .examples('machines add build me@build.example.com', 'run --on build --cwd "~/api" "Run the migrations"')
    .action(async (name: string, destination: string, flags: { command: string; install?: true }) => {
      const added = await supervisor.call('machines.add', { name, destination, command: flags.command, env })
      const installs = needsInstall(added) && (flags.install ?? (await wantsInstall(added)))
      reportOne(installs ? await install(added.name) : added)
    })

  machines
    .command('install <name>')
    .description('install this build there, over the connection')
    .action(async (name: string) => reportOne(await install(name)))

  machines
    .command('connect <name>')
    .description('try to connect now, and start Treeline there')
    .action(async (name: string) => reportOne(await supervisor.call('machines.connect', { name, env })))

  machines
    .command('remove <name>')
    .description('forget a machine, and leave its sessions running')
    .action(async (name: string) => {
      report(await supervisor.call('machines.remove', { name }), () => [
        `Removed ${name}. Its sessions go on there.`,
      ])
    })

  program
    .command('stdio')
    .description("carry the protocol over standard input and output, for another machine's ssh")
    .option('--timeout <seconds>', 'end after this long without a line', countUpTo(3600), 20)
    .option('--no-start', 'do not start a supervisor')
    .action(relay)
}

async function wantsInstall({ detail }: Machine): Promise<boolean> {
  if (!process.stdin.isTTY || wantsJson()) return false
  warn(detail ?? '')
  return typesYes('Type yes to install it now: ')
}

function reportOne(machine: Machine): void {
  report(machine, () => machineTable([machine]))
  if (machine.state !== 'connected') process.exitCode = EXIT.failed
}

function machineTable(machines: Machine[]): Line[] {
  if (machines.length === 0)
    return ['No other machines. Add one with: treeline machines add NAME DESTINATION']
  const rows = machines.map(({ name, state, build, spending, destination }) => [
    name,
    styled(state === 'connected' ? 'green' : 'yellow', spending?.paused ? `${state}, paused` : state),
    build?.version ?? '-',
    spending ? `${formatCost(spending.todayUsd)} of ${formatCost(spending.dailyBudgetUsd)}` : '-',
    destination,
  ])
  return [
    ...table(['NAME', 'STATE', 'VERSION', 'ITS OWN BUDGET TODAY', 'DESTINATION'], rows),
    ...machines.flatMap(faultLines),
  ]
}

function faultLines(machine: Machine): Line[] {
  const { name, detail, lastSeenAt } = machine
  if (detail === null) return []
  const seen =
    lastSeenAt === null ? '' : ` (${word(describeActivity({ kind: 'last-seen', at: lastSeenAt }))})`
  return [
    `${name}${seen}: ${detail}`,
    `  treeline machines ${needsInstall(machine) ? 'install' : 'connect'} ${name}`,
  ]
}
