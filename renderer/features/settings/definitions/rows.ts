import type { DefinitionList } from '#shared/customising'
import { SCOPES, type Definition, type Problem, type Scope } from '#shared/definitions'
import { descriptionOf } from '../../../ui/labels'
import { say, t } from '../../../ui/language'
import { baseName } from '../../../ui/paths'
import { wordFilter } from '../../../ui/word-filter'
import type { Draft, Row } from './store'

function keyOf({ path, scope, name }: Definition): string {
  return path ?? `${scope}:${name}`
}

/** By scope, then by name. */
export function rowsOf(list: DefinitionList, drafts: Record<string, Draft>, cwd: string): Row[] {
  const problemsOf = (path: string | null): Problem[] => list.problems.filter((each) => each.path === path)
  const loaded =
    (status: Row['status']) =>
    (definition: Definition): Row => {
      const { scope, path, name } = definition
      const description = descriptionOf(definition)
      return { key: keyOf(definition), scope, path, name, description, status, problems: problemsOf(path) }
    }
  const saved = [
    ...list.agents.map(loaded('in-force')),
    ...list.shadowed.map(loaded('shadowed')),
    ...list.unloaded.map(({ path, scope }): Row => {
      const problems = problemsOf(path)
      const description = say(problems[0]?.coded ?? '')
      return { key: path, scope, path, name: baseName(path), description, status: 'unloaded', problems }
    }),
  ]
  const unsaved = Object.entries(drafts)
    .filter(
      ([key, draft]) =>
        (draft.cwd === cwd || draft.scope === 'user') && !saved.some((row) => row.key === key),
    )
    .map(([key, { scope, path, form, changes }]): Row => {
      const { name = '', description = '' } = { ...form, ...changes }
      return { key, scope, path, name, description, status: path ? 'gone' : 'new', problems: [] }
    })
  const byName = saved.sort((a, b) => a.name.localeCompare(b.name))
  return [...unsaved, ...byName].sort((a, b) => SCOPES.indexOf(a.scope) - SCOPES.indexOf(b.scope))
}

export function matching(rows: Row[], filter: string): Row[] {
  const passes = wordFilter(filter)
  return rows.filter(({ name, description, path }) =>
    passes(`${name} ${description} ${baseName(path ?? '')}`),
  )
}

export const SCOPE_LABELS: Record<Scope, string> = {
  managed: t('Managed'),
  cli: t('Command line'),
  project: t('Project'),
  user: t('Yours'),
  plugin: t('Plugins'),
  'built-in': t('Built in'),
}
