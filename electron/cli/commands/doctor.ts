import { execFile } from 'node:child_process'
import { existsSync } from 'node:fs'
import { mkdir, mkdtemp, rmdir, statfs } from 'node:fs/promises'
import { join } from 'node:path'
import { promisify } from 'node:util'
import { DEFAULT_RUNTIME } from '#shared/capabilities'
import { errorCode, messageOf } from '#shared/errors'
import type { KeyCheck } from '#shared/protocol'
import type { RuntimeInfo } from '#shared/runtimes'
import { oneLine, plural, shellWord } from '#shared/text'
import { dataFolderOf } from '../../client/data-folder'
import { gitBash } from '../../platform/processes/git-bash'
import type { Command } from '../command'
import { placeOf } from '../format/config'
import { EXIT } from '../outcome'
import { report, styled, table, type Span } from '../output'
import { clientEnvironment, isAgentShell, type Supervisor } from '../supervisor'
import { findWindowProgram } from '../ui'
import { absolute } from '../arguments'

const STYLES = { ok: 'green', warning: 'yellow', problem: 'red' } as const

export function addDoctorCommand(program: Command, supervisor: Supervisor): void {
  program
    .command('doctor')
    .summary('check the set-up, and say how to mend it')
    .description('Check the set-up, and say how to mend it. It tries the key, but calls no model.')
    .option('--cwd <dir>', 'the folder whose configuration is checked (default: this one)', absolute)
    .action(async ({ cwd = process.cwd() }: { cwd?: string }) => {
      const checks = [...(await checkMachine()), ...(await checkSetUp(supervisor, cwd))]
      const ok = checks.every(({ status }) => status !== 'problem')
      report({ ok, checks }, () => table(['STATUS', 'CHECK', 'DETAIL'], checks.flatMap(rowsOf)))
      process.exitCode = ok ? EXIT.done : EXIT.failed
    })
}

function rowsOf({ check, status, detail, remedy }: Finding): Span[][] {
  const row = [styled(STYLES[status], status), check, detail]
  return remedy ? [row, ['', '', styled('bold', `→ ${remedy}`)]] : [row]
}

/** The outcome of one check. Only a `problem` keeps Treeline from working. */
interface Finding {
  check: string
  status: 'ok' | 'warning' | 'problem'
  detail: string
  remedy: string | null
}

function ok(check: string, detail: string): Finding {
  return { check, status: 'ok', detail, remedy: null }
}

function warning(check: string, detail: string, remedy: string): Finding {
  return { check, status: 'warning', detail, remedy }
}

function problem(check: string, detail: string, remedy: string): Finding {
  return { check, status: 'problem', detail, remedy }
}

const LOW_SPACE_BYTES = 500e6

/** What can be checked without a supervisor. */
async function checkMachine(): Promise<Finding[]> {
  const bashRemedy = "Install bash, on Windows with Git for Windows. Agents' commands and hooks need it."
  return [
    // The launcher has already refused, or replaced, one that is too old.
    ok('node', `${process.versions.node} at ${process.execPath}`),
    await checkProgram('git', 'Install git. Worktrees and the Changes tab need it.'),
    await checkProgram('bash', bashRemedy),
    checkElectron(),
    await checkDataFolder(),
  ]
}

async function checkProgram(name: string, remedy: string): Promise<Finding> {
  try {
    const program = name === 'bash' && process.platform === 'win32' ? gitBash(process.env, existsSync) : name
    const { stdout } = await promisify(execFile)(program, ['--version'], { timeout: 10_000 })
    return ok(name, oneLine(stdout.split('\n')[0] ?? '', 100))
  } catch (error) {
    const isMissing = errorCode(error) === 'ENOENT'
    return problem(name, isMissing ? 'It is not on PATH.' : oneLine(messageOf(error), 200), remedy)
  }
}

function checkElectron(): Finding {
  const electron = findWindowProgram({ download: false })
  if ('path' in electron) return ok('electron', electron.path)
  return warning(
    'electron',
    `${electron.missing}.`,
    'With a display, treeline downloads it when first opened, or takes ELECTRON_EXEC_PATH. Without one, use treeline --browser.',
  )
}

async function checkDataFolder(): Promise<Finding> {
  const { root } = dataFolderOf(process.env)
  try {
    await mkdir(root, { recursive: true, mode: 0o700 })
    await rmdir(await mkdtemp(join(root, 'doctor-')))
    const { bavail, bsize } = await statfs(root)
    const detail = `${root}, ${((bavail * bsize) / 1e9).toFixed(1)} GB free`
    return bavail * bsize < LOW_SPACE_BYTES
      ? warning('data-folder', detail, 'Free some space. Agents stand still while the disk is full.')
      : ok('data-folder', detail)
  } catch (error) {
    const remedy = 'Make it a folder that you can write to, or set TREELINE_HOME to one.'
    return problem('data-folder', `${root} cannot be written to (${messageOf(error)}).`, remedy)
  }
}

const CHECK_ADDRESS = 'Check the connection, HTTPS_PROXY, and ANTHROPIC_BASE_URL or the base URL in Settings.'

/** What the supervisor knows: the database, the settings, the key, and the configuration that applies in `cwd`. */
async function checkSetUp(supervisor: Supervisor, cwd: string): Promise<Finding[]> {
  let running: Finding
  try {
    const { pid, build } = await supervisor.call('status', {})
    running = ok('supervisor', `version ${build.version}, process ${pid}`)
  } catch (error) {
    const remedy = `Mend that first: the other checks need it. Its log is ${dataFolderOf(process.env).log}.`
    return [problem('supervisor', messageOf(error), remedy)]
  }
  const runtimes = await supervisor.call('runtimes.list', { env: clientEnvironment() })
  const agents = runtimes.filter(({ name }) => name !== DEFAULT_RUNTIME)
  const hasOtherAgent = agents.some(({ available }) => available)
  return [
    running,
    await checkSettings(supervisor),
    ...(await checkKey(supervisor, cwd, hasOtherAgent)),
    ...agents.flatMap(agentFindings),
    ...(await checkConfiguration(supervisor, cwd)),
  ]
}

async function checkSettings(supervisor: Supervisor): Promise<Finding> {
  const { path, fault } = await supervisor.call('settings.get', {})
  return fault
    ? problem('settings', fault, 'Correct the file. No new session starts until then.')
    : ok('settings', path)
}

/** A known agent that the user does not have is no finding. */
function agentFindings({ name, title, version, detail, why, lacks, shellKey }: RuntimeInfo): Finding[] {
  if (why.code === 'agent.notInstalled') return []
  const named = [title, version].filter(Boolean).join(' ')
  if (lacks === 'adapter')
    return [warning('runtime', `${named} needs an adapter.`, `treeline runtimes install ${name}`)]
  if (lacks) return [warning('runtime', detail, 'Until then, no session starts on it.')]
  const billing = shellKey?.isPassed ? `, billed to this shell's ${shellKey.variables.join(' or ')}` : ''
  return [ok('runtime', `${named} at ${detail}${billing}`)]
}

async function checkKey(supervisor: Supervisor, cwd: string, hasOtherAgent: boolean): Promise<Finding[]> {
  if (isAgentShell()) return [warning('key', "It is not tried in an agent's shell.", 'Run this yourself.')]
  try {
    const check = await supervisor.call('key.check', { env: clientEnvironment(), cwd })
    return check ? [...networkFindings(check), ...keyFindings(check)] : [noKey(hasOtherAgent)]
  } catch (error) {
    const check = messageOf(error).includes('BASE_URL') ? 'base-url' : 'key'
    return [problem(check, messageOf(error), 'Correct the variable where you set it.')]
  }
}

function networkFindings(check: KeyCheck): Finding[] {
  const remedy = 'Point NODE_EXTRA_CA_CERTS or SSL_CERT_FILE at a PEM file, or unset it.'
  const proxy = `${check.proxy ?? ''}, for all that NO_PROXY does not list`
  const proxyFinding =
    check.outcome === 'unreachable'
      ? warning('proxy', proxy, 'Check its address and password.')
      : ok('proxy', proxy)
  return [
    ...(check.proxy ? [proxyFinding] : []),
    ...check.certificateProblems.map((detail) => warning('certificates', detail, remedy)),
  ]
}

function noKey(hasOtherAgent: boolean): Finding {
  const remedy = "Set ANTHROPIC_API_KEY, or enter a key in Treeline's window."
  return hasOtherAgent
    ? warning('key', 'There is none, so a session needs --runtime.', remedy)
    : problem('key', 'There is none.', `${remedy} Or set up another agent: treeline runtimes`)
}

/** For each way in which a key can fail: how bad that is, what to call it, and the remedy. */
const KEY_FAULTS = {
  rejected: [problem, 'is rejected', 'Replace it with a valid one.'],
  'needs-workspace': [
    problem,
    'needs a workspace',
    'Set ANTHROPIC_CUSTOM_HEADERS to "anthropic-workspace-id: ID", or give it in the window.',
  ],
  unavailable: [warning, 'could not be tried', 'Run this again later.'],
  unconfirmed: [
    warning,
    'is not confirmed',
    'A gateway may list no models, or list them for anyone. Run a session to try it.',
  ],
} as const

function keyFindings({ outcome, detail, baseUrl, source }: KeyCheck): Finding[] {
  const from = `The key from the ${source}`
  if (outcome === 'unreachable') {
    return [
      problem('base-url', `${baseUrl} does not answer: ${detail}`, CHECK_ADDRESS),
      warning('key', `${from} could not be tried.`, 'Mend the base URL first.'),
    ]
  }
  if (outcome === 'accepted') return [ok('base-url', baseUrl), ok('key', `${from} is accepted.`)]
  const [finding, fault, remedy] = KEY_FAULTS[outcome]
  return [ok('base-url', baseUrl), finding('key', `${from} ${fault}: ${detail}`, remedy)]
}

async function checkOwnSandbox(isAskedFor: boolean): Promise<Finding> {
  const { checkSandbox } = await import('../../platform/sandbox/programs')
  try {
    const { bwrap } = await checkSandbox(clientEnvironment())
    return ok('sandbox', `It starts, with ${bwrap}.`)
  } catch (error) {
    return isAskedFor
      ? problem(
          'sandbox',
          messageOf(error),
          'The settings ask for it, so no session starts here until it can.',
        )
      : warning('sandbox', messageOf(error), 'Only sessions with --sandbox need it.')
  }
}

async function checkConfiguration(supervisor: Supervisor, cwd: string): Promise<Finding[]> {
  const { agents, skills, problems, awaitingTrust, trustFolder, sandbox } = await supervisor.call(
    'config.inspect',
    {
      options: { cwd },
      env: clientEnvironment(),
    },
  )
  const faults = problems.map((fault) =>
    (fault.severity === 'error' ? problem : warning)(
      'configuration',
      fault.message,
      `Edit ${placeOf(fault)}`,
    ),
  )
  if (awaitingTrust.length > 0) {
    const detail = `Ignored until you trust this folder: ${awaitingTrust.join('; ')}.`
    faults.push(warning('configuration', detail, `treeline trust ${shellWord(trustFolder)}`))
  }
  const sandboxFinding = await checkOwnSandbox(sandbox)
  if (faults.length > 0) return [sandboxFinding, ...faults]
  return [
    sandboxFinding,
    ok('configuration', `${plural(agents.length, 'agent')} and ${plural(skills.length, 'skill')} in ${cwd}`),
  ]
}
