import { messageOf } from '#shared/errors'
import type { KeyCheck } from '#shared/protocol'
import { plural } from '#shared/text'
import { dataFolderOf } from '../../client/data-folder'
import { clientEnvironment, isAgentShell } from '../environment'
import { shellWord } from '../format/config'
import type { Supervisor } from '../supervisor'
import { ok, problem, warning, type Finding } from './finding'

const CHECK_ADDRESS = 'Check the connection, HTTPS_PROXY, and ANTHROPIC_BASE_URL or the base URL in Settings.'

/** What the supervisor knows: the database, the settings, the key, and the configuration that applies in `cwd`. */
export async function checkSetUp(supervisor: Supervisor, cwd: string): Promise<Finding[]> {
  let running: Finding
  try {
    const { pid, build } = await supervisor.call('status', {})
    running = ok('supervisor', `version ${build.version}, process ${pid}`)
  } catch (error) {
    const remedy = `Mend that first: the other checks need it. Its log is ${dataFolderOf(process.env).log}.`
    return [problem('supervisor', messageOf(error), remedy)]
  }
  return [
    running,
    await checkSettings(supervisor),
    ...(await checkKey(supervisor, cwd)),
    ...(await checkConfiguration(supervisor, cwd)),
  ]
}

async function checkSettings(supervisor: Supervisor): Promise<Finding> {
  const { path, fault } = await supervisor.call('settings.get', {})
  return fault
    ? problem('settings', fault, 'Correct the file. No new session starts until then.')
    : ok('settings', path)
}

async function checkKey(supervisor: Supervisor, cwd: string): Promise<Finding[]> {
  if (isAgentShell()) return [warning('key', "It is not tried in an agent's shell.", 'Run this yourself.')]
  try {
    const check = await supervisor.call('key.check', { env: clientEnvironment(), cwd })
    return [...networkFindings(check), ...keyFindings(check)]
  } catch (error) {
    const check = messageOf(error).includes('BASE_URL') ? 'base-url' : 'key'
    return [problem(check, messageOf(error), 'Correct the variable where you set it.')]
  }
}

function networkFindings(check: KeyCheck | null): Finding[] {
  if (!check) return []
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

function keyFindings(check: KeyCheck | null): Finding[] {
  if (!check) {
    const remedy =
      "Set ANTHROPIC_API_KEY, or enter a key in Treeline's window. The archive works without one."
    return [problem('key', 'There is none.', remedy)]
  }
  const { outcome, detail, baseUrl } = check
  const from = `The key from the ${check.source}`
  const reached = ok('base-url', baseUrl)
  switch (outcome) {
    case 'accepted':
      return [reached, ok('key', `${from} is accepted.`)]
    case 'rejected':
      return [reached, problem('key', `${from} is rejected: ${detail}`, 'Replace it with a valid one.')]
    case 'needs-workspace': {
      const remedy = 'Set ANTHROPIC_CUSTOM_HEADERS to "anthropic-workspace-id: ID", or give it in the window.'
      return [reached, problem('key', `${from} needs a workspace: ${detail}`, remedy)]
    }
    case 'unavailable':
      return [reached, warning('key', `${from} could not be tried: ${detail}`, 'Run this again later.')]
    case 'unconfirmed':
      return [
        reached,
        warning(
          'key',
          `${from} is not confirmed: ${detail}`,
          'A gateway may list no models, or list them for anyone. Run a session to try it.',
        ),
      ]
    case 'unreachable':
      return [
        problem('base-url', `${baseUrl} does not answer: ${detail}`, CHECK_ADDRESS),
        warning('key', `${from} could not be tried.`, 'Mend the base URL first.'),
      ]
  }
}

async function checkConfiguration(supervisor: Supervisor, cwd: string): Promise<Finding[]> {
  const { agents, skills, problems, awaitingTrust, trustFolder } = await supervisor.call('config.inspect', {
    options: { cwd },
    env: clientEnvironment(),
  })
  const faults = problems.map(({ path, line, severity, message }) =>
    (severity === 'error' ? problem : warning)(
      'configuration',
      message,
      `Edit ${path}${line === undefined ? '' : `:${line}`}`,
    ),
  )
  if (awaitingTrust.length > 0) {
    const detail = `Ignored until you trust this folder: ${awaitingTrust.join('; ')}.`
    faults.push(warning('configuration', detail, `treeline trust ${shellWord(trustFolder)}`))
  }
  if (faults.length > 0) return faults
  return [
    ok('configuration', `${plural(agents.length, 'agent')} and ${plural(skills.length, 'skill')} in ${cwd}`),
  ]
}
