import type { CustomisingResults } from '#shared/customising'
import { withoutCredentials } from '../environments'
import { resolveFolder } from '../folders'
import type { Parts } from '../parts'
import type { Handlers } from '../server/router'
import { openFolder } from './open-folder'

export function customisingHandlers({ settings, environments }: Parts): Handlers<keyof CustomisingResults> {
  return {
    'folders.open': async ({ path, target }, { commit }) => {
      settings.reload()
      const { editorCommand, terminalCommand } = settings.current
      const chosen = { editor: editorCommand, terminal: terminalCommand, 'file-manager': undefined }[target]
      const env = withoutCredentials(await environments.loginShell())
      await openFolder(await resolveFolder(path), target, chosen, env)
      return commit(() => null)
    },
  }
}
