import { setTimeout as delay } from 'node:timers/promises'
import type { SessionId } from '#shared/ids'
import type { Environment } from '#shared/session-options'
import type { SessionRecord } from '../store/sessions'

const LOGIN_SHELL_TIMEOUT_MS = 10_000

/** Credentials, and what only Treeline's own processes should see. */
const WITHHELD = /^(ANTHROPIC_(API_KEY|AUTH_TOKEN)|ELECTRON_RUN_AS_NODE|TREELINE_NODE|NODE_CHANNEL_\w+)$/i
const SECRET_NAME = /KEY|SECRET|PASS|CREDENTIAL|AUTH|HEADER|CERT|COOKIE|TOKEN(?!S)/i
const STORED = /^(PATH|ANTHROPIC_BASE_URL|CLAUDE_\w+)$/i

export function withoutCredentials(env: Environment): Environment {
  const key = env.ANTHROPIC_API_KEY?.trim()
  return Object.fromEntries(
    Object.entries(env).filter(([name, value]) => !WITHHELD.test(name) && !(key && value === key)),
  )
}

/** The part of an environment that goes into the database. */
export function storedPart(env: Environment): Environment {
  return Object.fromEntries(
    Object.entries(withoutCredentials(env)).filter(([name]) => STORED.test(name) && !SECRET_NAME.test(name)),
  )
}

/** The environment of each session's tools: its client's while this supervisor lasts, then mostly our own. */
export class Environments {
  readonly own: Environment
  readonly #bySession = new Map<SessionId, Environment>()
  #loginShell: Promise<Environment> | undefined

  constructor(own: Environment) {
    this.own = own
  }

  /** An app started from a dock or a menu has not seen the user's shell profile. */
  loginShell(): Promise<Environment> {
    this.#loginShell ??= Promise.race([
      import('shell-env').then(({ shellEnv }) => shellEnv()).catch(() => ({})),
      delay(LOGIN_SHELL_TIMEOUT_MS, {}, { ref: false }),
    ]).then((env) => ({ ...this.own, ...env }))
    return this.#loginShell
  }

  remember(id: SessionId, env: Environment): void {
    this.#bySession.set(id, withoutCredentials(env))
  }

  forget(id: SessionId): void {
    this.#bySession.delete(id)
  }

  of(session: SessionRecord): Environment {
    const remembered = this.#bySession.get(session.id)
    if (remembered) return remembered
    // A switch that the session was started without must not come from the supervisor's environment either.
    const switches = storedPart(this.own)
    const rest = Object.entries(withoutCredentials(this.own)).filter(([name]) => !(name in switches))
    return { ...Object.fromEntries(rest), ...session.env }
  }
}
