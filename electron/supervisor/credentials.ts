import { EventEmitter } from 'node:events'
import { z } from 'zod'
import { TreelineError } from '#shared/errors'
import type { SessionId } from '#shared/ids'
import type { AppInfo, KeyCheck } from '#shared/protocol'
import type { Environment } from '#shared/session-options'
import type { SettingsReport } from '#shared/settings'
import type { Endpoint } from '../engine/host'
import type { Secrets } from '../store/secrets'
import type { SessionRecord } from '../store/sessions'
import type { Environments } from './environments'
import type { Keychain } from './keychain'

/** What one supervisor's credentials pass to the next. Like the whole inheritance, it may only gain optional fields. */
export const keyringSchema = z.object({
  byDefault: z
    .object({
      key: z.string(),
      source: z.enum(['environment', 'keychain', 'memory']),
      /** Only if an environment named it. One from the settings is read there again. */
      baseUrl: z.string().optional(),
    })
    .optional(),
  bySession: z.record(z.string(), z.string()),
  vouchedFor: z.array(z.string()),
})
type Keyring = z.infer<typeof keyringSchema>

function valueOf(env: Environment, name: string): string | undefined {
  const value = env[name]?.trim()
  return value === '' ? undefined : value
}

export function checkKeyText(key: string): void {
  if (/^[\x21-\x7e]+$/.test(key)) return
  throw new TreelineError(
    'invalid',
    'An API key has no spaces or special letters. Copy it again, with nothing around it.',
  )
}

/**
 * API keys, which live only here and in the keychain. A session uses the key of the client that started or
 * last messaged it, and otherwise the default one, if that is meant for its address. It emits `change` when
 * a key arrives or goes.
 */
export class Credentials extends EventEmitter<{ change: [] }> {
  source: AppInfo['keySource'] = null
  /** The one in Treeline's settings, for wherever no environment names one. */
  storedBaseUrl: string | undefined
  #environmentBaseUrl: string | undefined
  #key: string | undefined
  #search: Promise<void> | undefined
  readonly #bySession = new Map<SessionId, string>()
  /** The sessions whose address a client with no key of its own has named, and so meant for the default key. */
  readonly #vouchedFor = new Set<SessionId>()
  readonly #secrets: Secrets
  readonly #keychain: Keychain
  readonly #environments: Environments

  constructor(keychain: Keychain, environments: Environments, secrets: Secrets) {
    super()
    this.#secrets = secrets
    this.setMaxListeners(0)
    this.#keychain = keychain
    this.#environments = environments
    this.#environmentBaseUrl = valueOf(environments.own, 'ANTHROPIC_BASE_URL')
    this.offer(environments.own)
  }

  /** Where the default key goes. Null is the SDK's default. */
  get baseUrl(): string | null {
    return this.#environmentBaseUrl ?? this.storedBaseUrl ?? null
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
    const key = valueOf(env, 'ANTHROPIC_API_KEY')
    if (!key) return
    this.#environmentBaseUrl = valueOf(env, 'ANTHROPIC_BASE_URL')
    this.#setDefault(key, 'environment')
  }

  /** A key that the user typed takes over from all others for its base URL, since it often mends a rejected one. */
  async save(key: string, sessionOf: (id: SessionId) => SessionRecord): Promise<void> {
    const kept = await this.#keychain.write(key)
    for (const id of this.#bySession.keys()) {
      if (baseUrlOf(sessionOf(id)) === this.baseUrl) this.#bySession.delete(id)
    }
    this.#setDefault(key, kept ? 'keychain' : 'memory')
  }

  /** Forgets a typed key. The environment's, if there is one, takes over. */
  async remove(): Promise<void> {
    if (this.source === 'environment') {
      throw new TreelineError('conflict', 'The key comes from ANTHROPIC_API_KEY. Unset it there.')
    }
    if (this.source === 'keychain' && !(await this.#keychain.remove())) {
      throw new TreelineError('conflict', 'The keychain did not let go of the key. Unlock it and try again.')
    }
    const shell = await this.#environments.loginShell()
    this.#key = undefined
    this.source = null
    const { own } = this.#environments
    this.offer(valueOf(own, 'ANTHROPIC_API_KEY') ? own : shell)
    this.emit('change')
  }

  /** A key that is meant for another base URL is not taken, or it would be sent to the wrong host. */
  lend(session: SessionRecord, env: Environment): void {
    const key = valueOf(env, 'ANTHROPIC_API_KEY')
    const url = valueOf(env, 'ANTHROPIC_BASE_URL')
    if (!(key ?? url) || (url ?? this.storedBaseUrl ?? null) !== baseUrlOf(session)) return
    if (key) {
      this.#bySession.set(session.id, key)
      this.#secrets.add(key)
    } else {
      this.#vouchedFor.add(session.id)
    }
    this.emit('change')
  }

  forget(id: SessionId): void {
    this.#bySession.delete(id)
    this.#vouchedFor.delete(id)
  }

  /** The environment for a new session: `env`, aimed at the default key's base URL if it brings neither. */
  async complete(env: Environment): Promise<Environment | undefined> {
    const [key, url] = [valueOf(env, 'ANTHROPIC_API_KEY'), valueOf(env, 'ANTHROPIC_BASE_URL')]
    if (url && !/^https?:$/.test(URL.parse(url)?.protocol ?? '')) {
      throw new TreelineError(
        'invalid',
        'ANTHROPIC_BASE_URL must be a whole address that starts with https:// or http://.',
      )
    }
    if (key) {
      checkKeyText(key)
      this.#secrets.add(key)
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
    const own = valueOf(env, 'ANTHROPIC_API_KEY')
    const [apiKey, source] = own ? [own, 'environment' as const] : [this.#key, this.source]
    if (!complete || !apiKey || !source) return undefined
    return { endpoint: { apiKey, baseUrl: valueOf(complete, 'ANTHROPIC_BASE_URL') ?? null }, source }
  }

  endpointOf(session: SessionRecord): Endpoint | undefined {
    const baseUrl = baseUrlOf(session)
    const takesDefault = baseUrl === this.baseUrl || this.#vouchedFor.has(session.id)
    const apiKey = this.#bySession.get(session.id) ?? (takesDefault ? this.#key : undefined)
    return apiKey ? { apiKey, baseUrl } : undefined
  }

  bequeath(): Keyring {
    const [key, source] = [this.#key, this.source]
    return {
      byDefault: key && source ? { key, source, baseUrl: this.#environmentBaseUrl } : undefined,
      bySession: Object.fromEntries(this.#bySession),
      vouchedFor: [...this.#vouchedFor],
    }
  }

  /** Before any agent runs. These keys are no news, so they resume no paused session. */
  inherit({ byDefault, bySession, vouchedFor }: Keyring): void {
    if (byDefault) {
      this.#key = byDefault.key
      this.source = byDefault.source
      this.#environmentBaseUrl = byDefault.baseUrl
      this.#secrets.add(byDefault.key)
    }
    for (const [id, key] of Object.entries(bySession)) {
      this.#bySession.set(id as SessionId, key)
      this.#secrets.add(key)
    }
    for (const id of vouchedFor) this.#vouchedFor.add(id as SessionId)
  }

  async #searchKeychainAndShell(): Promise<void> {
    const [stored, shell] = await Promise.all([this.#keychain.read(), this.#environments.loginShell()])
    if (this.#key) return
    this.#environmentBaseUrl = valueOf(shell, 'ANTHROPIC_BASE_URL')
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

export function hostOf(session: SessionRecord): string {
  return URL.parse(baseUrlOf(session) ?? '')?.host ?? 'api.anthropic.com'
}

function baseUrlOf(session: SessionRecord): string | null {
  return valueOf(session.env, 'ANTHROPIC_BASE_URL') ?? null
}
