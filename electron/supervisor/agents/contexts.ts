import { join } from 'node:path'
import type { AgentId, SessionId } from '#shared/ids'
import type { Environment, SessionOptions } from '#shared/session-options'
import type { SessionContext, FolderContext } from '../../runtimes/runtime'
import type { DataFolder } from '../../client/data-folder'
import type { Store } from '../store/store'
import { withoutCredentials, type Environments } from '../credentials/environments'
import type { SettingsFile } from '../settings/settings'

interface Dependencies {
  store: Store
  folder: DataFolder
  programs: string
  environments: Environments
  settings: SettingsFile
}

/** Gathers what a worker is told about a folder or a session. */
export class Contexts {
  readonly #deps: Dependencies

  constructor(deps: Dependencies) {
    this.#deps = deps
  }

  folder(options: SessionOptions, env: Environment): FolderContext {
    const { store, folder, programs, settings } = this.#deps
    return {
      options,
      // Lets the CLI in an agent's shell find this supervisor.
      env: { ...withoutCredentials(env), TREELINE_HOME: folder.root },
      trustedFolders: store.trust.folders(),
      models: settings.current.models,
      dataFolder: folder.root,
      manualFolder: join(programs, 'manual'),
    }
  }

  session(id: SessionId, rootId?: AgentId): SessionContext {
    const { store, folder, environments } = this.#deps
    const session = store.sessions.get(id)
    return {
      ...this.folder(session.options, environments.of(session)),
      id,
      serverSecrets: environments.serverSecretsOf(session),
      leadId: session.leadId,
      rootId: rootId ?? session.leadId,
      filesFolder: join(folder.sessionFiles, id),
    }
  }
}
