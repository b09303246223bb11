import type { PlanLimit } from '#shared/usage'
import { formatPercent } from '../../ui/format'
import { language, t } from '../../ui/language'

const moment = new Intl.DateTimeFormat(language, { weekday: 'short', hour: 'numeric', minute: '2-digit' })

export function limitUse({ usedPercent, isReached }: PlanLimit): string {
  if (isReached) return t('Reached')
  return usedPercent === null
    ? t('Not reached')
    : t('{{share}} used', { share: formatPercent(usedPercent / 100) })
}

export function limitReset({ resetsAt }: PlanLimit): string | undefined {
  return resetsAt === null ? undefined : t('Resets {{time}}', { time: moment.format(resetsAt) })
}

/** For a meter that ends at 100. */
export function limitLevel({ usedPercent, isReached }: PlanLimit): number {
  return isReached ? 100 : (usedPercent ?? 0)
}
