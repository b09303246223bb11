import type { RuntimeInfo } from '#shared/runtimes'
import type { Command } from '../command'
import { aimed, shellOn } from '../machine'
import { report, styled, table, wantsJson, warn, type Line } from '../output'
import { clientEnvironment, type Supervisor } from '../supervisor'

export function addRuntimesCommand(program: Command, supervisor: Supervisor): void {
  const env = clientEnvironment()
  const runtimes = program
    .command('runtimes')
    .description('list the agents that can run a session, and what each lacks')
    .action(async () => report(await supervisor.call('runtimes.list', { env }), runtimeTable))

  runtimes
    .command('install')
    .description("install an agent's adapter into the data folder, with npm")
    .argument('<name>', 'claude-code or codex')
    .action(async (name: string) => {
      if (process.stderr.isTTY && !wantsJson()) warn('Installing…')
      report(await supervisor.call('runtimes.install', { name, env }), (one) => runtimeTable([one]))
    })
}

function runtimeTable(runtimes: RuntimeInfo[]): Line[] {
  const rows = runtimes.map(({ name, available, version, detail }) => [
    name,
    available ? styled('green', 'yes') : styled('dim', 'no'),
    version ?? '-',
    aimed(detail),
  ])
  return [...table(['NAME', 'AVAILABLE', 'VERSION', 'DETAIL'], rows), ...runtimes.flatMap(shellKeyWarning)]
}

/** A key in the shell takes the place of a subscription, which is easy to miss. */
export function shellKeyWarning({ name, title, available, shellKey }: RuntimeInfo): Line[] {
  if (!available || !shellKey?.isPassed) return []
  const [variable = ''] = shellKey.variables
  return [
    styled(
      'yellow',
      `${title} gets ${shellOn()}'s ${variable}, so it bills that key and not a subscription.`,
    ),
    `To keep it back, unset it, or set runtimes.${name}.env.${variable} to "" in Treeline's settings.`,
  ]
}
