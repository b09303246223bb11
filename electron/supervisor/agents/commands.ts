import { EventEmitter } from 'node:events'
import { NO_OUTPUT, patched, type BackgroundCommand, type Output } from '#shared/commands'
import type { SessionId } from '#shared/ids'
import type { CommandProgress, RunningCommand } from '../../runtimes/host'
import type { Secrets } from '../store/secrets'
import type { AgentRef } from '../store/table'

/** How many commands that have ended stay listed, in one session and in all. */
const ENDED_IN_SESSION = 5
const ENDED_IN_ALL = 100

interface Listed {
  command: BackgroundCommand
  output: Output
}

/** The background commands that workers report, with their last output. In memory only, as they end with it. */
export class Commands extends EventEmitter<{ change: [SessionId] }> {
  readonly #secrets: Secrets
  /** Oldest first. */
  #listed: Listed[] = []

  constructor(secrets: Secrets) {
    super()
    this.setMaxListeners(0)
    this.#secrets = secrets
  }

  /** Oldest first, with the last few that have ended. */
  list(sessionId: SessionId): BackgroundCommand[] {
    return this.#listed.map(({ command }) => command).filter((each) => each.sessionId === sessionId)
  }

  running(sessionId: SessionId): BackgroundCommand[] {
    return this.list(sessionId).filter(({ endedAt }) => endedAt === null)
  }

  outputOf(command: BackgroundCommand): Output {
    return this.#listed.find((each) => each.command === command)?.output ?? NO_OUTPUT
  }

  /** Takes all that an agent has running. Its other commands have ended. */
  setRunning({ id: agentId, sessionId }: AgentRef, running: readonly RunningCommand[]): void {
    const known = this.running(sessionId).filter((each) => each.agentId === agentId)
    for (const each of known) if (!running.some(({ id }) => id === each.id)) each.endedAt = Date.now()
    for (const { id, command, startedAt = Date.now() } of running) {
      if (known.some((each) => each.id === id)) continue
      const fresh = { id, sessionId, agentId, command: this.#secrets.blank(command), startedAt }
      this.#listed.push({
        command: { ...fresh, endedAt: null, exitCode: null, addresses: [] },
        output: NO_OUTPUT,
      })
    }
    this.#forgetOld(sessionId)
    this.emit('change', sessionId)
  }

  progress(agentId: string, id: string, { patch, addresses, exitCode }: CommandProgress): void {
    const listed = this.#listed.find(({ command }) => command.agentId === agentId && command.id === id)
    if (!listed) return
    listed.output = patched(listed.output, this.#secrets.blankOutput(patch))
    listed.command.addresses = addresses.filter((each) => this.#secrets.blankLine(each) === each)
    listed.command.exitCode = exitCode
    this.emit('change', listed.command.sessionId)
  }

  #forgetOld(sessionId: SessionId): void {
    const ended = this.#listed
      .filter(({ command }) => command.endedAt !== null)
      .sort((a, b) => Number(b.command.endedAt) - Number(a.command.endedAt))
    const old = new Set([
      ...ended.filter(({ command }) => command.sessionId === sessionId).slice(ENDED_IN_SESSION),
      ...ended.slice(ENDED_IN_ALL),
    ])
    this.#listed = this.#listed.filter((each) => !old.has(each))
  }
}
