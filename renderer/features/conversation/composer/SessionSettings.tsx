import type { ReactNode } from 'react'
import type { Params } from '#shared/methods'
import { AGENTS_CHOICE, type Effort, type ModelTable } from '#shared/models'
import type { Offer } from '#shared/offer'
import type { Agent, Session } from '#shared/sessions'
import type { Action } from '../../../ui/hooks'
import { chosenModelLabel, MODE_CHOICES, MODE_LABELS, modelChoices, modelLabel } from '../../../ui/labels'
import { t } from '../../../ui/language'
import { ModeSelect, Select, type Choice } from '../../../ui/Select'
import { useOverview } from '../../../data/overview/store'
import { supervisor } from '../../../data/supervisor'

interface Props {
  agent: Agent
  session: Session
  offer: Offer | undefined
  run: Action['run']
}

/** The outside agent's own models, or else Treeline's, and the one in use. */
export function offeredModels(
  offer: Offer | undefined,
  models: ModelTable,
  inUse?: string,
): Choice<string>[] {
  if (!offer) return modelChoices(models, inUse)
  const listed = offer.models.map(({ id, name }) => ({ value: id, label: name }))
  const isListed = inUse === undefined || listed.some(({ value }) => value === inUse)
  return isListed ? listed : [...listed, { value: inUse, label: modelLabel(inUse) }]
}

/** The model and the mode of the agent that the message goes to. Only the lead's can be changed. */
export function SessionSettings({ agent, session, offer, run }: Props): ReactNode {
  const { model, effort, permissionMode } = session
  const models = offeredModels(
    offer,
    useOverview(({ app }) => app.models),
    model,
  ).map((choice) =>
    choice.value === model && model === AGENTS_CHOICE
      ? { value: model, label: chosenModelLabel(session) }
      : choice,
  )
  const modes = MODE_CHOICES.filter(
    ({ value }) => value === permissionMode || (offer?.modes.includes(value) ?? true),
  )
  const efforts: Choice<Effort | ''>[] = [
    { value: '', label: t('Default effort') },
    ...(offer?.efforts ?? []).map((value) => ({ value, label: t('Effort: {{level}}', { level: value }) })),
  ]
  const configure = (change: Omit<Params<'sessions.configure'>, 'id'>): void => {
    run(() => supervisor.call('sessions.configure', { id: session.id, ...change }))
  }
  if (agent.parentId || !session.capabilities.configure) {
    return (
      <p
        className="fixed-choice truncate muted small"
        title={t('This agent’s model and mode. The lead’s message box changes the session’s.')}
      >
        {chosenModelLabel(agent)} · {MODE_LABELS[agent.permissionMode]}
      </p>
    )
  }
  return (
    <>
      {(!offer || models.length > 1) && (
        <Select
          quiet
          aria-label={t('Session model')}
          title={t('The session’s model')}
          value={model}
          choices={models}
          onChange={(chosen) => configure({ model: chosen })}
        />
      )}
      {efforts.length > 1 && (
        <Select
          quiet
          aria-label={t('Effort')}
          value={effort ?? ''}
          choices={effort && offer?.efforts.includes(effort) ? efforts.slice(1) : efforts}
          onChange={(chosen) => configure({ effort: chosen || null })}
        />
      )}
      {modes.length > 1 ? (
        <ModeSelect
          quiet
          aria-label={t('Session permission mode')}
          title={t('The session’s permission mode')}
          value={permissionMode}
          choices={modes}
          onChange={(chosen) => configure({ permissionMode: chosen })}
        />
      ) : (
        <p className="fixed-choice truncate muted small">{MODE_LABELS[permissionMode]}</p>
      )}
    </>
  )
}
