import type { RuleFile } from '#shared/customising'
import type { Problem } from '#shared/definitions'
import type { Context } from './context'
import { settingsPlaces } from './settings'
import { faultOfRule, readSettingsFile } from './settings-file'

/** The rules that bear on a folder, file by file and highest priority first, with those that are not in force. */
export async function listRuleFiles(context: Context): Promise<RuleFile[]> {
  const files = (await settingsPlaces(context)).map(async (place): Promise<RuleFile[]> => {
    const { path, scope, onlyRestricts } = place
    const found: Problem[] = []
    const file = await readSettingsFile(place, { ...context, problems: found })
    if (!file && (scope === 'managed' || onlyRestricts)) return []
    const inForce = file?.rules.filter(({ verdict }) => !onlyRestricts || verdict !== 'allow') ?? []
    const rules = inForce.map(({ verdict, text }) => ({
      verdict,
      text,
      fault: faultOfRule(text, verdict),
      awaitsTrust: verdict === 'allow' && scope === 'project' && !context.trusted,
    }))
    const problems = found.filter(({ coded }) => coded.code !== 'settings-file.rule')
    return [{ path, scope, rules, problems }]
  })
  return (await Promise.all(files)).flat()
}
