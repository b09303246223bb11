import { randomUUID } from 'node:crypto'
import { join } from 'node:path'
import type { Client } from '#shared/client'
import { TreelineError } from '#shared/errors'
import { shortId } from '#shared/ids'
import { isOutage, type Item } from '#shared/inbox'
import { word } from '#shared/language/coded'
import type { Method, Params, Results } from '#shared/methods'
import type { Environment } from '#shared/session-options'
import type { Session } from '#shared/sessions'
import { connect } from '../client/connect'
import { dataFolderOf } from '../client/data-folder'
import { ensureSupervisor } from '../client/supervisor-process'
import { chosenMachine } from './machine'
import { refusal, warn } from './output'

/** The methods that change nothing. The build lists them, since `METHODS` would bring every schema with it. */
declare const QUERIES: Method[]

/** Enough for bad luck, while a request that crashes every supervisor still comes to an end. */
const MAX_LOSSES_IN_A_ROW = 10
/** A connection that has lasted this long starts the count afresh, so a long wait outlasts any number. */
const STEADY_AFTER_MS = 60_000
const ALERT_POLL_MS = 5000

/** The command line's way to the supervisor. It starts one when first needed, and again after a crash. */
export class Supervisor {
  /** The machines that were left out of an answer. */
  readonly unanswered = new Set<string>()
  #client: Client | undefined
  #saidGoodbye = false

  /** A request that a crash left unanswered is sent again under the same id, so it acts once. */
  async call<M extends Method>(method: M, params: Params<M>): Promise<Results[M]> {
    if (!QUERIES.includes(method)) refuseInAgentShell()
    const id = randomUUID()
    const sent = { machine: chosenMachine(), ...params }
    const { result, unanswered = [] } = await this.persist((client) => client.ask(method, sent, id))
    const names = unanswered.filter((name) => !this.unanswered.has(name))
    if (names.length > 0) warn(`No answer came from ${word(names)}. "treeline machines" says why.`)
    for (const name of names) this.unanswered.add(name)
    return result
  }

  async machineOf(id: string): Promise<string | null> {
    return (await this.call('sessions.get', { id })).machine
  }

  /** Whether this is the shell of a Claude Code in a terminal, whose prompts may be in the inbox. */
  async watchesThisShell(): Promise<boolean> {
    const id = process.env.CLAUDE_CODE_SESSION_ID
    if (!id) return false
    const sessions = await this.call('sessions.list', { machine: null })
    return sessions.some(({ watched, sourceId }) => watched && sourceId === id)
  }

  /**
   * Waits until each session needs its user or has nothing left running, and says if the API holds one up.
   * `deadline` is on the clock of `performance.now`.
   */
  async wait(ids: string[], deadline?: number): Promise<Session[]> {
    const told = new Set<string>()
    const tell = (items: Item[]): void => {
      for (const { sessionId, reason } of items.filter(isOutage)) {
        if (told.has(sessionId) || !ids.some((id) => sessionId.startsWith(id))) continue
        told.add(sessionId)
        warn(`Session ${shortId(sessionId)}: ${reason}`)
      }
    }
    // A lost connection is for the wait itself to deal with.
    const timer = setInterval(
      () => void this.#client?.call('inbox.list', { sessions: ids }).then(tell, () => undefined),
      ALERT_POLL_MS,
    )
    try {
      return await this.persist(
        (client) =>
          client.call('sessions.wait', {
            ids,
            timeoutSeconds: secondsUntil(deadline),
            machine: chosenMachine(),
          }),
        ids,
      )
    } finally {
      clearInterval(timer)
    }
  }

  /**
   * Runs `work`, and starts it over on a new connection if this one is lost other than by a shutdown. Losses do
   * not count against it for as long as one of the `awaited` sessions gets on between them.
   */
  async persist<T>(work: (client: Client) => Promise<T>, awaited: string[] = []): Promise<T> {
    for (let losses = 0, lastChange = 0; ;) {
      // Outside the `try`, since `reach` has been patient enough by the time that it fails.
      const connecting = this.#client ?? this.#connect(await reach())
      const since = Date.now()
      try {
        this.#client = await connecting
        const change = losses > 0 ? await lastChangeIn(this.#client, awaited) : 0
        if (change > lastChange) [losses, lastChange] = [1, change]
        return await work(this.#client)
      } catch (error) {
        if (!(error instanceof TreelineError && error.code === 'disconnected')) throw error
        if (this.#saidGoodbye) throw gone('The supervisor was shut down.')
        losses = Date.now() - since < STEADY_AFTER_MS ? losses + 1 : 1
        if (losses === MAX_LOSSES_IN_A_ROW) {
          throw gone(
            `The supervisor was lost ${losses} times in a row. Its log is ${dataFolderOf(process.env).log}.`,
          )
        }
        this.disconnect()
      }
    }
  }

  disconnect(): void {
    this.#client?.close()
    this.#client = undefined
  }

  async #connect(url: string): Promise<Client> {
    const client = await connect(url)
    client.on('goodbye', () => (this.#saidGoodbye = true))
    return client
  }
}

export function deadlineIn(seconds: number | undefined): number | undefined {
  return seconds === undefined ? undefined : performance.now() + seconds * 1000
}

export function secondsUntil(deadline: number | undefined): number | undefined {
  return deadline === undefined ? undefined : Math.max(0, deadline - performance.now()) / 1000
}

export function reach(): Promise<string> {
  const script = join(import.meta.dirname, 'supervisor.js')
  return ensureSupervisor({ node: process.execPath, script, env: process.env })
}

async function lastChangeIn(client: Client, ids: string[]): Promise<number> {
  const sessions = await Promise.all(
    ids.map((id) => client.call('sessions.get', { id, machine: chosenMachine() })),
  )
  return Math.max(0, ...sessions.map(({ updatedAt }) => updatedAt))
}

function gone(how: string): TreelineError {
  return refusal('disconnected', `${how} Unfinished sessions resume when it next starts.`)
}

/** What a session started from here hands to its tools. */
export function clientEnvironment(): Environment {
  return process.env as Environment
}

export function isAgentShell(): boolean {
  return process.env.TREELINE_AGENT_ID !== undefined
}

/** An agent that could run `treeline allow` would answer its own prompts. */
export function refuseInAgentShell(): void {
  if (isAgentShell()) {
    throw refusal(
      'conflict',
      "Inside an agent's shell, treeline only looks. Ask the user to run this command.",
    )
  }
}
