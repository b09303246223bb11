import type { ReactNode } from 'react'
import type { Params } from '#shared/protocol'
import type { Agent, Session } from '#shared/sessions'
import { supervisor } from '../../../data/supervisor'
import { t } from '../../../ui/language'
import { useOverview } from '../../../data/overview/store'
import { MODE_CHOICES, MODE_LABELS, modelChoices, modelLabel } from '../../../ui/labels'
import { ModeSelect } from '../../../ui/ModeSelect'
import { Select } from '../../../ui/Select'
import type { Action } from '../../../ui/use-action'

interface Props {
  agent: Agent
  session: Session
  run: Action['run']
}

/** The model and the mode of the agent that the message goes to. Only the lead's can be changed. */
export function SessionSettings({ agent, session, run }: Props): ReactNode {
  const models = useOverview(({ app }) => app.models)
  const { model } = session
  const configure = (change: Omit<Params<'sessions.configure'>, 'id'>): void => {
    run(() => supervisor.call('sessions.configure', { id: session.id, ...change }))
  }
  if (agent.parentId) {
    return (
      <p
        className="fixed-choice truncate"
        title={t('This agent’s model and mode. The lead’s message box changes the session’s.')}
      >
        {modelLabel(agent.model)} · {MODE_LABELS[agent.permissionMode]}
      </p>
    )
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
      <ModeSelect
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
