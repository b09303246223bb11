import { realpath, stat } from 'node:fs/promises'
import { homedir } from 'node:os'
import { basename, isAbsolute } from 'node:path'
import { DEFAULT_RUNTIME } from '#shared/capabilities'
import { invalid, TreelineError } from '#shared/errors'
import { coded, verbatim, word, type Coded } from '#shared/language/coded'
import {
  BUILT_IN_AGENTS,
  isBuiltInAgent,
  RUNTIME_OPTIONS,
  runtimeTitle,
  type RuntimeInfo,
  type RuntimeOption,
} from '#shared/runtimes'
import type { Environment, NewSession } from '#shared/session-options'
import { resolveWritten } from '../../platform/paths'
import { findProgram, withAbsolutePath } from '../../platform/processes/find-program'
import { runProcess } from '../../platform/processes/run-process'
import type { Program } from '../../runtimes/runtime'
import { apiCredentialsIn, withoutCredentials } from '../credentials/environments'
import type { SettingsFile } from '../settings/settings'
import type { SessionTable } from '../store/sessions'
import { compareVersions, specOf, type Adapters } from './adapters'
import { KNOWN_AGENTS, UNKNOWN_AGENT, type KnownAgent, type Traits } from './known-agents'

const VERSION_TIMEOUT_MS = 20_000
const KEY_VARIABLES = ['ANTHROPIC_API_KEY', 'ANTHROPIC_AUTH_TOKEN']
const ALL_OPTIONS = Object.keys(RUNTIME_OPTIONS) as RuntimeOption[]

/** How to start an agent, or what is missing. `own` is the user's copy of a known agent. */
type Finding = { own?: string; env?: Environment } & (
  | { command: string[]; lacks?: undefined }
  | { lacks: 'program' | 'adapter'; why: Coded }
)

function knownAgent(name: string): KnownAgent | undefined {
  return isBuiltInAgent(name) ? KNOWN_AGENTS[name] : undefined
}

function traitsOf(name: string): Traits {
  return knownAgent(name) ?? UNKNOWN_AGENT
}

export function nativeInfo(hasKey: boolean, version: string): RuntimeInfo {
  const why = coded(hasKey ? 'agent.native' : 'agent.nativeNoKey')
  return {
    name: DEFAULT_RUNTIME,
    title: runtimeTitle(DEFAULT_RUNTIME),
    available: hasKey,
    version,
    detail: word(why),
    why,
    lacks: hasKey ? null : 'key',
    installs: null,
    options: ALL_OPTIONS,
    choices: null,
    shellKey: null,
  }
}

/**
 * The outside agents, known or from the settings: whether each is installed, and how to start it. It sees only a
 * shell's environment, and never a key or an address that was saved in Treeline.
 */
export class Catalogue {
  readonly #settings: SettingsFile
  readonly #adapters: Adapters
  readonly #sessions: SessionTable
  /** By a program's real path and the time of its last change. */
  readonly #versions = new Map<string, Promise<string | null>>()

  constructor(settings: SettingsFile, adapters: Adapters, sessions: SessionTable) {
    this.#sessions = sessions
    this.#settings = settings
    this.#adapters = adapters
  }

  get names(): string[] {
    return [...new Set([...Object.keys(BUILT_IN_AGENTS), ...Object.keys(this.#settings.current.runtimes)])]
  }

  has(name: string): boolean {
    return this.names.includes(name)
  }

  /** Asking for the version starts the program, which can take seconds. */
  async describe(name: string, shell: Environment, { withVersion = true } = {}): Promise<RuntimeInfo> {
    const env = this.#environment(name, shell)
    const found = await this.#find(name, env)
    const adapter = knownAgent(name)?.adapter
    const isOutdated = adapter && (await this.#adapters.find(adapter))?.isPinned === false
    const why = found.lacks ? found.why : verbatim(found.own ?? found.command[0] ?? '')
    // Claude Code alone prefers such a key to its login.
    const variables = name === 'claude-code' ? KEY_VARIABLES.filter((each) => shell[each]?.trim()) : []
    const isPassed = variables.some((each) => env[each] === shell[each])
    return {
      name,
      title: runtimeTitle(name),
      available: !found.lacks,
      version: withVersion && found.own ? await this.#versionOf(found.own, env) : null,
      detail: word(why),
      why,
      lacks: found.lacks ?? null,
      installs: adapter && (found.lacks === 'adapter' || isOutdated) ? specOf(adapter) : null,
      options: traitsOf(name).options,
      choices: this.#choices(name),
      shellKey: variables.length > 0 ? { variables, isPassed } : null,
    }
  }

  /** Throws what the agent lacks. */
  async program(name: string, shell: Environment): Promise<Program> {
    const env = this.#environment(name, shell)
    const found = await this.#find(name, env)
    if (found.lacks) throw new TreelineError('conflict', found.why)
    const { command } = found
    return {
      title: runtimeTitle(name),
      command,
      env: { ...env, ...found.env },
      signIn: knownAgent(name)?.signIn,
      sandbox: knownAgent(name)?.sandbox,
      reportsNoCost: knownAgent(name)?.options.includes('maxBudgetUsd') === false,
    }
  }

  async install(name: string, shell: Environment): Promise<void> {
    const adapter = knownAgent(name)?.adapter
    if (adapter) await this.#adapters.install(adapter, withoutCredentials(shell))
    else await this.program(name, shell)
  }

  /** Refuses the options that the agent would have to ignore. */
  checkOptions(name: string, request: Partial<NewSession>): void {
    const flags = ALL_OPTIONS.filter((option) => !traitsOf(name).options.includes(option))
      // Settings can ask for that one too, so the runtime itself refuses it.
      .filter((option) => option !== 'sandbox')
      .filter((option) => [request[option] ?? []].flat().length > 0)
      .map((option) => RUNTIME_OPTIONS[option])
    if (flags.length > 0) throw invalid('agent.unsupported', { title: runtimeTitle(name), flags })
  }

  /** What a session keeps of its shell: all of it, less the credentials that its agent would not get. */
  keptOf(name: string, shell: Environment): Environment {
    const overrides = this.#settings.current.runtimes[name]?.env ?? {}
    const credentials = Object.entries(traitsOf(name).readsAnthropicKey ? apiCredentialsIn(shell) : {})
    return {
      ...withoutCredentials(shell),
      ...Object.fromEntries(credentials.filter(([variable]) => !(variable in overrides))),
    }
  }

  #choices(name: string): Traits['choices'] {
    const usual = traitsOf(name).choices
    const { models, modes, efforts } = this.#sessions.lastOffer(name) ?? usual
    return {
      // That one is what a session gets when no model is named.
      models: models.filter(({ id }) => id !== 'default'),
      modes,
      // The last session's model may have had none.
      efforts: efforts.length > 0 ? efforts : usual.efforts,
    }
  }

  /** In the settings, an empty value removes a variable. */
  #environment(name: string, shell: Environment): Environment {
    const overrides = this.#settings.current.runtimes[name]?.env ?? {}
    const variables = Object.entries({ ...this.keptOf(name, shell), ...overrides })
    return withAbsolutePath(Object.fromEntries(variables.filter(([variable]) => overrides[variable] !== '')))
  }

  async #find(name: string, env: Environment): Promise<Finding> {
    const command = this.#settings.current.runtimes[name]?.command
    const known = knownAgent(name)
    if (!known)
      return command ? findCommand(name, command, env) : lacksProgram(coded('agent.noCommand', { name }))

    const { program, adapter, minimumVersion: minimum, args = [] } = known
    const title = runtimeTitle(name)
    const own = await findProgram((adapter && env[adapter.programVariable]) ?? program, env)
    const pointer = adapter && own ? { [adapter.programVariable]: own } : {}
    if (command) return { ...(await findCommand(name, command, env)), env: pointer }

    const missing = lacksProgram(
      coded('agent.notInstalled', { title, program, command: `npm install -g ${known.package}` }),
    )
    if (!adapter) return own ? { own, command: [own, ...args] } : missing
    const onPath = await findProgram(adapter.program, env)
    // An adapter that the user installed brings a copy of the agent.
    if (!own) return onPath ? { command: [onPath] } : missing

    const version = minimum && (await this.#versionOf(own, env))
    if (version && compareVersions(version, minimum) < 0)
      return { own, ...lacksProgram(coded('agent.tooOld', { title, version, minimum })) }
    const installed = await this.#adapters.find(adapter)
    if (installed) {
      const asNode: Environment = process.versions.electron ? { ELECTRON_RUN_AS_NODE: '1' } : {}
      return { own, command: [process.execPath, installed.script], env: { ...pointer, ...asNode } }
    }
    if (onPath) return { own, command: [onPath], env: pointer }
    return { own, lacks: 'adapter', why: coded('agent.noAdapter', { title, name }) }
  }

  async #versionOf(program: string, env: Environment): Promise<string | null> {
    const key = `${await realpath(program)} ${(await stat(program)).ctimeMs}`
    const known = this.#versions.get(key)
    if (known) return known
    const version = askVersion(program, env)
    this.#versions.set(key, version)
    // A version manager's shim stays the same while the program behind it is updated.
    setTimeout(() => this.#versions.delete(key), 60_000).unref()
    return version
  }
}

function lacksProgram(why: Coded): Finding {
  return { lacks: 'program', why }
}

async function findCommand(
  name: string,
  [program = '', ...args]: string[],
  env: Environment,
): Promise<Finding> {
  const isPath = program !== basename(program)
  if (isPath && !isAbsolute(program) && !/^~[/\\]/.test(program))
    return lacksProgram(coded('agent.relativeProgram', { name, program }))
  const found = await findProgram(
    isPath ? resolveWritten(program, homedir(), env.HOME ?? homedir()) : program,
    env,
  )
  return found ? { command: [found, ...args] } : lacksProgram(coded('agent.noProgram', { name, program }))
}

async function askVersion(program: string, env: Environment): Promise<string | null> {
  const run = await runProcess(program, ['--version'], {
    cwd: homedir(),
    env: withoutCredentials(env),
    timeoutMs: VERSION_TIMEOUT_MS,
    signal: new AbortController().signal,
  }).catch(() => undefined)
  return /\d+\.\d+\.\d+[\w.-]*/.exec(run?.stdout ?? '')?.[0] ?? null
}
