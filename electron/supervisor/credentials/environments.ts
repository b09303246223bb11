import { createHmac } from 'node:crypto'
import { EventEmitter } from 'node:events'
import { homedir } from 'node:os'
import { delimiter } from 'node:path'
import type { SessionId } from '#shared/ids'
import type { Item } from '#shared/inbox'
import { coded } from '#shared/language/coded'
import type { Environment } from '#shared/session-options'
import { processEnvironment } from '../../client/launch'
import { withSettingsRead } from '../../config/given-settings'
import { isServerSecret, PLAIN_VALUE, SECRET_NAME, splitSecrets } from '../../config/server-secrets'
import { keysIn } from '../store/secrets'
import type { SessionRecord } from '../store/sessions'
import type { Store } from '../store/store'
import type { AgentRef } from '../store/table'
import { profileStamp, readLoginShell } from './login-shell'

/** Credentials, and what only Treeline's own processes should see. */
const WITHHELD =
  /^(ANTHROPIC_(API_KEY|AUTH_TOKEN|CUSTOM_HEADERS)|ELECTRON_RUN_AS_NODE|TREELINE_NODE|NODE_CHANNEL_\w+)$/i

/** Variables that describe a terminal or a login. They differ in each, so the current values will do. */
const TERMINAL_VARIABLES = new RegExp(
  `^(${[
    '_|PWD|OLDPWD|SHLVL|PS[1-4]|PROMPT_COMMAND|LINES|COLUMNS|COLOR(TERM|FGBG)|LS_COLORS|LANG(UAGE)?|TMPDIR',
    'TERM(INFO|CAP)?|TMUX|TMUX_PANE|STY|WINDOW(ID|PATH)?|ZELLIJ|GPG_TTY|(GIT|SSH)_ASKPASS',
    'SSH_(AUTH_SOCK|AGENT_PID|CLIENT|CONNECTION|TTY)|(WAYLAND_)?DISPLAY|XAUTHORITY|(I3|SWAY)SOCK',
    'XDG_(SESSION_.*|SEAT.*|VTNR|RUNTIME_DIR|ACTIVATION_TOKEN|CURRENT_DESKTOP)|SESSION_MANAGER',
    'INVOCATION_ID|JOURNAL_STREAM|MANAGERPID|SYSTEMD_EXEC_PID|SECURITYSESSIONID|LaunchInstanceID|COMMAND_MODE',
    'FNM_MULTISHELL_PATH|TREELINE_(HOME|PROCESS)|WSL_INTEROP|SESSIONNAME|CHROME_DESKTOP|__CF.*',
    '(LC|TERM|TERMINAL|ITERM|KITTY|WEZTERM|ALACRITTY|GHOSTTY|KONSOLE|GNOME|VTE|WT|WARP|ZELLIJ|VSCODE)_.*',
    '(DBUS|XPC|GIO|DESKTOP|HYPRLAND|MEMORY_PRESSURE|STARSHIP|ATUIN|P9K|_P9K|POSH|DIRENV|__MISE)_.*',
  ].join('|')})$`,
)

function filtered(env: Environment, keeps: (name: string, value: string) => boolean): Environment {
  return Object.fromEntries(Object.entries(env).filter(([name, value]) => keeps(name, value)))
}

export function withoutCredentials(env: Environment): Environment {
  const keys = keysIn(env)
  return filtered(
    env,
    (name, value) => !WITHHELD.test(name) && !isServerSecret(name) && !keys.includes(value),
  )
}

export function apiCredentialsIn(env: Environment): Environment {
  return filtered(env, (name) => WITHHELD.test(name) && /^ANTHROPIC_/i.test(name))
}

/** The part of an environment that goes into the database. */
export function storedPart(env: Environment): Environment {
  return filtered(
    withoutCredentials(env),
    (name, value) =>
      /^(PATH|ANTHROPIC_BASE_URL)$/i.test(name) ||
      (/^CLAUDE_/i.test(name) && !SECRET_NAME.test(name) && PLAIN_VALUE.test(value)),
  )
}

/** What the file that a session's settings came from holds now, if it is still there. */
async function secretsInSettingsFile({
  options: { cwd, settingsFile },
}: SessionRecord): Promise<Environment> {
  const options = await withSettingsRead({ cwd, settings: settingsFile }).catch(() => ({ cwd }))
  return splitSecrets(options).secrets
}

/** 24 bits: enough to tell two shells apart, and too few to single out a password. */
function fingerprint(id: SessionId, name: string, value: string): string {
  return createHmac('sha256', id).update(`${name}=${value}`).digest('base64url').slice(0, 4)
}

/**
 * The environment of each session's tools. Values stay in memory, and the store has only their fingerprints, by
 * which a value that a restart lost is recognised in any shell that still has it. It emits `change` with a
 * session's new environment.
 */
export class Environments extends EventEmitter<{ change: [SessionId, Environment | undefined] }> {
  /** The environment of whoever started the supervisor. */
  readonly own: Environment
  readonly #store: Store
  readonly #known = new Map<SessionId, Environment>()
  #loginShell: { stamp: string; env: Promise<Environment> } | undefined
  #profile: Promise<Environment> | undefined

  constructor(own: Environment, store: Store) {
    super()
    this.own = own
    this.#store = store
  }

  get known(): ReadonlyMap<SessionId, Environment> {
    return this.#known
  }

  /** An app started from a dock or a menu has not seen the user's shell profile. */
  async loginShell(): Promise<Environment> {
    const stamp = await profileStamp(this.own.HOME ?? homedir())
    if (this.#loginShell?.stamp !== stamp)
      this.#loginShell = { stamp, env: readLoginShell(withoutCredentials(this.own)) }
    return { ...filtered(this.own, (name) => WITHHELD.test(name)), ...(await this.#loginShell.env) }
  }

  /** For a change that no profile shows, such as a version manager's new default. */
  forgetLoginShell(): void {
    this.#loginShell = undefined
  }

  /**
   * Where the window looks for outside agents. A profile may start PATH afresh, as Debian's does, and so lose
   * folders of the shell that opened Treeline. Those that npm adds for a project's scripts stay out.
   */
  async agentShell(): Promise<Environment> {
    const shell = await this.loginShell()
    if (!shell.PATH || !this.own.PATH) return shell
    const own = this.own.PATH.split(delimiter).filter((folder) => !folder.includes('node_modules'))
    return { ...shell, PATH: [...new Set([...shell.PATH.split(delimiter), ...own])].join(delimiter) }
  }

  /** Makes `env` the session's own from now on. */
  assign(session: SessionRecord, env: Environment): void {
    // An outside agent makes its own requests, with whatever key its shell had.
    const credentials = session.capabilities.modelRequests ? {} : apiCredentialsIn(env)
    const usable = {
      ...withoutCredentials(env),
      ...credentials,
      ...filtered(env, isServerSecret),
      ...session.env,
    }
    const unstored = Object.entries(usable).filter(
      ([name]) => !TERMINAL_VARIABLES.test(name) && !(name in session.env),
    )
    this.#store.sessions.setFingerprints(
      session.id,
      Object.fromEntries(unstored.map(([name, value]) => [name, fingerprint(session.id, name, value)])),
    )
    this.#remember(session.id, usable)
  }

  /** Adopts what the last supervisor knew of a session, unless that session has been deleted. */
  inherit(id: SessionId, env: Environment): void {
    if (this.#store.sessions.fingerprints(id)) this.#remember(id, env)
  }

  forget(id: SessionId): void {
    this.#known.delete(id)
    this.emit('change', id, undefined)
  }

  /** The known part of a session's environment. Only `restore` ensures that it is complete. */
  of(session: SessionRecord): Environment {
    return withoutCredentials(this.#complete(session))
  }

  /** The same, with the key of the shell that started the session, for an outside agent alone. */
  forOutsideAgent(session: SessionRecord): Environment {
    return { ...this.of(session), ...apiCredentialsIn(this.#complete(session)) }
  }

  /** The secrets that the session's options hold. Tools never see them under these names. */
  serverSecretsOf(session: SessionRecord): Environment {
    return filtered(this.#complete(session), isServerSecret)
  }

  #complete(session: SessionRecord): Environment {
    const known = this.#known.get(session.id)
    if (known) return known
    const isRecorded = this.#store.sessions.fingerprints(session.id) !== undefined
    const own = withoutCredentials(this.own)
    const base = isRecorded ? this.#recognised(session.id, own) : processEnvironment(own)
    // direnv and mise keep a copy of their shell's variables in these.
    const terminal = filtered(own, (name) => TERMINAL_VARIABLES.test(name) && !/^(DIRENV|__MISE)_/.test(name))
    return { ...terminal, ...base, ...session.env }
  }

  /** Takes from a client's shell the values that the session has lost, and resumes it if that is all. */
  offer(session: SessionRecord, env: Environment): void {
    if (!this.#store.sessions.fingerprints(session.id)) {
      // A session from format 4 has no fingerprints. It adopts this shell, but keeps its stored variables.
      const switches = storedPart(env)
      this.assign(
        session,
        filtered(env, (name) => !(name in switches)),
      )
    } else if (this.#missing(session).length > 0) {
      this.#remember(session.id, { ...this.#complete(session), ...this.#recognised(session.id, env) })
      const pause = this.#pauseOf(session.id)
      if (pause && this.#missing(session).length === 0) this.#store.items.resolve(pause, 'allowed')
    }
  }

  /**
   * Applies the user's answer to a pause. A missing variable is taken from `env` if it matches, or with
   * `replaces`.
   */
  settle(pause: Item, env: Environment = {}, { replaces = false } = {}): void {
    const session = this.#store.sessions.get(pause.sessionId)
    const missing = this.#missing(session)
    const found = replaces
      ? filtered(env, (name) => missing.includes(name))
      : this.#recognised(session.id, env)
    this.assign(session, { ...this.#complete(session), ...found })
  }

  /** Resolves once the agent's session has its own environment, or the user has said how to go on. */
  async restore(
    agent: AgentRef,
    signal: AbortSignal,
    waitFor: (pause: Item) => Promise<unknown>,
  ): Promise<void> {
    const { sessions, items } = this.#store
    const session = sessions.get(agent.sessionId)
    if (!sessions.fingerprints(session.id)) {
      // The profile alone, without what the shell that started the supervisor happened to have.
      this.offer(session, await (this.#profile ??= readLoginShell(processEnvironment(this.own))))
    }
    this.offer(session, this.own)
    if (this.#missing(session).length > 0) this.offer(session, await this.loginShell())
    if (this.#missing(session).length > 0) this.offer(session, await secretsInSettingsFile(session))
    for (let names; (names = this.#missing(session)).length > 0;) {
      signal.throwIfAborted()
      const input = { limit: 'environment', names } as const
      const why = coded('item.environment', { names })
      await waitFor(this.#pauseOf(session.id) ?? items.open(agent, { type: 'environment', input, why }))
    }
    // The pause may be the last supervisor's.
    const pause = this.#pauseOf(session.id)
    if (pause) items.resolve(pause, 'allowed')
  }

  #pauseOf(id: SessionId): Item | undefined {
    return this.#store.items.openInSession(id).find(({ type }) => type === 'environment')
  }

  #missing(session: SessionRecord): string[] {
    const env = this.#complete(session)
    return Object.keys(this.#store.sessions.fingerprints(session.id) ?? {})
      .filter((name) => !(name in env))
      .sort()
  }

  #recognised(id: SessionId, env: Environment): Environment {
    const fingerprints = this.#store.sessions.fingerprints(id) ?? {}
    return filtered(
      env,
      (name, value) => name in fingerprints && fingerprints[name] === fingerprint(id, name, value),
    )
  }

  #remember(id: SessionId, env: Environment): void {
    this.#store.secrets.addEnvironment(env)
    this.#store.afterCommit(() => {
      this.#known.set(id, env)
      this.emit('change', id, env)
    })
  }
}
