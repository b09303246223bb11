import { EventEmitter } from 'node:events'
import { z } from 'zod'
import { parseHeaders, WORKSPACE_HEADER, type ApiHeaders } from '#shared/api-headers'
import { TreelineError } from '#shared/errors'
import type { SessionId } from '#shared/ids'
import type { AppInfo, KeyCheck } from '#shared/protocol'
import type { Environment } from '#shared/session-options'
import type { SettingsReport } from '#shared/settings'
import type { Endpoint } from '../../runtimes/native-host'
import type { AccountTable } from '../store/accounts'
import type { Secrets } from '../store/secrets'
import type { SessionRecord } from '../store/sessions'
import type { Store } from '../store/store'
import type { Environments } from './environments'
import type { Keychain } from './keychain'

const headersSchema = z.record(z.string(), z.string())

/** What one supervisor's credentials pass to the next. Like the whole inheritance, it may only gain optional fields. */
export const keyringSchema = z.object({
  byDefault: z
    .object({
      key: z.string(),
      source: z.enum(['environment', 'keychain', 'memory']),
      /** Only if an environment named it. One from the settings is read there again. */
      baseUrl: z.string().optional(),
      headers: headersSchema.optional(),
    })
    .optional(),
  bySession: z.record(z.string(), z.string()),
  headersBySession: z.record(z.string(), headersSchema).optional(),
  vouchedFor: z.array(z.string()),
})
type Keyring = z.infer<typeof keyringSchema>

function valueOf(env: Environment, name: string): string | undefined {
  const value = env[name]?.trim()
  return value === '' ? undefined : value
}

/** The API takes either as a bearer token. With both, the SDK too prefers the first. */
function keyIn(env: Environment): string | undefined {
  return valueOf(env, 'ANTHROPIC_API_KEY') ?? valueOf(env, 'ANTHROPIC_AUTH_TOKEN')
}

function headersIn(env: Environment): ApiHeaders {
  return parseHeaders(env.ANTHROPIC_CUSTOM_HEADERS).headers
}

function checkAddressAndHeaders(env: Environment): void {
  const url = URL.parse(valueOf(env, 'ANTHROPIC_BASE_URL') ?? 'https://api.anthropic.com')
  const { badLine } = parseHeaders(env.ANTHROPIC_CUSTOM_HEADERS)
  const refuse = (message: string): never => {
    throw new TreelineError('invalid', message)
  }
  if (!url || !/^https?:$/.test(url.protocol)) {
    refuse('ANTHROPIC_BASE_URL must be a whole address that starts with https:// or http://.')
  } else if (url.username || url.password) {
    refuse('ANTHROPIC_BASE_URL is stored, so it cannot hold a login. Send that in ANTHROPIC_CUSTOM_HEADERS.')
  }
  if (badLine) refuse(`Line ${badLine} of ANTHROPIC_CUSTOM_HEADERS must be "Name: value", in Latin letters.`)
}

function checkKeyText(key: string): void {
  if (/^[\x21-\x7e]+$/.test(key)) return
  throw new TreelineError(
    'invalid',
    'An API key has no spaces or special letters. Copy it again, with nothing around it.',
  )
}

/**
 * API keys, which live only here and in the keychain. A session uses the key of the client that started or
 * last messaged it, and otherwise the default one, if that is meant for its address. Custom headers go with the
 * key or the address that they came with. It emits `change` when any of these arrives or goes.
 */
export class Credentials extends EventEmitter<{ change: [] }> {
  source: AppInfo['keySource'] = null
  /** The one in Treeline's settings, for wherever no environment names one. */
  storedBaseUrl: string | undefined
  #environmentBaseUrl: string | undefined
  #environmentHeaders: ApiHeaders = {}
  #key: string | undefined
  #search: Promise<void> | undefined
  readonly #bySession = new Map<SessionId, string>()
  readonly #headersBySession = new Map<SessionId, ApiHeaders>()
  /** The sessions whose address a client with no key of its own has named, and so meant for the default key. */
  readonly #vouchedFor = new Set<SessionId>()
  readonly #secrets: Secrets
  readonly #accounts: AccountTable
  readonly #keychain: Keychain
  readonly #environments: Environments

  constructor(keychain: Keychain, environments: Environments, { secrets, accounts }: Store) {
    super()
    this.#secrets = secrets
    this.#accounts = accounts
    this.setMaxListeners(0)
    this.#keychain = keychain
    this.#environments = environments
    this.#aimDefault(environments.own)
    this.offer(environments.own)
  }

  /** Where the default key goes. Null is the SDK's default. */
  get baseUrl(): string | null {
    return this.#environmentBaseUrl ?? this.storedBaseUrl ?? null
  }

  /** The one that the user gave for the default key. */
  get workspace(): string | null {
    return (this.#key && this.#accounts.workspaceOf(this.#key)) ?? null
  }

  get baseUrlSource(): SettingsReport['baseUrl']['source'] {
    if (this.#environmentBaseUrl) return 'environment'
    return this.storedBaseUrl ? 'settings' : 'default'
  }

  /** Looks for a default key in the slow places, once, and only if none is at hand. */
  async findDefault(): Promise<void> {
    if (!this.#key) await (this.#search ??= this.#searchKeychainAndShell())
  }

  /** Makes the key in `env`, if it has one, the default. */
  offer(env: Environment): void {
    const key = keyIn(env)
    if (!key) return
    this.#aimDefault(env)
    this.#setDefault(key, 'environment')
  }

  /** Where a typed key would go. Without one, that is the present key with a typed workspace. */
  async forTyped(key: string | undefined, workspace: string | undefined): Promise<Endpoint> {
    await this.findDefault()
    const apiKey = key ?? this.#key
    if (!apiKey) throw new TreelineError('invalid', 'The key is empty.')
    checkKeyText(apiKey)
    if (workspace !== undefined && !/^[\w-]+$/.test(workspace)) {
      throw new TreelineError(
        'needs-workspace',
        'Give the workspace’s ID, which starts with wrkspc_, and not its name.',
      )
    }
    const typed: ApiHeaders = workspace ? { [WORKSPACE_HEADER]: workspace } : {}
    return this.#endpoint(apiKey, this.baseUrl, typed, true)
  }

  /** What the user typed takes over from all else for its base URL, since it often mends what was rejected. */
  async save(
    key: string | undefined,
    workspace: string | undefined,
    sessionOf: (id: SessionId) => SessionRecord,
  ): Promise<void> {
    const isKept = key !== undefined && (await this.#keychain.write(key))
    const apiKey = key ?? this.#key
    if (apiKey && workspace) this.#accounts.setWorkspace(apiKey, workspace)
    for (const id of new Set([...this.#bySession.keys(), ...this.#headersBySession.keys()])) {
      const hasOtherKey = (this.#bySession.get(id) ?? apiKey) !== apiKey
      if (baseUrlOf(sessionOf(id)) !== this.baseUrl || (hasOtherKey && !key)) continue
      if (key) this.#bySession.delete(id)
      if (!workspace && !hasOtherKey) continue
      const { [WORKSPACE_HEADER]: replaced, ...headers } = this.#headersBySession.get(id) ?? {}
      this.#headersBySession.set(id, headers)
    }
    if (key) this.#setDefault(key, isKept ? 'keychain' : 'memory')
    else this.emit('change')
  }

  /** Forgets a typed key. The environment's, if there is one, takes over. */
  async remove(): Promise<void> {
    if (this.source === 'environment') {
      throw new TreelineError(
        'conflict',
        'The key comes from ANTHROPIC_API_KEY or ANTHROPIC_AUTH_TOKEN. Unset it there.',
      )
    }
    if (this.source === 'keychain' && !(await this.#keychain.remove())) {
      throw new TreelineError('conflict', 'The keychain did not let go of the key. Unlock it and try again.')
    }
    const shell = await this.#environments.loginShell()
    this.#key = undefined
    this.source = null
    const { own } = this.#environments
    this.offer(keyIn(own) ? own : shell)
    this.emit('change')
  }

  /** A key that is meant for another base URL is not taken, or it would be sent to the wrong host. */
  lend(session: SessionRecord, env: Environment): void {
    const key = keyIn(env)
    const url = valueOf(env, 'ANTHROPIC_BASE_URL')
    const before = this.#bySession.get(session.id) ?? this.#key
    const headers = headersIn(env)
    const hasHeaders = Object.keys(headers).length > 0
    this.#secrets.addEnvironment(env)
    if (!(key ?? url ?? hasHeaders) || (url ?? this.storedBaseUrl ?? null) !== baseUrlOf(session)) return
    if (key) this.#bySession.set(session.id, key)
    else if (url) this.#vouchedFor.add(session.id)
    // A shell that brings the same key and no headers has said nothing about them.
    if (hasHeaders) this.#headersBySession.set(session.id, headers)
    else if (key && key !== before) this.#headersBySession.delete(session.id)
    this.emit('change')
  }

  forget(id: SessionId): void {
    this.#bySession.delete(id)
    this.#headersBySession.delete(id)
    this.#vouchedFor.delete(id)
  }

  /** The environment for a new session: `env`, aimed at the default key's base URL if it brings neither. */
  async complete(env: Environment): Promise<Environment | undefined> {
    const [key, url] = [keyIn(env), valueOf(env, 'ANTHROPIC_BASE_URL')]
    checkAddressAndHeaders(env)
    // Now, since the prompt that is about to be stored may repeat one.
    this.#secrets.addEnvironment(env)
    if (key) {
      checkKeyText(key)
      return aimedAt(url ?? this.storedBaseUrl, env)
    }
    await this.findDefault()
    if (!this.#key) return undefined
    return aimedAt(url ?? this.baseUrl, env)
  }

  /** The key that a session started with `env` would use, where it would go, and where it is from. */
  async forNewSession(
    env: Environment,
  ): Promise<{ endpoint: Endpoint; source: KeyCheck['source'] } | undefined> {
    const complete = await this.complete(env)
    const own = keyIn(env)
    const [apiKey, source] = own ? [own, 'environment' as const] : [this.#key, this.source]
    if (!complete || !apiKey || !source) return undefined
    const baseUrl = valueOf(complete, 'ANTHROPIC_BASE_URL') ?? null
    return { endpoint: this.#endpoint(apiKey, baseUrl, headersIn(env), !own), source }
  }

  endpointOf(session: SessionRecord): Endpoint | undefined {
    const baseUrl = baseUrlOf(session)
    const takesDefault = baseUrl === this.baseUrl || this.#vouchedFor.has(session.id)
    const own = this.#bySession.get(session.id)
    const apiKey = own ?? (takesDefault ? this.#key : undefined)
    return apiKey ? this.#endpoint(apiKey, baseUrl, this.#headersBySession.get(session.id), !own) : undefined
  }

  bequeath(): Keyring {
    const [key, source] = [this.#key, this.source]
    return {
      byDefault:
        key && source
          ? { key, source, baseUrl: this.#environmentBaseUrl, headers: this.#environmentHeaders }
          : undefined,
      bySession: Object.fromEntries(this.#bySession),
      headersBySession: Object.fromEntries(this.#headersBySession),
      vouchedFor: [...this.#vouchedFor],
    }
  }

  /** Before any agent runs. These keys are no news, so they resume no paused session. */
  inherit({ byDefault, bySession, headersBySession = {}, vouchedFor }: Keyring): void {
    if (byDefault) {
      this.#key = byDefault.key
      this.source = byDefault.source
      this.#environmentBaseUrl = byDefault.baseUrl
      this.#environmentHeaders = byDefault.headers ?? {}
      this.#secrets.addHeaders(this.#environmentHeaders)
      this.#secrets.add(byDefault.key)
    }
    for (const [id, key] of Object.entries(bySession)) {
      this.#bySession.set(id as SessionId, key)
      this.#secrets.add(key)
    }
    for (const [id, headers] of Object.entries(headersBySession)) {
      this.#headersBySession.set(id as SessionId, headers)
      this.#secrets.addHeaders(headers)
    }
    for (const id of vouchedFor) this.#vouchedFor.add(id as SessionId)
  }

  #endpoint(
    apiKey: string,
    baseUrl: string | null,
    own: ApiHeaders | undefined,
    isDefault: boolean,
  ): Endpoint {
    const inherited = isDefault && baseUrl === this.baseUrl ? this.#environmentHeaders : {}
    const workspace = this.#accounts.workspaceOf(apiKey)
    return {
      apiKey,
      baseUrl,
      headers: { ...inherited, ...(workspace && { [WORKSPACE_HEADER]: workspace }), ...own },
    }
  }

  #aimDefault(env: Environment): void {
    this.#environmentBaseUrl = valueOf(env, 'ANTHROPIC_BASE_URL')
    this.#environmentHeaders = headersIn(env)
    this.#secrets.addEnvironment(env)
  }

  async #searchKeychainAndShell(): Promise<void> {
    const [stored, shell] = await Promise.all([this.#keychain.read(), this.#environments.loginShell()])
    if (this.#key) return
    this.#aimDefault(shell)
    if (stored) this.#setDefault(stored, 'keychain')
    else this.offer(shell)
  }

  #setDefault(key: string, source: AppInfo['keySource']): void {
    this.#key = key
    this.#secrets.add(key)
    this.source = source
    this.emit('change')
  }
}

function aimedAt(baseUrl: string | null | undefined, env: Environment): Environment {
  return baseUrl ? { ...env, ANTHROPIC_BASE_URL: baseUrl } : env
}

export function hostOf(baseUrl: string | null): string {
  return URL.parse(baseUrl ?? '')?.host ?? 'api.anthropic.com'
}

export function baseUrlOf(session: SessionRecord): string | null {
  return valueOf(session.env, 'ANTHROPIC_BASE_URL') ?? null
}
