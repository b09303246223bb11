import type { SessionConfigOption, SessionModeState } from '@agentclientprotocol/sdk/unstable'
import { Mutex } from 'async-mutex'
import { z } from 'zod'
import { conflict } from '#shared/errors'
import { AGENTS_CHOICE, EFFORTS, type Effort } from '#shared/models'
import type { Offer } from '#shared/offer'
import { PERMISSION_MODES, type PermissionMode } from '#shared/permissions'
import { foldName } from '#shared/text'
import type { Connection } from './connection'

/** The agents' names for a mode in which they ask before they change anything. */
const ASKING = ['default', 'read-only', 'ask']

/**
 * For each of Treeline's modes, the agents' modes that allow no more, best first. Where that is one that asks,
 * Treeline makes up the difference as it answers. Codex's `workspace-write` is missing: it also runs commands.
 * So are Gemini CLI's `autoEdit` and `yolo`, which it refuses in a folder that it has not been told to trust.
 */
function candidates(mode: PermissionMode, asking: string[]): string[] {
  return {
    default: asking,
    acceptEdits: ['acceptEdits', ...asking],
    plan: ['plan', 'read-only'],
    auto: ['auto', 'agent'],
    dontAsk: asking,
    bypassPermissions: ['bypassPermissions', 'agent-full-access', ...asking],
  }[mode]
}

/** What came before config options. Gemini CLI has nothing else. */
const modelsSchema = z.object({
  currentModelId: z.string(),
  availableModels: z.array(
    z.object({ modelId: z.string(), name: z.string(), description: z.string().nullish() }),
  ),
})

export interface Advertised {
  configOptions?: SessionConfigOption[] | null
  modes?: SessionModeState | null
  models?: unknown
}

interface Setting {
  current: string
  choices: Offer['models']
  /** Undefined for one that has a method of its own. */
  configId?: string
}

type Category = 'mode' | 'model' | 'thought_level'

/** One session's mode, model and effort: what the agent offers, what it has now, and how to change that. */
export class Settings {
  readonly #connection: Connection
  readonly #sessionId: string
  readonly #agent: string
  readonly #asking: string[]
  readonly #settings = new Map<Category, Setting>()
  readonly #changing = new Mutex()

  /** `asksIn` is a mode that is known to ask only because of how the agent was started. */
  constructor(connection: Connection, sessionId: string, agent: string, asksIn: string | undefined) {
    this.#connection = connection
    this.#sessionId = sessionId
    this.#agent = agent
    this.#asking = asksIn ? [asksIn] : ASKING
  }

  get model(): string {
    return this.#settings.get('model')?.current ?? AGENTS_CHOICE
  }

  get effort(): Effort | null {
    return EFFORTS.find((effort) => effort === this.#settings.get('thought_level')?.current) ?? null
  }

  get agentMode(): string | undefined {
    return this.#settings.get('mode')?.current
  }

  /** Whether a change of Treeline's own is under way. */
  get isChanging(): boolean {
    return this.#changing.isLocked()
  }

  get offer(): Pick<Offer, 'models' | 'modes' | 'efforts'> {
    return {
      models: this.#settings.get('model')?.choices ?? [],
      modes: PERMISSION_MODES.filter((mode) => this.#agentModeFor(mode) !== undefined),
      efforts: EFFORTS.filter((effort) => this.#offers('thought_level', effort)),
    }
  }

  learn({ configOptions, modes, models }: Advertised): void {
    if (modes) {
      const choices = modes.availableModes.map(({ id, name }) => ({ id, name }))
      this.#settings.set('mode', { current: modes.currentModeId, choices })
    }
    const listed = modelsSchema.safeParse(models).data
    if (listed) {
      const choices = listed.availableModels.map((model) => choice(model.modelId, model))
      this.#settings.set('model', { current: listed.currentModelId, choices })
    }
    // Another model may have no efforts at all.
    if (configOptions) this.#settings.delete('thought_level')
    for (const category of ['mode', 'model', 'thought_level'] as const) {
      const option = configOptions?.find((each) => (each.category ?? each.id) === category)
      if (option?.type !== 'select') continue
      const options = option.options.flatMap((each) => ('options' in each ? each.options : [each]))
      const choices = options.map((each) => choice(each.value, each))
      this.#settings.set(category, { current: option.currentValue, choices, configId: option.id })
    }
  }

  learnMode(current: string): void {
    const mode = this.#settings.get('mode')
    if (mode) mode.current = current
  }

  /** Throws unless the agent then allows no more than the mode does. */
  setMode(mode: PermissionMode): Promise<void> {
    return this.#changing.runExclusive(async () => {
      const id = this.#agentModeFor(mode)
      if (id) await this.#set('mode', id)
      if (id !== null && (id === undefined || this.agentMode !== id))
        throw conflict('acp.noMode', { agent: this.#agent, mode })
    })
  }

  /** A name that is not listed is still tried, since an agent may know more than it lists. */
  setModel(name: string, isFirst: boolean): Promise<void> {
    return this.#changing.runExclusive(async () => {
      const models = this.#settings.get('model')?.choices ?? []
      const listed = models.find((model) => [model.id, model.name].map(foldName).includes(foldName(name)))
      if (name === AGENTS_CHOICE && !listed) return
      const refusal = conflict('acp.noModel', { agent: this.#agent, model: name })
      if (models.length === 0) throw refusal
      // A resumed Claude Code can name the conversation's last model, and yet run its default one.
      const insists = isFirst && name !== AGENTS_CHOICE
      await this.#set('model', listed?.id ?? name, insists).catch((error: unknown) => {
        throw listed || this.#connection.signal.aborted ? error : refusal
      })
    })
  }

  setEffort(effort: Effort | null): Promise<void> {
    return this.#changing.runExclusive(async () => {
      const id = effort ?? AGENTS_CHOICE
      if (this.#offers('thought_level', id)) await this.#set('thought_level', id)
      else if (effort) throw conflict('acp.noEffort', { agent: this.#agent, effort })
    })
  }

  /** Null if the agent's mode can stay as it is, and undefined if it has none that fits. */
  #agentModeFor(mode: PermissionMode): string | null | undefined {
    if (!this.#settings.has('mode')) return mode === 'plan' || mode === 'auto' ? undefined : null
    const isOffered = (id: string): boolean => this.#offers('mode', id)
    // An agent that never asks may run commands even while it plans.
    if (mode === 'plan' && !this.#asking.some(isOffered)) return undefined
    const id = candidates(mode, this.#asking).find(isOffered)
    return id ?? (mode === 'bypassPermissions' ? null : undefined)
  }

  #offers(category: Category, id: string): boolean {
    return this.#settings.get(category)?.choices.some((each) => each.id === id) ?? false
  }

  async #set(category: Category, value: string, insists = false): Promise<void> {
    const setting = this.#settings.get(category)
    if (!setting || (setting.current === value && !insists)) return
    const connection = this.#connection
    const { agent } = connection
    const { configId } = setting
    const sessionId = this.#sessionId
    if (configId) {
      this.learn(
        await connection.promptly(agent.request('session/set_config_option', { sessionId, configId, value })),
      )
      return
    }
    await connection.promptly(
      category === 'mode'
        ? agent.request('session/set_mode', { sessionId, modeId: value })
        : agent.request('session/set_model', { sessionId, modelId: value }),
    )
    setting.current = value
  }
}

function choice(
  id: string,
  { name, description }: { name: string; description?: string | null },
): Offer['models'][number] {
  return { id, name, ...(description && { description }) }
}
