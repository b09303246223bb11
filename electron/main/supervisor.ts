import { join } from 'node:path'
import { utilityProcess } from 'electron'
import { TreelineError } from '#shared/errors'
import { coded } from '#shared/language/coded'
import type { Launch } from '../client/launch'
import { findUpToDate } from '../client/supervisor-process'
import type { StarterReport } from './starter'

/** The URL of the user's own supervisor, which is started if none runs, and asked to make way if it is older. */
export async function reachSupervisor(): Promise<string> {
  const { env } = process
  const launch = {
    node: env.TREELINE_NODE ?? process.execPath,
    // An installer puts these programs beside its archive, for plain Node to read.
    script: join(__dirname, '../node/supervisor.js').replace(/app\.asar(?=[\\/])/, 'app.asar.unpacked'),
    env: { ...env, ...(!env.TREELINE_NODE && { ELECTRON_RUN_AS_NODE: '1' }) },
  }
  return (await findUpToDate(launch)) ?? start(launch)
}

/**
 * On Linux a child of this process inherits the window's open files and sockets. The supervisor would
 * hold them long after the window is gone, and pass them on to agents. A utility process has none of them.
 */
function start(launch: Launch): Promise<string> {
  const starter = utilityProcess.fork(join(__dirname, 'starter.cjs'))
  starter.postMessage(launch)
  return new Promise<string>((resolve, reject) => {
    starter.once('message', (report: StarterReport) => {
      if ('url' in report) resolve(report.url)
      else reject(new TreelineError('internal', report.failure))
    })
    starter.once('exit', () => reject(new TreelineError('internal', coded('start.starterEnded'))))
  }).finally(() => starter.kill())
}
