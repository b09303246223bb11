import type { RuleFile } from '#shared/customising'
import type { Problem } from '#shared/definitions'
import { codedOf, conflict } from '#shared/errors'
import { word } from '#shared/language/coded'
import type { Verdict } from '#shared/permissions'
import { hostOfGrant } from '#shared/sandbox'
import { isRecord } from '#shared/validation'
import type { Context } from './context'
import { Field } from './reading/field'
import { settingsPlaces } from './settings'
import { faultOfRule, readSettingsFile } from './settings-file'
import { editJsonFile, type JsonEdit } from './writing/files'

/** The rules that bear on a folder, file by file and highest priority first, with those that are not in force. */
export async function listRuleFiles(context: Context): Promise<RuleFile[]> {
  const files = (await settingsPlaces(context)).map(async (place): Promise<RuleFile[]> => {
    const { path, scope, onlyRestricts } = place
    const found: Problem[] = []
    const file = await readSettingsFile(place, { ...context, problems: found })
    if (!file && (scope === 'managed' || onlyRestricts)) return []
    const inForce = file?.rules.filter(({ verdict }) => !onlyRestricts || verdict !== 'allow') ?? []
    const rules = inForce.map(({ verdict, text }) => {
      const why = faultOfRule(text, verdict)
      const awaitsTrust = verdict === 'allow' && scope === 'project' && !context.trusted
      return { verdict, text, fault: why && word(why), why, awaitsTrust }
    })
    const problems = found.filter(({ coded }) => coded.code !== 'settings-file.rule')
    return [{ path, scope, rules, problems }]
  })
  return (await Promise.all(files)).flat()
}

/** A grant of a host goes where Claude Code, too, keeps its sandbox's hosts. */
export async function addRules(file: string, verdict: Verdict, rules: readonly string[]): Promise<void> {
  const hosts = rules.flatMap((rule) => (verdict === 'allow' && hostOfGrant(rule)) || [])
  const lists = [
    { keys: ['sandbox', 'network', 'allowedDomains'], values: hosts },
    {
      keys: ['permissions', verdict],
      values: rules.filter((rule) => verdict !== 'allow' || !hostOfGrant(rule)),
    },
  ]
  for (const { keys, values } of lists.filter((list) => list.values.length > 0)) {
    await editList(file, keys, 'write.rule-not-added', (present, at) =>
      values.filter((value) => !present.includes(value)).map((value) => ({ at: [...at, -1], value })),
    )
  }
}

export function removeRule(file: string, verdict: Verdict, rule: string): Promise<void> {
  return editList(file, ['permissions', verdict], 'write.rule-not-removed', (present, at) => {
    const others = present.filter((item) => String(item).trim() !== rule)
    return others.length < present.length ? [{ at, value: others }] : []
  })
}

async function editList(
  file: string,
  keys: readonly string[],
  failure: 'write.rule-not-added' | 'write.rule-not-removed',
  plan: (present: unknown[], at: string[]) => JsonEdit[],
): Promise<void> {
  try {
    await editJsonFile(file, (content) => {
      // Keys are found as the reader finds them, in any letter case.
      let field = new Field(content, { path: file, problems: [] })
      const fields = keys.map((key) => (field = field.get(key)))
      const { value: list = [] } = field
      if (
        !Array.isArray(list) ||
        !fields.slice(0, -1).every(({ value }) => value === undefined || isRecord(value))
      ) {
        throw conflict('write.not-a-list', { verdict: keys.at(-1) ?? '' })
      }
      return plan(
        list,
        fields.map(({ key }) => key),
      )
    })
  } catch (error) {
    throw conflict(failure, { file, cause: codedOf(error) })
  }
}
