import type { ReactNode } from 'react'
import type { Scope } from '#shared/definitions'
import type { Chooser } from '#shared/provenance'
import { t } from '../../../ui/language'

interface SectionProps {
  title: ReactNode
  /** A control at the end of the heading's row. */
  action?: ReactNode
  children: ReactNode
}

export function Section({ title, action, children }: SectionProps): ReactNode {
  return (
    <section className="details-section">
      <header className="row">
        <h3>{title}</h3>
        {action}
      </header>
      {children}
    </section>
  )
}

interface FactProps {
  name: string
  /** How the figure is worked out. */
  hint?: string
  /** A meter or a control, on a line of its own. */
  below?: ReactNode
  children: ReactNode
}

export function Fact({ name, hint, below, children }: FactProps): ReactNode {
  return (
    <div className="fact" title={hint}>
      <dt className="muted">{name}</dt>
      <dd>{children}</dd>
      {below && <dd className="fact-below">{below}</dd>}
    </div>
  )
}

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
