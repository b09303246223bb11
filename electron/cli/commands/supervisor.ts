import { setTimeout as delay } from 'node:timers/promises'
import type { Command } from 'commander'
import { Client } from '#shared/client'
import { TreelineError } from '#shared/errors'
import { urlOf } from '../../local/address'
import { dataFolderOf } from '../../local/data-folder'
import { hungError, probe } from '../../local/probe'
import { isAlive } from '../../processes/is-alive'
import { isAgentShell, refuseInAgentShell } from '../environment'
import { statusLines } from '../format/status'
import { report } from '../output'
import type { Supervisor } from '../supervisor'

const SHUTDOWN_TIMEOUT_MS = 30_000

export function addSupervisorCommands(program: Command, supervisor: Supervisor): void {
  program
    .command('status')
    .description('show the supervisor, its build, its address and its workers')
    .action(async () => {
      const status = await supervisor.call('status', {})
      const url = isAgentShell() ? new URL('/', status.url).href : status.url
      report(program, { ...status, url }, statusLines)
    })

  program
    .command('shutdown')
    .description('end the supervisor; unfinished sessions resume at its next start')
    .action(async () => {
      refuseInAgentShell()
      const found = await probe(dataFolderOf(process.env))
      if (found?.answers === false) throw hungError(found.address)
      if (found) await shutDown(urlOf(found.address))
      report(program, { wasRunning: found !== undefined }, ({ wasRunning }) => [
        wasRunning ? 'The supervisor has ended.' : 'No supervisor runs.',
      ])
    })
}

/** On a connection of its own, since the shared one would start another supervisor to repeat the request. */
async function shutDown(url: string): Promise<void> {
  const client = await Client.connect(url)
  const { pid } = await client.call('status', {})
  // Its going away is as good as an answer, and is checked below.
  await client.call('shutdown', {}).catch(() => null)
  client.close()
  const deadline = Date.now() + SHUTDOWN_TIMEOUT_MS
  while (isAlive(pid)) {
    if (Date.now() > deadline)
      throw new TreelineError('internal', `The supervisor (process ${pid}) has not ended.`)
    await delay(20)
  }
}
