import type { Scope } from '#shared/definitions'
import type { Chooser } from '#shared/provenance'
import { t } from '../../../ui/language'

export const SCOPE_NAMES: Record<Scope, string> = {
  managed: t('Managed settings'),
  cli: t('Command line'),
  project: t('Project'),
  user: t('Your own folder'),
  plugin: t('Plugin'),
  'built-in': t('Built in'),
}

export const CHOOSERS: Record<Chooser, { short: string; long: string }> = {
  user: { short: t('your choice'), long: t('You chose it.') },
  env: { short: t('environment'), long: t('An environment variable sets it.') },
  call: { short: t('call'), long: t('The call that started this agent asked for it.') },
  definition: { short: t('definition'), long: t('Its definition names it.') },
  parent: { short: t('parent'), long: t('Inherited from its parent.') },
  settings: { short: t('settings'), long: t('A settings file names it.') },
  default: { short: t('default'), long: t('Nothing names one, so the default holds.') },
  override: {
    short: t('parent overrides'),
    long: t('Its parent’s mode overrides the one in its definition.'),
  },
  retry: { short: t('retry'), long: t('A retry in the foreground may ask you.') },
  session: { short: t('session'), long: t('It was set for this session.') },
}
