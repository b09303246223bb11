import { join } from 'node:path'
import type { AgentId, SessionId } from '#shared/ids'
import type { Environment, SessionOptions } from '#shared/session-options'
import type { SessionFacts, Surroundings } from '../engine/facts'
import type { DataFolder } from '../local/data-folder'
import type { Store } from '../store/store'
import { withoutCredentials, type Environments } from './environments'
import type { SettingsFile } from './settings'

const MANUAL_FOLDER = join(import.meta.dirname, 'manual')

interface Dependencies {
  store: Store
  folder: DataFolder
  environments: Environments
  settings: SettingsFile
}

/** Gathers what a worker is told about a folder or a session. */
export class Facts {
  readonly #deps: Dependencies

  constructor(deps: Dependencies) {
    this.#deps = deps
  }

  surroundings(options: SessionOptions, env: Environment): Surroundings {
    const { store, folder, settings } = this.#deps
    return {
      options,
      // Lets the CLI in an agent's shell find this supervisor.
      env: { ...withoutCredentials(env), TREELINE_HOME: folder.root },
      trustedFolders: store.trust.folders(),
      models: settings.current.models,
      dataFolder: folder.root,
      manualFolder: MANUAL_FOLDER,
    }
  }

  session(id: SessionId, rootId?: AgentId): SessionFacts {
    const { store, folder, environments } = this.#deps
    const session = store.sessions.get(id)
    return {
      ...this.surroundings(session.options, environments.of(session)),
      id,
      serverSecrets: environments.serverSecretsOf(session),
      leadId: session.leadId,
      rootId: rootId ?? session.leadId,
      filesFolder: join(folder.sessionFiles, id),
    }
  }
}
