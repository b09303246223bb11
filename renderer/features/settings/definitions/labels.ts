import type { Scope } from '#shared/definitions'
import { t } from '../../../ui/language'

export const SCOPE_LABELS: Record<Scope, string> = {
  managed: t('Managed'),
  cli: t('Command line'),
  project: t('Project'),
  user: t('Yours'),
  plugin: t('Plugins'),
  'built-in': t('Built in'),
}
