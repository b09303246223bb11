import { type Definition } from '#shared/definitions'
import { isCode } from '#shared/language/coded'
import { AGENTS_CHOICE, type ModelTable } from '#shared/models'
import { PERMISSION_MODES, type PermissionMode } from '#shared/permissions'
import type { Session, State } from '#shared/sessions'
import { formatCost, type Spending } from '#shared/usage'
import { say, t } from './language'
import type { Choice } from './Select'

export type Tone = 'neutral' | 'success' | 'info' | 'warning' | 'danger'

/** A state as the window shows it. The last four tell ways of having ended apart. */
export type ShownState = State | 'idle' | 'retried' | 'asked' | 'merged'

export const STATE_LABELS: Record<ShownState, string> = {
  queued: t('Queued'),
  working: t('Working'),
  waiting: t('Waiting'),
  'needs-input': t('Needs input'),
  completed: t('Completed'),
  denied: t('Denied'),
  failed: t('Failed'),
  stopped: t('Stopped'),
  offline: t('Offline'),
  idle: t('Idle'),
  retried: t('Retried'),
  asked: t('Asks you'),
  merged: t('Merged'),
}

export const SOURCE_LABELS: Record<Session['source'], string> = {
  treeline: t('Run in Treeline'),
  'claude-code': t('Imported from Claude Code'),
}

export const MODE_LABELS: Record<PermissionMode, string> = {
  default: t('Ask first'),
  acceptEdits: t('Accept edits'),
  plan: t('Plan only'),
  auto: t('Auto'),
  dontAsk: t('Deny unless allowed'),
  bypassPermissions: t('Bypass prompts'),
}

export const MODE_CHOICES: Choice<PermissionMode>[] = PERMISSION_MODES.map((value) => ({
  value,
  label: MODE_LABELS[value],
}))

/** `claude-sonnet-5-6` reads "Sonnet 5.6", with or without a date. An id of any other shape stays as it is. */
export function modelLabel(id: string): string {
  return id.replace(
    /^claude-([a-z])([a-z]+)-(\d+)(?:-(\d{1,2}))?(?:-\d{8})?$/,
    (_, initial: string, rest: string, major: string, minor?: string) =>
      `${initial.toUpperCase()}${rest} ${major}${minor ? `.${minor}` : ''}`,
  )
}

/** Says "last", since the agent's default may not be what answered before the choice was changed. */
export function chosenModelLabel({ model, lastModel }: Pick<Session, 'model' | 'lastModel'>): string {
  if (model !== AGENTS_CHOICE) return modelLabel(model)
  return lastModel ? t('Default (last: {{model}})', { model: modelLabel(lastModel) }) : t('Default model')
}

/** The models that the API still serves, and the one in use. */
export function modelChoices(models: ModelTable, inUse?: string): Choice<string>[] {
  const served = Object.keys(models).filter((id) => !models[id]?.isRetired)
  const ids = new Set([...served, ...(inUse ? [inUse] : [])])
  return [...ids].map((value) => ({ value, label: modelLabel(value) }))
}

/** A built-in agent's description is Treeline's own, and so is translated. */
export function descriptionOf({ scope, name, description }: Definition): string {
  const code = `builtIn.${name}`
  return scope === 'built-in' && isCode(code) ? say({ code }) : description
}

export function spendingLabel(spending: Spending): string {
  const { todayUsd, notBilledUsd, isEstimate, hasUnknownCost, dailyBudgetUsd } = spending
  const costs = { spent: formatCost(todayUsd), budget: formatCost(dailyBudgetUsd) }
  const billed = t(
    isEstimate ? 'Today at most {{spent}} of {{budget}}' : 'Today {{spent}} of {{budget}}',
    costs,
  )
  return [
    billed,
    notBilledUsd > 0 && t('{{cost}} not billed', { cost: formatCost(notBilledUsd) }),
    hasUnknownCost && t('An unknown cost is outside the budget'),
  ]
    .filter(Boolean)
    .join(' · ')
}
