import type { Client } from '#shared/client'
import { shortId } from '#shared/ids'
import type { Overview } from '#shared/protocol'
import { hasEnded } from '#shared/sessions'
import type { Entry } from '#shared/transcript'
import type { Command } from '../command'
import { entryInFull } from '../format/entries'
import { exitStatusOf, warnOfOpenItems } from '../outcome'
import { agentTree, sessionTable } from '../format/sessions'
import { print, printJson, refusal, report, wantsJson, warn } from '../output'
import type { Supervisor } from '../supervisor'
import { TranscriptReader } from '../transcript-reader'

export function addSessionCommands(program: Command, supervisor: Supervisor): void {
  program
    .command('ls')
    .description('list the sessions, newest first')
    .option('--all', 'include archived and imported ones')
    .action(async ({ all }: { all?: true }) => {
      const none = `No sessions ${all ? 'yet' : 'in the live view (--all adds the archive)'}. Start one with: treeline run PROMPT`
      const sessions = await supervisor.call('sessions.list', { all })
      report(sessions, sessions.length > 0 ? sessionTable : () => [none])
    })

  program
    .command('tree <session>')
    .description("show a session's agents, parents first")
    .action(async (id: string) => {
      report(await supervisor.call('sessions.tree', { id }), agentTree)
    })

  program
    .command('wait <session...>')
    .description('wait until each session needs you or has nothing left running')
    .examples('wait 3f2a 9c41', "wait --json 3f2a | jq -r '.[0].result'")
    .action((ids: string[]) => waitForSessions(supervisor, ids))
}

export async function waitForSessions(supervisor: Supervisor, ids: string[]): Promise<void> {
  const sessions = await supervisor.wait(ids)
  process.exitCode = exitStatusOf(sessions)
  report(sessions, sessionTable)
  for (const { id, state, result } of sessions) {
    if (state === 'failed' && result) warn(`Session ${shortId(id)} failed: ${result}`)
  }
  await warnOfOpenItems(supervisor, sessions)
}

export function addLogsCommand(program: Command, supervisor: Supervisor): void {
  program
    .command('logs <id>')
    .description("print a session's or an agent's transcript")
    .option('-f, --follow', 'keep printing until the agent ends')
    .examples('logs 3f2a | less', 'logs --follow 3f2a')
    .action(async (id: string, { follow }: { follow?: true }) => {
      const entries: Entry[] = []
      const reader = new TranscriptReader(id, (entry) => {
        if (wantsJson()) entries.push(entry)
        else print(entryInFull(entry))
      })
      const read = async (client: Client): Promise<void> => {
        if (follow) {
          await reader.follow(client)
          await untilEnded(client, id)
        }
        await reader.read(client)
      }
      await supervisor.persist(read, [id])
      if (wantsJson()) printJson(entries)
    })
}

async function untilEnded(client: Client, id: string): Promise<void> {
  const agentId = (await client.call('agents.get', { id })).id
  await new Promise<void>((resolve, reject) => {
    const check = ({ agents }: Pick<Overview, 'agents'>): void => {
      if (agents.some((agent) => agent.id === agentId && hasEnded(agent.state))) resolve()
    }
    client.on('change', check)
    client.call('overview.subscribe', { followsInbox: false }).then(check, reject)
    void client.closed.then(() =>
      reject(refusal('disconnected', 'The connection to the supervisor was lost.')),
    )
  })
}
