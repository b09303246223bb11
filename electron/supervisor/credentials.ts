import { EventEmitter } from 'node:events'
import type { SessionId } from '#shared/ids'
import type { AppInfo } from '#shared/protocol'
import type { Environment } from '#shared/session-options'
import type { Endpoint } from '../engine/host'
import type { SessionRecord } from '../store/sessions'
import type { Environments } from './environments'
import type { Keychain } from './keychain'

/** A shorter key is a placeholder for a gateway, and may well be an ordinary word. */
const MIN_SECRET_LENGTH = 16

function valueOf(env: Environment, name: string): string | undefined {
  const value = env[name]?.trim()
  return value === '' ? undefined : value
}

/**
 * API keys, which live only here and in the keychain. A session uses the key of the client that started or
 * last messaged it, and otherwise the default one. It emits `change` when a key arrives.
 */
export class Credentials extends EventEmitter<{ change: [] }> {
  source: AppInfo['keySource'] = null
  /** Where the default key goes. Null is the SDK's default. */
  baseUrl: string | null
  #key: string | undefined
  #search: Promise<void> | undefined
  readonly #bySession = new Map<SessionId, string>()
  readonly #keychain: Keychain
  readonly #environments: Environments

  constructor(keychain: Keychain, environments: Environments) {
    super()
    this.setMaxListeners(0)
    this.#keychain = keychain
    this.#environments = environments
    this.baseUrl = valueOf(environments.own, 'ANTHROPIC_BASE_URL') ?? null
    this.offer(environments.own)
  }

  /** Looks for a default key in the slow places, once, and only if none is at hand. */
  async findDefault(): Promise<void> {
    if (!this.#key) await (this.#search ??= this.#searchKeychainAndShell())
  }

  /** Makes the key in `env`, if it has one, the default. */
  offer(env: Environment): void {
    const key = valueOf(env, 'ANTHROPIC_API_KEY')
    if (!key) return
    this.baseUrl = valueOf(env, 'ANTHROPIC_BASE_URL') ?? null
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

  lend(id: SessionId, env: Environment): void {
    const key = valueOf(env, 'ANTHROPIC_API_KEY')
    if (!key) return
    this.#bySession.set(id, key)
    this.emit('change')
  }

  /** The environment for a new session: `env`, aimed at the default key's base URL if it brings neither. */
  async complete(env: Environment): Promise<Environment | undefined> {
    if (valueOf(env, 'ANTHROPIC_API_KEY')) return env
    await this.findDefault()
    if (!this.#key) return undefined
    const baseUrl = valueOf(env, 'ANTHROPIC_BASE_URL') ?? this.baseUrl
    return baseUrl ? { ...env, ANTHROPIC_BASE_URL: baseUrl } : env
  }

  endpointOf(session: SessionRecord): Endpoint | undefined {
    const apiKey = this.#keyOf(session.id)
    return apiKey ? { apiKey, baseUrl: baseUrlOf(session) } : undefined
  }

  /** A tool may come across the key in a file or a process list, and it must still not be stored. */
  redact<T>(id: SessionId, value: T): T {
    const key = this.#keyOf(id)
    if (value === undefined || !key || key.length < MIN_SECRET_LENGTH) return value
    const json = JSON.stringify(value)
    return json.includes(key) ? (JSON.parse(json.replaceAll(key, '[API key withheld]')) as T) : value
  }

  #keyOf(id: SessionId): string | undefined {
    return this.#bySession.get(id) ?? this.#key
  }

  async #searchKeychainAndShell(): Promise<void> {
    const [stored, shell] = await Promise.all([this.#keychain.read(), this.#environments.loginShell()])
    if (this.#key) return
    this.baseUrl = valueOf(shell, 'ANTHROPIC_BASE_URL') ?? null
    if (stored) this.#setDefault(stored, 'keychain')
    else this.offer(shell)
  }

  #setDefault(key: string, source: AppInfo['keySource']): void {
    this.#key = key
    this.source = source
    this.emit('change')
  }
}

function baseUrlOf(session: SessionRecord): string | null {
  return valueOf(session.env, 'ANTHROPIC_BASE_URL') ?? null
}
