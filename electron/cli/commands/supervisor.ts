import type { Build, PendingUpgrade } from '#shared/builds'
import { unlessThrown } from '#shared/errors'
import { shortId } from '#shared/ids'
import { firstFew, word } from '#shared/language/coded'
import type { Status } from '#shared/protocol'
import { plural } from '#shared/text'
import { probe, readAddress, stillRuns, type Address } from '../../client/address'
import { dataFolderOf, type DataFolder } from '../../client/data-folder'
import { askToShutDown } from '../../client/supervisor-process'
import { ProcessRecords } from '../../platform/processes/process-records'
import { isAlive } from '../../platform/processes/process-table'
import { waitUntil } from '../../platform/waiting'
import type { Command } from '../command'
import { refusal, report, type Line } from '../output'
import { isAgentShell, refuseInAgentShell, type Supervisor } from '../supervisor'

const SHUTDOWN_TIMEOUT_MS = 25_000
const HUNG_TIMEOUT_MS = 3000

export function addSupervisorCommands(program: Command, supervisor: Supervisor): void {
  program
    .command('status')
    .description('show the supervisor, its build, its address and its workers')
    .action(async () => {
      const status = await supervisor.call('status', {})
      const hidesToken = isAgentShell() || (await supervisor.watchesThisShell())
      const url = hidesToken ? new URL('/', status.url).href : status.url
      report({ ...status, url }, statusLines)
    })

  program
    .command('shutdown')
    .description('end the supervisor; unfinished sessions resume at its next start')
    .action(async () => {
      refuseInAgentShell()
      const folder = dataFolderOf(process.env)
      const found = await probe(folder)
      if (found) await shutDown(folder, found.address, found.answers)
      // Right after a crash it is about to start the next one.
      else await dismissKeeper(folder)
      report({ wasRunning: found !== undefined }, ({ wasRunning }) => [
        wasRunning ? 'The supervisor has ended.' : 'No supervisor runs.',
      ])
    })
}

async function shutDown(folder: DataFolder, address: Address, answers: boolean): Promise<void> {
  const { pid } = address
  const hasEnded = (): boolean => !isAlive(pid)
  const asking = answers ? askToShutDown(address) : undefined
  if (!answers) for (const signal of ['SIGTERM', 'SIGCONT'] as const) send(pid, signal)
  if (await waitUntil(hasEnded, answers ? SHUTDOWN_TIMEOUT_MS : HUNG_TIMEOUT_MS)) return asking
  await dismissKeeper(folder)
  // While it still holds the data folder, so that no record can be a later supervisor's.
  await new ProcessRecords(folder.processes).endAll()
  send(pid, 'SIGKILL')
  if (!(await waitUntil(hasEnded, HUNG_TIMEOUT_MS)))
    throw refusal('internal', `The supervisor (process ${pid}) has not ended.`)
}

async function dismissKeeper(folder: DataFolder): Promise<void> {
  const keeper = readAddress(folder)?.keeper
  if (keeper && (await stillRuns(keeper, folder))) send(keeper, 'SIGKILL')
}

/** The process may have just ended. */
function send(pid: number, signal: NodeJS.Signals): void {
  unlessThrown(() => process.kill(pid, signal))
}

const WAITS_FOR: Record<PendingUpgrade['waitsFor'], string> = {
  agents: 'once running replies and calls have finished',
  'background-commands': 'once no background command runs',
}

function statusLines(status: Status): Line[] {
  const { pid, build, upgrade, failedUpgrade, paused, url, dataFolder, workers } = status
  return [
    `Supervisor  ${pid}`,
    `Build       ${nameOf(build)}`,
    ...(upgrade ? [`Upgrade     ${describeUpgrade(upgrade)}`] : []),
    ...(failedUpgrade
      ? [`Upgrade     to ${nameOf(failedUpgrade)} failed. supervisor.log in the data folder says why`]
      : []),
    ...(paused ? ['Paused      all sessions, until: treeline resume'] : []),
    `Address     ${url}`,
    `Data        ${dataFolder}`,
    ...workers.map(
      (worker) =>
        `Worker      ${worker.pid}, ${plural(worker.sessions.length, 'session')}${worker.isolated ? ', isolated' : ''}`,
    ),
  ]
}

function describeUpgrade({ build, waitsFor, sessions }: PendingUpgrade): string {
  const place = sessions.length > 0 ? ` in ${word(firstFew(sessions.map(shortId)))}` : ''
  return `to ${nameOf(build)}, ${WAITS_FOR[waitsFor]}${place}`
}

function nameOf({ version, stamp }: Build): string {
  return `${version} (built ${new Date(stamp).toISOString().replace(/\.\d+/, '')})`
}
