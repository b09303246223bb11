import { invalid, TreelineError } from '#shared/errors'
import { word } from '#shared/language/coded'
import type { SettingsReport } from '#shared/settings'
import { addRules, listRuleFiles, removeRule } from '../../../config/rule-files'
import { settingsPlaces } from '../../../config/settings'
import { faultOfRule } from '../../../config/settings-file'
import type { Handlers } from '../router'
import type { Modules } from '../modules'

const DEFAULT_BASE_URL = 'https://api.anthropic.com'

export function settingsHandlers(modules: Modules): Handlers<'settings' | 'config' | 'permissions'> {
  const { settings, credentials, configuration, sessions, pool } = modules

  async function reportSettings(): Promise<SettingsReport> {
    await credentials.findDefault()
    const file = settings.inspect()
    // An address may carry a gateway's password.
    const url = (credentials.baseUrl ?? DEFAULT_BASE_URL).replace(/\/\/[^/]*@/, '//')
    return { ...file, baseUrl: { url, source: credentials.baseUrlSource }, workspace: credentials.workspace }
  }

  async function checkRuleFile(cwd: string, path: string): Promise<void> {
    const places = await settingsPlaces(await configuration.context(cwd))
    if (places.some((place) => place.path === path && place.scope !== 'managed')) return
    throw invalid('settings.foreignFile', { path })
  }

  return {
    'settings.get': reportSettings,
    'settings.update': async ({ patch }, { commit }) => {
      await settings.save(patch)
      const report = await reportSettings()
      return commit(() => report)
    },
    'config.inspect': async ({ options, env }) =>
      pool.anyWorker.inspect(await sessions.folderContext(options, env)),
    'permissions.check': async ({ tool, input, options, env }) => {
      const decision = await pool.anyWorker.check(
        { name: tool, input },
        await sessions.folderContext(options, env),
      )
      return { ...decision, reason: word(decision.why) }
    },
    'permissions.listRules': async ({ cwd }) => listRuleFiles(await configuration.context(cwd)),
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
  }
}
