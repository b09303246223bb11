import type { SessionUpdate } from '@agentclientprotocol/sdk/unstable'
import { BASIC_CAPABILITIES, only, type Capability } from '#shared/capabilities'
import type { Offer } from '#shared/offer'
import type { PermissionMode } from '#shared/permissions'
import { notice } from '#shared/transcript'
import type { Facts, Host, RunSettings } from '../host'
import type { Program } from '../runtime'
import type { Connection } from './connection'
import { explain } from './outcome'
import type { Recorder } from './recorder'
import type { Settings } from './settings'

interface Dependencies {
  connection: Connection
  program: Program
  settings: Settings
  lead: Recorder
  extras: Pick<Offer, 'commands' | 'limits'>
  /** False for a fork or a retry, whose offer is not the session's. */
  speaksForSession: boolean
}

/** Keeps the agent at the settings that the user chose, and the supervisor told of what the agent has and offers. */
export class SettingsSync {
  readonly #deps: Dependencies
  readonly #capabilities = new Set(BASIC_CAPABILITIES)
  #chosen: Partial<RunSettings> = {}
  #published = ''

  constructor(deps: Dependencies) {
    this.#deps = deps
  }

  /** Throws if the mode cannot be had. So it does for a model or an effort, unless the agent has begun its work. */
  async apply(host: Host, wanted: RunSettings, hasBegun: boolean): Promise<void> {
    const { connection, program, settings } = this.#deps
    const before = this.#chosen
    const warn = async (error: unknown): Promise<void> => {
      if (connection.signal.aborted || !hasBegun) throw error
      await host.append([notice('warning', explain(error, program))])
      await host.remember({ settings: { effort: settings.effort } })
    }
    this.#chosen = wanted
    const isNewModel = wanted.modelId !== before.modelId
    if (isNewModel) await settings.setModel(wanted.modelId, !before.modelId).catch(warn)
    if (isNewModel || wanted.effort !== before.effort) await settings.setEffort(wanted.effort).catch(warn)
    await this.publish()
    await settings.setMode(this.#chosen.mode ?? wanted.mode)
    if (settings.model !== wanted.modelId) await host.remember({ settings: { modelId: settings.model } })
  }

  /** Ends the agent if it will not go to the mode. */
  enforce(mode: PermissionMode): void {
    const { connection, program, settings } = this.#deps
    this.#chosen = { ...this.#chosen, mode }
    settings.setMode(mode).catch((error: unknown) => connection.fail(explain(error, program)))
  }

  async learn(update: SessionUpdate): Promise<void> {
    const { settings } = this.#deps
    const { agentMode, model } = settings
    if (update.sessionUpdate === 'current_mode_update') settings.learnMode(update.currentModeId)
    if (update.sessionUpdate === 'config_option_update') settings.learn(update)
    await this.publish()
    if (settings.isChanging) return
    if (settings.model !== model) await this.#remember({ settings: { modelId: settings.model } })
    if (settings.agentMode === agentMode) return
    // It may start to plan by itself, if someone is there to approve. From any other mode it is brought back.
    if (settings.agentMode === 'plan' && this.#chosen.mode !== 'dontAsk')
      await this.#remember({ settings: { mode: 'plan' } })
    else if (this.#chosen.mode) this.enforce(this.#chosen.mode)
  }

  /** Tells the supervisor what the agent offers, if that has changed. */
  async publish(...more: Capability[]): Promise<void> {
    const { settings, extras, speaksForSession } = this.#deps
    for (const capability of more) this.#capabilities.add(capability)
    const offer = { ...settings.offer, commands: extras.commands, limits: extras.limits }
    const facts = { offer, capabilities: only(...this.#capabilities) }
    const text = JSON.stringify(facts)
    if (speaksForSession && text !== this.#published && (await this.#remember(facts))) this.#published = text
  }

  /** False if the lead has no run to say it in. */
  async #remember(facts: Facts): Promise<boolean> {
    const { lead } = this.#deps
    if (!lead.run) return false
    await lead.write(({ host }) => host.remember(facts))
    return true
  }
}
