import { once } from 'node:events'
import { mkdirSync, realpathSync } from 'node:fs'
import { createRequire } from 'node:module'
import { join } from 'node:path'
import { codedOf, conflict } from '#shared/errors'
import { coded, word, type Coded } from '#shared/language/coded'
import { buildIn } from '../client/builds'
import { dataFolderOf } from '../client/data-folder'
import type { StartMessage, StartReport } from '../client/launch'
import { copyBuild } from './daemon/build-copy'
import { acquireLock } from '../platform/lock'
import type * as Serving from './supervisor'

// Windows would otherwise take a git.exe in a project's folder before the one on PATH.
if (process.platform === 'win32') process.env.NoDefaultCurrentDirectoryInExePath = '1'

async function start(): Promise<StartReport> {
  // Any other starter would leave the API key in this process's environment, where `ps` shows it.
  if (!process.argv.includes('--await-start'))
    throw new Error('Run `treeline shutdown`, then start Treeline.')
  const [{ env, inheritance, revivals = 0 }] = (await once(process, 'message')) as [StartMessage]
  const { root } = dataFolderOf(process.env)
  mkdirSync(root, { recursive: true, mode: 0o700 })
  const folder = dataFolderOf({ TREELINE_HOME: realpathSync(root) })
  const unlock = acquireLock(folder.lock)
  if (!unlock) return { outcome: 'taken' }

  const build = buildIn(import.meta.dirname)
  if (!build) throw conflict('start.incompleteBuild', { folder: import.meta.dirname })
  const programs = await copyBuild(import.meta.dirname, build, folder)
  // Loaded only by the winner, so that the losers of a race to start cost little.
  const { startSupervisor } = createRequire(import.meta.url)(join(programs, 'serving.js')) as typeof Serving
  const { stop, stopped } = await startSupervisor({
    folder,
    programs,
    env,
    build,
    revivals,
    inheritance,
    unlock,
  })
  for (const signal of ['SIGINT', 'SIGTERM'] as const) process.on(signal, stop)
  // Node ignores this signal only until a library has listened for it, and a file at its size limit is no reason to die.
  process.on('SIGXFSZ', () => undefined)
  void stopped.finally(() => process.exit())
  return { outcome: 'ready' }
}

async function tellStarter(report: StartReport): Promise<void> {
  if (report.outcome === 'failed') console.error(word(report.why))
  await new Promise((sent) => {
    if (!process.send?.(report, sent)) setImmediate(sent)
  })
  if (report.outcome !== 'ready') process.exit(report.outcome === 'failed' ? 1 : 0)
}

function explain(error: unknown): Coded {
  const isFull = /^E(NOSPC|DQUOT)$/.test((error as NodeJS.ErrnoException).code ?? '')
  return isFull ? coded('start.diskFull', { folder: dataFolderOf(process.env).root }) : codedOf(error)
}

start().then(tellStarter, (error: unknown) => tellStarter({ outcome: 'failed', why: explain(error) }))
