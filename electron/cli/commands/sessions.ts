import type { Command } from 'commander'
import { shortId } from '#shared/ids'
import { exitStatusOf, warnOfOpenItems } from '../outcome'
import { agentTree, sessionTable } from '../format/sessions'
import { examples } from '../arguments'
import { report, warn } from '../output'
import type { Supervisor } from '../supervisor'

export function addSessionCommands(program: Command, supervisor: Supervisor): void {
  program
    .command('ls')
    .description('list the sessions, newest first')
    .option('--all', 'include archived and imported ones')
    .action(async ({ all }: { all?: true }) => {
      report(program, await supervisor.call('sessions.list', { all }), (sessions) =>
        sessions.length > 0
          ? sessionTable(sessions)
          : [
              `No sessions ${all ? 'yet' : 'in the live view (--all adds the archive)'}. Start one with: treeline run PROMPT`,
            ],
      )
    })

  program
    .command('tree')
    .description("show a session's agents, parents first")
    .argument('<session>')
    .action(async (id: string) => {
      report(program, await supervisor.call('sessions.tree', { id }), agentTree)
    })

  program
    .command('wait')
    .description('wait until each session needs you or has nothing left running')
    .argument('<session...>')
    .addHelpText('after', examples('wait 3f2a 9c41', "wait --json 3f2a | jq -r '.[0].result'"))
    .action(async (ids: string[]) => {
      await waitForSessions(program, supervisor, ids)
    })
}

export async function waitForSessions(
  program: Command,
  supervisor: Supervisor,
  ids: string[],
): Promise<void> {
  const sessions = await supervisor.wait(ids)
  process.exitCode = exitStatusOf(sessions)
  report(program, sessions, sessionTable)
  for (const { id, state, result } of sessions) {
    if (state === 'failed' && result) warn(`Session ${shortId(id)} failed: ${result}`)
  }
  await warnOfOpenItems(supervisor, sessions)
}
