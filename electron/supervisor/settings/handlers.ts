import type { CustomisingResults } from '#shared/customising'
import { TreelineError } from '#shared/errors'
import type { SettingsReport } from '#shared/settings'
import { listRuleFiles } from '../../config/rule-files'
import { addRules, removeRule } from '../../config/save-rules'
import { settingsPlaces } from '../../config/settings'
import { faultOfRule } from '../../config/settings-file'
import { withoutCredentials } from '../credentials/environments'
import { resolveFolder } from '../agents/folders'
import type { Parts } from '../parts'
import type { Handlers } from '../server/router'
import { contextOf } from './context'
import { definitionHandlers } from './definition-handlers'
import { openFolder } from './open-folder'
import { trustHandlers } from './trust'

const DEFAULT_BASE_URL = 'https://api.anthropic.com'

export function customisingHandlers(parts: Parts): Handlers<keyof CustomisingResults> {
  const { settings, environments, credentials } = parts

  async function reportSettings(): Promise<SettingsReport> {
    await credentials.findDefault()
    const file = settings.inspect()
    // An address may carry a gateway's password.
    const url = (credentials.baseUrl ?? DEFAULT_BASE_URL).replace(/\/\/[^/]*@/, '//')
    return { ...file, baseUrl: { url, source: credentials.baseUrlSource }, workspace: credentials.workspace }
  }

  async function checkRuleFile(cwd: string, path: string): Promise<void> {
    const places = await settingsPlaces(await contextOf(parts, cwd))
    if (places.some((place) => place.path === path && place.scope !== 'managed')) return
    throw new TreelineError('invalid', `${path} is not one of the project’s or your own settings files.`)
  }

  return {
    ...definitionHandlers(parts),
    ...trustHandlers(parts),

    'settings.get': reportSettings,
    'settings.update': async ({ patch }, { commit }) => {
      await settings.save(patch)
      const report = await reportSettings()
      return commit(() => report)
    },
    'key.remove': async (_params, { commit }) => {
      await credentials.remove()
      return commit(() => null)
    },

    'permissions.listRules': async ({ cwd }) => listRuleFiles(await contextOf(parts, cwd)),
    'permissions.addRule': async ({ cwd, path, verdict, rule }, { commit }) => {
      const fault = faultOfRule(rule, verdict)
      if (fault) throw new TreelineError('invalid', fault)
      await checkRuleFile(cwd, path)
      await addRules(path, verdict, [rule])
      return commit(() => null)
    },
    'permissions.removeRule': async ({ cwd, path, verdict, rule }, { commit }) => {
      await checkRuleFile(cwd, path)
      await removeRule(path, verdict, rule)
      return commit(() => null)
    },

    'folders.open': async ({ path, target }, { commit }) => {
      const { editorCommand, terminalCommand } = settings.inspect().values
      const chosen = { editor: editorCommand, terminal: terminalCommand, 'file-manager': undefined }[target]
      const env = withoutCredentials(await environments.loginShell())
      await openFolder(await resolveFolder(path), target, chosen, env)
      return commit(() => null)
    },
  }
}
