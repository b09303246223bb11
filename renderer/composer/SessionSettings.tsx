import type { ReactNode } from 'react'
import type { Params } from '#shared/protocol'
import type { Session } from '#shared/sessions'
import { supervisor } from '../connection/supervisor'
import { t } from '../language'
import { useOverview } from '../overview/store'
import { MODE_CHOICES, modelChoices } from '../ui/labels'
import { Select } from '../ui/Select'
import type { Action } from '../ui/use-action'

export function SessionSettings({ session, run }: { session: Session; run: Action['run'] }): ReactNode {
  const models = useOverview(({ app }) => app.models)
  const { model } = session
  const configure = (change: Omit<Params<'sessions.configure'>, 'id'>): void => {
    run(() => supervisor.call('sessions.configure', { id: session.id, ...change }))
  }
  return (
    <>
      <Select
        quiet
        aria-label={t('Session model')}
        title={t('The session’s model')}
        value={model}
        choices={modelChoices(models, model)}
        onChange={(chosen) => {
          configure({ model: chosen })
        }}
      />
      <Select
        quiet
        aria-label={t('Session permission mode')}
        title={t('The session’s permission mode')}
        value={session.permissionMode}
        choices={MODE_CHOICES}
        onChange={(permissionMode) => {
          configure({ permissionMode })
        }}
      />
    </>
  )
}
