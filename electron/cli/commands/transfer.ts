import { resolve } from 'node:path'
import { Argument } from 'commander'
import { EXPORT_FORMATS, type ExportFormat, type ImportReport } from '#shared/archive'
import { conflict } from '#shared/errors'
import { shortId } from '#shared/ids'
import type { Command } from '../command'
import { EXIT } from '../outcome'
import { importProblems, importProgress, importSummary } from '../format/archive'
import { absolute, parsePath } from '../arguments'
import { report, wantsJson, warn } from '../output'
import { withPipedInput } from '../piped-input'
import { runtimeOption } from '../session-flags'
import { clientEnvironment, refuseInAgentShell, type Supervisor } from '../supervisor'
import { chosenMachine, pathThere } from '../machine'

/** Off a terminal, each word of progress is a line of its own. */
const LOGGED_PROGRESS_MS = 2000

interface ContinueOptions {
  cwd?: string
  runtime?: string
  stdin?: boolean
}

export function addTransferCommands(program: Command, supervisor: Supervisor): void {
  program
    .command('import')
    .description("copy Claude Code's transcripts into the archive")
    .argument('[path]', 'a transcript, or any folder above some (default: all of Claude Code’s)', absolute)
    .examples('import', 'import ~/backup/projects')
    .action(async (path: string | undefined) => {
      const outcome = await importWithProgress(supervisor, path)
      if (!wantsJson()) warn(importProblems(outcome))
      report(outcome, importSummary)
      const foundNothing = outcome.sessions + outcome.updated + outcome.unchanged === 0
      if (outcome.cancelled) process.exitCode = EXIT.interrupted
      else if (foundNothing && outcome.problemCount > 0) process.exitCode = EXIT.failed
    })

  program
    .command('watch')
    .description('show the sessions that run in Claude Code in the live view, read-only')
    .addArgument(new Argument('[state]', 'without one, say whether it is on').choices(['on', 'off']))
    .action(async (state: string | undefined) => {
      const status = await (state
        ? supervisor.call('watch.set', { on: state === 'on', env: clientEnvironment() })
        : supervisor.call('archive.status', {}))
      report(status, ({ watching, claudeFolder }) => [
        watching ? `Watching ${claudeFolder}.` : 'Watching is off.',
      ])
    })

  program
    .command('resume-command <session>')
    .description('print the command that resumes a watched session in Claude Code')
    .action(async (id: string) => {
      const { resumeCommand: command } = await supervisor.call('sessions.get', { id })
      if (!command) throw conflict('watch.noResumeCommand')
      report({ command }, () => [command])
    })

  program
    .command('continue <id>')
    .description('start a session from an imported conversation')
    .argument('<text>', 'your next message')
    .option('--cwd <dir>', 'work here, in place of the original folder', parsePath)
    .addOption(runtimeOption())
    .readsStdin()
    .action(async (id: string, text: string, { cwd: typed, runtime, stdin }: ContinueOptions) => {
      const cwd = typed && pathThere(typed, await supervisor.machineOf(id))
      const request = { id, ...(await withPipedInput(text, stdin)), cwd, runtime, env: clientEnvironment() }
      report(await supervisor.call('sessions.continue', request), (session) => [
        `Continuing as ${shortId(session.id)} (${session.title}).`,
      ])
    })

  program
    .command('export <session>')
    .description("write a session as JSONL in Claude Code's layout, or as Markdown")
    .argument('<dir>', 'the folder to write into, on this machine', (dir) => resolve(parsePath(dir)))
    .choice('--format <format>', 'what to write', EXPORT_FORMATS, 'jsonl')
    .examples('export 3f2a backup/projects', 'export 3f2a . --format md')
    .action(async (id: string, folder: string, { format }: { format: ExportFormat }) => {
      const request = { id, folder, format }
      report(await supervisor.call('sessions.export', request), ({ files }) => files)
    })
}

function importWithProgress(supervisor: Supervisor, path: string | undefined): Promise<ImportReport> {
  refuseInAgentShell()
  const { stderr } = process
  let loggedAt = Date.now()
  const show = (progress: ImportReport | null): void => {
    if (stderr.isTTY) {
      stderr.cursorTo(0)
      stderr.clearLine(0)
      if (progress) stderr.write(importProgress(progress))
    } else if (progress && Date.now() - loggedAt >= LOGGED_PROGRESS_MS) {
      loggedAt = Date.now()
      warn(importProgress(progress))
    }
  }
  return supervisor.persist(async (client) => {
    const machine = chosenMachine()
    const cancel = (): void => void client.call('import.cancel', { machine }).catch(() => undefined)
    process.once('SIGINT', cancel)
    client.on('archive', ({ importing }) => show(importing))
    try {
      return await client.call('import.run', { path, env: clientEnvironment(), machine })
    } finally {
      process.off('SIGINT', cancel)
    }
  })
}
