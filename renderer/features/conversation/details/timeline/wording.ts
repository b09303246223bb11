import type { SpanKind, Span } from '#shared/timeline'
import { language, t } from '../../../../ui/language'
import { formatDuration } from '../../../../ui/format'

export const ACTIVITY_NAMES: Record<SpanKind, string> = {
  model: t('Model'),
  tool: t('Tools'),
  api: t('Waiting for the API'),
  user: t('Waiting for you'),
  agents: t('Waiting for agents'),
}

const clock = new Intl.DateTimeFormat(language, { timeStyle: 'medium' })

export function spanLabel({ activity, ms, at }: Span): string {
  return `${ACTIVITY_NAMES[activity]} · ${formatDuration(ms)} · ${clock.format(at)}`
}
