import type { Command } from 'commander'
import type { Client } from '#shared/client'
import type { Overview } from '#shared/protocol'
import { hasEnded } from '#shared/sessions'
import type { Entry } from '#shared/transcript'
import { entryInFull } from '../format/entries'
import { examples } from '../arguments'
import { print, printJson, refusal, wantsJson } from '../output'
import type { Supervisor } from '../supervisor'
import { TranscriptReader } from '../transcript-reader'

export function addLogsCommand(program: Command, supervisor: Supervisor): void {
  program
    .command('logs')
    .description("print a session's or an agent's transcript")
    .argument('<id>')
    .option('-f, --follow', 'keep printing until the agent ends')
    .addHelpText('after', examples('logs 3f2a | less', 'logs --follow 3f2a'))
    .action(async (id: string, { follow }: { follow?: true }) => {
      const entries: Entry[] = []
      const reader = new TranscriptReader(id, (entry) => {
        if (wantsJson(program)) entries.push(entry)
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
      if (wantsJson(program)) printJson(entries)
    })
}

async function untilEnded(client: Client, id: string): Promise<void> {
  const agentId = (await client.call('agents.get', { id })).id
  await new Promise<void>((resolve, reject) => {
    const check = ({ agents }: Pick<Overview, 'agents'>): void => {
      if (agents.some((agent) => agent.id === agentId && hasEnded(agent.state))) resolve()
    }
    client.on('change', check)
    client.call('overview.subscribe', {}).then(check, reject)
    void client.closed.then(() =>
      reject(refusal('disconnected', 'The connection to the supervisor was lost.')),
    )
  })
}
