import type { Client } from '#shared/client'
import { shortId } from '#shared/ids'
import type { RowChange } from '#shared/protocol'
import { hasEnded } from '#shared/sessions'
import type { Entry } from '#shared/transcript'
import { parseSeconds } from '../arguments'
import type { Command } from '../command'
import { entryInFull } from '../format/entries'
import { exitStatusOf, warnOfOpenItems, warnOfTimeout } from '../outcome'
import { agentTree, sessionTable } from '../format/sessions'
import { print, printJson, refusal, report, styled, switchToJson, wantsJson, warn } from '../output'
import { deadlineIn, type Supervisor } from '../supervisor'
import { showRunningOutput } from '../terminal/running-output'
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
      await nameMachine(supervisor, id)
      report(await supervisor.call('sessions.tree', { id }), agentTree)
    })

  program
    .command('wait <session...>')
    .description('wait until each session needs you or has nothing left running')
    .option('--timeout <seconds>', 'stop waiting after this long, with status 124', parseSeconds)
    .examples('wait 3f2a 9c41', "wait --json 3f2a | jq -r '.[0].result'")
    .action((ids: string[], { timeout }: { timeout?: number }) =>
      waitForSessions(supervisor, ids, deadlineIn(timeout)),
    )
}

async function nameMachine(supervisor: Supervisor, id: string): Promise<void> {
  const machine = await supervisor.machineOf(id)
  if (machine) warn([styled('dim', `On ${machine}:`)])
}

export async function waitForSessions(
  supervisor: Supervisor,
  ids: string[],
  deadline?: number,
): Promise<void> {
  const sessions = await supervisor.wait(ids, deadline)
  process.exitCode = exitStatusOf(sessions)
  report(sessions, sessionTable)
  for (const { id, state, result } of sessions) {
    if (state === 'failed' && result) warn(`Session ${shortId(id)} failed: ${result}`)
  }
  await warnOfOpenItems(supervisor, sessions)
  warnOfTimeout(sessions)
}

const OUTPUT_FORMATS = ['text', 'json', 'stream-json'] as const

interface LogsFlags {
  follow?: true
  outputFormat?: (typeof OUTPUT_FORMATS)[number]
}

export function addLogsCommand(program: Command, supervisor: Supervisor): void {
  program
    .command('logs <id>')
    .description("print a session's or an agent's transcript")
    .option('-f, --follow', 'keep printing until the agent ends')
    .choice('--output-format <format>', 'stream-json prints an entry a line', OUTPUT_FORMATS)
    .examples('logs 3f2a | less', 'logs --follow 3f2a', 'logs -f --output-format stream-json 3f2a | jq .kind')
    .action(async (id: string, { follow, outputFormat }: LogsFlags) => {
      if (wantsJson() && outputFormat && outputFormat !== 'json')
        throw refusal('invalid', `Give --json or --output-format ${outputFormat}, not both.`)
      if (outputFormat === 'json') switchToJson()
      await nameMachine(supervisor, id)
      const entries: Entry[] = []
      const reader = new TranscriptReader(id, (entry) => {
        if (wantsJson()) entries.push(entry)
        else if (outputFormat === 'stream-json') print([JSON.stringify(entry)])
        else print(entryInFull(entry))
      })
      const read = async (client: Client): Promise<void> => {
        if (follow) {
          await reader.follow(client)
          if (outputFormat !== 'stream-json') await showRunningOutput(client, id)
          await untilEnded(client, id)
        }
        await reader.read(client)
      }
      await supervisor.persist(read, [id])
      if (wantsJson()) printJson(entries)
    })
}

async function untilEnded(client: Client, id: string): Promise<void> {
  const { id: agentId, sessionId, state } = await client.call('agents.get', { id })
  // An archived session is in no overview.
  if (hasEnded(state)) return
  await new Promise<void>((resolve, reject) => {
    const check = ({ agents, archived, deleted }: RowChange): void => {
      const ended = agents.some((agent) => agent.id === agentId && hasEnded(agent.state))
      if (ended || [archived, deleted].some((ids) => ids?.includes(sessionId))) resolve()
    }
    client.on('change', check)
    client
      .call('overview.subscribe', { followsInbox: false, finished: 0, held: [sessionId] })
      .then(check, reject)
    void client.closed.then(() =>
      reject(refusal('disconnected', 'The connection to the supervisor was lost.')),
    )
  })
}
