import type { Build, PendingUpgrade } from '#shared/builds'
import { shortId } from '#shared/ids'
import type { Status } from '#shared/protocol'
import { listed, plural } from '#shared/text'
import type { Line } from '../output'

const WAITS_FOR: Record<PendingUpgrade['waitsFor'], string> = {
  agents: 'once running replies and calls have finished',
  'background-commands': 'once no background command runs',
}

export function statusLines(status: Status): Line[] {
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
  const place = sessions.length > 0 ? ` in ${listed(sessions.map(shortId))}` : ''
  return `to ${nameOf(build)}, ${WAITS_FOR[waitsFor]}${place}`
}

function nameOf({ version, stamp }: Build): string {
  return `${version} (built ${new Date(stamp).toISOString().replace(/\.\d+/, '')})`
}
