import { Option } from 'commander'
import { DEFAULT_RUNTIME } from '#shared/capabilities'
import { shortId } from '#shared/ids'
import type { NewSession } from '#shared/session-options'
import { MAX_TRIES, type Session } from '#shared/sessions'
import type { Roster } from '#shared/teams'
import { countUpTo, parseSeconds, parseTeammate } from '../arguments'
import type { Command } from '../command'
import { EXIT, exitStatusOf, warnOfOpenItems, warnOfTimeout } from '../outcome'
import { configWarnings } from '../format/config'
import { sessionSummary, sessionTable } from '../format/sessions'
import { refusal, report, wantsJson, warn } from '../output'
import { attachmentsOf, readPipedText, withPipedInput } from '../piped-input'
import { addSessionFlags, runtimeOption, sessionOptionsOf, type SessionFlags } from '../session-flags'
import { clientEnvironment, deadlineIn, refuseInAgentShell, type Supervisor } from '../supervisor'
import { attend } from '../terminal/foreground'
import { collectVariations, triesOf, warnOfUnusedVariations } from '../try-flags'
import { shellKeyWarning } from './runtimes'
import { waitForSessions } from './sessions'

interface RunFlags extends SessionFlags {
  bg?: true
  batch?: string
  name?: string
  runtime?: string
  stdin?: boolean
  teammate?: Roster
  timeout?: number
  tries?: number
}

export function addRunCommand(program: Command, supervisor: Supervisor): void {
  const command = program
    .command('run')
    .summary('start a session')
    .description('Start a session and wait for it. On a terminal it streams, and asks its prompts there.')
    .argument('[prompt]', 'what the agent should do; piped text is attached to it, or stands in for it')
    .addOption(runtimeOption())
    .option('--bg', 'return as soon as it has started')
    .addOption(
      new Option('--timeout <seconds>', 'stop waiting after this long, with status 124')
        .argParser(parseSeconds)
        .conflicts('bg'),
    )
    .option(
      '--batch <file>',
      'a session for each JSON line: {"prompt", "cwd"?, "name"?, "model"?, "runtime"?}',
    )
    .addOption(
      new Option('--tries <count>', 'run it in this many worktrees; repeat --model or --runtime for each')
        .argParser(countUpTo(MAX_TRIES, 2))
        .conflicts('batch'),
    )
    .option('--teammate <name[:agent]>', 'start a team with this member (repeatable)', parseTeammate)
    .readsStdin()
    .examples(
      'run "Find out why the login test is flaky"',
      'run --allowedTools "Bash(npm test *)" Edit "Make the tests pass"',
      'run --runtime claude-code "Add a test for the parser"',
      'run --bg --worktree --cwd ~/api "Upgrade the database driver"',
      'run --teammate ada --teammate bob:reviewer "Add rate limits, and review them"',
      'run "Review this change" < change.diff',
      'run --tries 2 --model opus --model sonnet "Speed up the importer"',
      'run --bg --batch jobs.jsonl',
      'run --json "Summarise the last release" | jq -r .result',
    )

  const variations = collectVariations(command)
  addSessionFlags(command).action(async (prompt: string | undefined, flags: RunFlags) => {
    refuseInAgentShell()
    const { tries } = flags
    if (!tries) warnOfUnusedVariations(variations)
    const given = await sessionsToStart(prompt, flags)
    const wanted = tries ? given.flatMap((session) => triesOf(session, tries, variations)) : given
    const sessions = await start(supervisor, wanted, tries !== undefined)
    const deadline = deadlineIn(flags.timeout)
    const [first] = sessions
    if (first && flags.batch === undefined && !tries) {
      if (flags.bg) report(first, ({ id }) => [shortId(id)])
      else await finish(supervisor, first, deadline)
    } else if (flags.bg) {
      report(sessions, sessionTable)
    } else {
      const ids = sessions.map(({ id }) => id)
      await waitForSessions(supervisor, ids, deadline)
    }
  })
}

async function sessionsToStart(prompt: string | undefined, flags: RunFlags): Promise<NewSession[]> {
  const options = {
    ...sessionOptionsOf(flags),
    name: flags.name,
    runtime: flags.runtime,
    team: flags.teammate,
  }
  const single = async (typed: string): Promise<NewSession> => {
    const { text, attachments } = await withPipedInput(typed, flags.stdin)
    return { ...options, prompt: text, attachments }
  }
  if (flags.batch !== undefined) {
    if (prompt !== undefined) throw refusal('invalid', 'Give a prompt or --batch, not both.')
    const isPiped = /^\/dev\/(stdin|fd\/0)$/.test(flags.batch)
    const attachments = attachmentsOf(await readPipedText(isPiped ? false : flags.stdin))
    const { readBatch } = await import('../batch')
    return readBatch(flags.batch, { ...options, attachments })
  }
  if (prompt !== undefined && prompt !== '-') return [await single(prompt)]
  // No branch has a space in its name, so --worktree took the prompt for one.
  if (prompt === undefined && typeof flags.worktree === 'string' && /\s/.test(flags.worktree))
    return [{ ...(await single(flags.worktree)), worktree: true }]
  const text = await readPipedText(prompt === '-' || flags.stdin)
  if (text !== undefined) return [{ ...options, prompt: text }]
  if (typeof flags.worktree !== 'string') {
    throw refusal('invalid', 'Say what the agent should do: treeline run "PROMPT"')
  }
  throw refusal(
    'invalid',
    `There is no prompt: "${flags.worktree}" was read as the worktree's name. Put the prompt first.`,
  )
}

async function start(supervisor: Supervisor, sessions: NewSession[], asTries: boolean): Promise<Session[]> {
  const env = clientEnvironment()
  const own = sessions.filter(({ runtime = DEFAULT_RUNTIME }) => runtime === DEFAULT_RUNTIME)
  for (const options of new Map(own.map((session) => [session.cwd, session])).values()) {
    warn(configWarnings(await supervisor.call('config.inspect', { options, env })))
  }
  const started = await supervisor.call('sessions.create', { sessions, asTries, env })
  if (own.length < sessions.length) {
    const runtimes = await supervisor.call('runtimes.list', { env, versions: false })
    const used = runtimes.filter(({ name }) => sessions.some(({ runtime }) => runtime === name))
    warn(used.flatMap(shellKeyWarning))
  }
  return started
}

async function finish(supervisor: Supervisor, started: Session, deadline: number | undefined): Promise<void> {
  process.on('SIGINT', () => leave(started))
  const isLive = process.stdin.isTTY && process.stdout.isTTY && !wantsJson()
  if (isLive) await attend(supervisor, started, deadline)
  const [session = started] = await supervisor.wait([started.id], deadline)
  process.exitCode = exitStatusOf([session])

  const hasFailed = session.state === 'failed'
  report(session, ({ result }) => (result && !isLive && !hasFailed ? [result] : []))
  if (hasFailed && session.result) warn(session.result)
  if (session.unread) await supervisor.call('sessions.update', { id: session.id, unread: false })
  if (isLive || session.state !== 'completed') warn([sessionSummary(session)])
  await warnOfOpenItems(supervisor, [session])
  warnOfTimeout([session])
}

function leave(session: Session): never {
  const id = shortId(session.id)
  warn(['', 'The session goes on.', `  treeline logs --follow ${id}`, `  treeline stop ${id}`])
  process.exit(EXIT.interrupted)
}
