import { EventEmitter } from 'node:events'
import { setTimeout as delay } from 'node:timers/promises'
import { z } from 'zod'
import { parseHeaders, WORKSPACE_HEADER, type ApiHeaders } from '#shared/api-headers'
import { conflict, invalid, TreelineError } from '#shared/errors'
import type { SessionId } from '#shared/ids'
import { coded } from '#shared/language/coded'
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

/** How long a view waits for the keychain, which may be asking for its password or not answering at all. */
const PATIENCE_MS = 3000

const headersSchema = z.record(z.string(), z.string())

const sessionCredentialsSchema = z.object({
  key: z.string().optional(),
  headers: headersSchema.optional(),
  /** A client with no key of its own named the session's base URL, so the default key may be sent there. */
  mayUseDefault: z.boolean().optional(),
})
type SessionCredentials = z.infer<typeof sessionCredentialsSchema>

/** The credentials that one supervisor passes to the next. Add only optional fields. */
export const keyringSchema = z.object({
  byDefault: z
    .object({
      key: z.string(),
      source: z.enum(['environment', 'keychain', 'memory']),
      /** Only if an environment named it. One from the settings is read there again. */
      baseUrl: z.string().optional(),
      headers: headersSchema,
    })
    .optional(),
  sessions: z.record(z.string(), sessionCredentialsSchema),
})
type Keyring = z.infer<typeof keyringSchema>

/** A search for the default key. */
interface Search {
  /** When the login shell has been read, and the keychain has had a moment. */
  soon: Promise<unknown>
  done: Promise<void>
  foundKeychainShut?: true
}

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
  if (!url || !/^https?:$/.test(url.protocol)) throw invalid('key.badAddress')
  if (url.username || url.password) throw invalid('key.loginInAddress')
  if (badLine) throw invalid('key.badHeader', { line: badLine })
}

function checkKeyText(key: string): void {
  if (/^[\x21-\x7e]+$/.test(key)) return
  throw invalid('key.malformed')
}

/**
 * API keys, which live only here and in the keychain. A session uses the key of the client that started or
 * last messaged it, and otherwise the default one, if that is meant for its address. Custom headers go with the
 * key or the address that they came with. It emits `change` when any of these arrives or goes.
 */
export class Credentials extends EventEmitter<{ change: [] }> {
  source: AppInfo['keySource'] = null
  /** The base URL in Treeline's settings, which applies unless an environment names one. */
  storedBaseUrl: string | undefined
  #environmentBaseUrl: string | undefined
  #environmentHeaders: ApiHeaders = {}
  #key: string | undefined
  #keychainHasKey = false
  #search: Search | undefined
  readonly #sessions = new Map<SessionId, SessionCredentials>()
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
    this.#setDefaultTarget(environments.own)
    this.offer(environments.own)
  }

  /** Where the default key goes. Null is the SDK's default. */
  get baseUrl(): string | null {
    return this.#environmentBaseUrl ?? this.storedBaseUrl ?? null
  }

  /** The workspace that the user gave for the default key. */
  get workspace(): string | null {
    return (this.#key && this.#accounts.workspaceOf(this.#key)) ?? null
  }

  get baseUrlSource(): SettingsReport['baseUrl']['source'] {
    if (this.#environmentBaseUrl) return 'environment'
    return this.storedBaseUrl ? 'settings' : 'default'
  }

  /**
   * Without a default key, looks for one in the keychain and the login shell. Both are slow, so only once, unless
   * the keychain was shut and the user is there to open it. A key that it gives late comes as a `change`.
   */
  async findDefault({ asksAgain = false } = {}): Promise<void> {
    if (this.#key) return
    if (!this.#search || (asksAgain && this.#search.foundKeychainShut)) this.#search = this.#startSearch()
    await this.#search.soon
  }

  /** For what cannot go on without a key, and so waits for as long as the keychain takes. */
  async awaitDefault(): Promise<void> {
    await this.findDefault({ asksAgain: true })
    if (!this.#key) await this.#search?.done
  }

  async hasKeyFor(env: Environment): Promise<boolean> {
    if (!keyIn(env)) await this.findDefault()
    return (keyIn(env) ?? this.#key) !== undefined
  }

  /** Makes the key in `env`, if it has one, the default. */
  offer(env: Environment): void {
    const key = keyIn(env)
    if (!key) return
    this.#setDefaultTarget(env)
    this.#setDefault(key, 'environment')
  }

  /** The endpoint for a key that the user typed, or for the current key with a typed workspace. */
  async forTyped(key: string | undefined, workspace: string | undefined): Promise<Endpoint> {
    await this.findDefault()
    const apiKey = key ?? this.#key
    if (!apiKey) throw invalid('key.empty')
    checkKeyText(apiKey)
    if (workspace !== undefined && !/^[\w-]+$/.test(workspace)) {
      throw new TreelineError('needs-workspace', coded('key.badWorkspace'))
    }
    const typed: ApiHeaders = workspace ? { [WORKSPACE_HEADER]: workspace } : {}
    return this.#endpoint(apiKey, this.baseUrl, typed, true)
  }

  /** A typed key replaces every session's key for its base URL, since it is often typed after a rejection. */
  async save(
    key: string | undefined,
    workspace: string | undefined,
    sessionOf: (id: SessionId) => SessionRecord,
  ): Promise<void> {
    const isInKeychain = key !== undefined && (await this.#keychain.write(key))
    const apiKey = key ?? this.#key
    if (apiKey && workspace) this.#accounts.setWorkspace(apiKey, workspace)
    for (const [id, own] of this.#sessions) {
      const hasOtherKey = (own.key ?? apiKey) !== apiKey
      if (baseUrlOf(sessionOf(id)) !== this.baseUrl || (hasOtherKey && !key)) continue
      if (key) own.key = undefined
      if (!workspace && !hasOtherKey) continue
      const { [WORKSPACE_HEADER]: replaced, ...headers } = own.headers ?? {}
      own.headers = headers
    }
    if (key) this.#setDefault(key, isInKeychain ? 'keychain' : 'memory')
    else this.emit('change')
  }

  /** Forgets a typed key. The environment's, if there is one, takes over. */
  async remove(): Promise<void> {
    if (this.source === 'environment') throw conflict('key.fromEnvironment')
    // Behind a key that only memory holds, the keychain may have an older one, which would come back.
    if (!(await this.#keychain.remove()) && this.#keychainHasKey) throw conflict('key.keychainLocked')
    this.#keychainHasKey = false
    const shell = await this.#environments.loginShell()
    this.#key = undefined
    this.source = null
    const { own } = this.#environments
    this.offer(keyIn(own) ? own : shell)
    this.emit('change')
  }

  /** Gives a session the key in a client's environment, unless that key is for another base URL. */
  lend(session: SessionRecord, env: Environment): void {
    const key = keyIn(env)
    const url = valueOf(env, 'ANTHROPIC_BASE_URL')
    const headers = headersIn(env)
    const hasHeaders = Object.keys(headers).length > 0
    this.#secrets.addEnvironment(env)
    if (!(key ?? url ?? hasHeaders) || (url ?? this.storedBaseUrl ?? null) !== baseUrlOf(session)) return
    const own = this.#sessions.get(session.id) ?? {}
    // The same key with no headers keeps the headers that it came with before.
    if (hasHeaders) own.headers = headers
    else if (key && key !== (own.key ?? this.#key)) own.headers = undefined
    if (key) own.key = key
    else if (url) own.mayUseDefault = true
    this.#sessions.set(session.id, own)
    this.emit('change')
  }

  forget(id: SessionId): void {
    this.#sessions.delete(id)
  }

  /** The environment for a new session: `env`, with the default base URL if it names none. Undefined without a key. */
  async complete(env: Environment): Promise<Environment | undefined> {
    const [key, url] = [keyIn(env), valueOf(env, 'ANTHROPIC_BASE_URL')]
    checkAddressAndHeaders(env)
    // Registered first, since the prompt that is about to be stored may contain one.
    this.#secrets.addEnvironment(env)
    if (key) {
      checkKeyText(key)
      return withBaseUrl(url ?? this.storedBaseUrl, env)
    }
    await this.awaitDefault()
    if (!this.#key) return undefined
    return withBaseUrl(url ?? this.baseUrl, env)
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
    const { key, headers, mayUseDefault } = this.#sessions.get(session.id) ?? {}
    const apiKey = key ?? (baseUrl === this.baseUrl || mayUseDefault ? this.#key : undefined)
    return apiKey ? this.#endpoint(apiKey, baseUrl, headers, !key) : undefined
  }

  exportState(): Keyring {
    const [key, source] = [this.#key, this.source]
    const target = { baseUrl: this.#environmentBaseUrl, headers: this.#environmentHeaders }
    const byDefault = key && source ? { key, source, ...target } : undefined
    return { byDefault, sessions: Object.fromEntries(this.#sessions) }
  }

  /** Call it before any agent runs. It emits no `change`: a key that was rejected must not resume its session. */
  importState({ byDefault, sessions }: Keyring): void {
    if (byDefault) {
      this.#key = byDefault.key
      this.source = byDefault.source
      this.#keychainHasKey = byDefault.source === 'keychain'
      this.#environmentBaseUrl = byDefault.baseUrl
      this.#environmentHeaders = byDefault.headers
    }
    for (const [id, own] of Object.entries(sessions)) this.#sessions.set(id as SessionId, own)
    for (const { key = '', headers = {} } of [{ ...byDefault }, ...this.#sessions.values()]) {
      this.#secrets.add(key)
      this.#secrets.addHeaders(headers)
    }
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

  #setDefaultTarget(env: Environment): void {
    this.#environmentBaseUrl = valueOf(env, 'ANTHROPIC_BASE_URL')
    this.#environmentHeaders = headersIn(env)
    this.#secrets.addEnvironment(env)
  }

  #startSearch(): Search {
    const shell = this.#environments.loginShell().then((env) => {
      if (!this.#key) this.#setDefaultTarget(env)
      return env
    })
    const done = Promise.all([this.#keychain.read(), shell]).then(([stored, env]) => {
      if (stored === undefined) search.foundKeychainShut = true
      if (this.#key) return
      if (stored) this.#setDefault(stored, 'keychain')
      else this.offer(env)
    })
    const soon = Promise.race([done, delay(PATIENCE_MS, undefined, { ref: false }).then(() => shell)])
    const search: Search = { soon, done }
    return search
  }

  #setDefault(key: string, source: AppInfo['keySource']): void {
    this.#key = key
    this.#secrets.add(key)
    this.source = source
    this.#keychainHasKey ||= source === 'keychain'
    this.emit('change')
  }
}

function withBaseUrl(baseUrl: string | null | undefined, env: Environment): Environment {
  return baseUrl ? { ...env, ANTHROPIC_BASE_URL: baseUrl } : env
}

export function hostOf(baseUrl: string | null): string {
  return URL.parse(baseUrl ?? '')?.host ?? 'api.anthropic.com'
}

export function baseUrlOf(session: SessionRecord): string | null {
  return valueOf(session.env, 'ANTHROPIC_BASE_URL') ?? null
}
