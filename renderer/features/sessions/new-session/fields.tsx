import { UserRoundPlus, X } from 'lucide-react'
import { useId, useRef, type ReactNode } from 'react'
import { flushSync } from 'react-dom'
import type { Definition } from '#shared/definitions'
import { EFFORTS } from '#shared/models'
import type { RuntimeInfo } from '#shared/runtimes'
import { MAX_TEAMMATES } from '#shared/teams'
import { Button, ToolbarButton } from '../../../ui/Button'
import { ErrorText, Field, TextField, TextInput } from '../../../ui/Field'
import { MODE_CHOICES, modelChoices } from '../../../ui/labels'
import { t } from '../../../ui/language'
import { ModeSelect, plainChoices, Select, SelectField, type Choice } from '../../../ui/Select'
import { useOverview } from '../../../data/overview/store'
import { takes, type Form, type RosterRow } from './form'
import { edit, useForm } from './store'

interface OptionFieldsProps {
  form: Form
  runtime: RuntimeInfo | undefined
  definitions: readonly Definition[]
  budgetFault: string | undefined
}

const UNSET = { value: '', label: t('From settings') } as const
const AGENTS_CHOICE = { value: '', label: t('Agent’s choice') } as const

export function OptionFields({ form, runtime, definitions, budgetFault }: OptionFieldsProps): ReactNode {
  const { name, agent, effort, permissionMode, budget } = form
  const offer = runtime?.choices
  const efforts = offer?.efforts ?? EFFORTS

  return (
    <div className="new-session-options">
      <TextField
        label={t('Name')}
        placeholder={t('From the prompt')}
        value={name}
        onChange={(text) => edit({ name: text })}
      />
      {takes(runtime, 'maxBudgetUsd') && (
        <TextField
          label={t('Budget (USD)')}
          error={budgetFault}
          inputMode="decimal"
          placeholder={UNSET.label}
          value={budget}
          onChange={(text) => edit({ budget: text })}
        />
      )}
      {takes(runtime, 'agent') && (
        <SelectField
          label={t('Lead agent')}
          value={agent}
          choices={[UNSET, ...agentChoices(definitions, agent)]}
          onChange={(chosen) => edit({ agent: chosen })}
        />
      )}
      <ModelField form={form} runtime={runtime} />
      <Field label={t('Permission mode')}>
        {(control) => (
          <ModeSelect<Form['permissionMode']>
            {...control}
            value={offer ? permissionMode || 'default' : permissionMode}
            choices={
              offer
                ? MODE_CHOICES.filter(({ value }) => offer.modes.includes(value))
                : [UNSET, ...MODE_CHOICES]
            }
            onChange={(mode) => edit({ permissionMode: mode })}
          />
        )}
      </Field>
      {takes(runtime, 'effort') && efforts.length > 0 && (
        <SelectField
          label={t('Effort')}
          value={effort}
          choices={[offer ? AGENTS_CHOICE : UNSET, ...plainChoices(efforts)]}
          onChange={(chosen) => edit({ effort: chosen })}
        />
      )}
    </div>
  )
}

export function useModelChoices(runtime: RuntimeInfo | undefined): Choice<string>[] {
  const models = useOverview(({ app }) => app.models)
  return runtime?.choices?.models.map(({ id, name }) => ({ value: id, label: name })) ?? modelChoices(models)
}

/** An agent lists its models only once it has run. Until then, a name can be typed. */
function ModelField({ form, runtime }: Pick<OptionFieldsProps, 'form' | 'runtime'>): ReactNode {
  const choices = useModelChoices(runtime)
  const field = {
    label: t('Model'),
    value: form.model,
    // The runtime is kept with it, since the default one can change while the form is closed.
    onChange: (model: string) => edit({ model, runtime: form.runtime }),
  }
  if (!runtime?.choices) return <SelectField {...field} choices={[UNSET, ...choices]} />
  if (choices.length === 0) return <TextField {...field} placeholder={AGENTS_CHOICE.label} />
  return <SelectField {...field} choices={[AGENTS_CHOICE, ...choices]} />
}

interface RosterFieldsProps {
  definitions: readonly Definition[]
  /** By row. */
  faults: readonly (string | undefined)[]
}

export function RosterFields({ definitions, faults }: RosterFieldsProps): ReactNode {
  const roster = useForm((form) => form.roster)
  const ref = useRef<HTMLFieldSetElement>(null)
  const isFull = roster.length >= MAX_TEAMMATES

  const resize = (rows: RosterRow[], thenFocus: string): void => {
    flushSync(() => edit({ roster: rows }))
    ref.current?.querySelector<HTMLElement>(thenFocus)?.focus()
  }

  return (
    <fieldset ref={ref} className="roster">
      <legend className="caption">{t('Team')}</legend>
      <ol>
        {roster.map((row, index) => (
          <Teammate
            key={index}
            number={index + 1}
            row={row}
            definitions={definitions}
            fault={faults[index]}
            onChange={(change) => edit({ roster: roster.with(index, { ...row, ...change }) })}
            onRemove={() => resize(roster.toSpliced(index, 1), '.actions button')}
          />
        ))}
      </ol>
      <div className="actions">
        <Button
          small
          icon={UserRoundPlus}
          disabled={isFull}
          onClick={() => resize([...roster, { name: '', agent: '', model: '' }], 'li:last-child input')}
        >
          {t('Add teammate')}
        </Button>
        <span className="muted small">
          {isFull
            ? t('A team has at most {{limit}} teammates.', { limit: MAX_TEAMMATES })
            : t('The lead splits the goal into tasks. A teammate costs nothing until it has one.')}
        </span>
      </div>
    </fieldset>
  )
}

interface TeammateProps {
  number: number
  row: RosterRow
  definitions: readonly Definition[]
  fault: string | undefined
  onChange: (change: Partial<RosterRow>) => void
  onRemove: () => void
}

function Teammate({ number, row, definitions, fault, onChange, onRemove }: TeammateProps): ReactNode {
  const models = useOverview(({ app }) => app.models)
  const errorId = useId()
  return (
    <li>
      <TextInput
        aria-label={t('Name of teammate {{number}}', { number })}
        aria-invalid={Boolean(fault)}
        aria-describedby={fault && errorId}
        placeholder={t('Name')}
        value={row.name}
        onChange={(text) => onChange({ name: text })}
      />
      <Select
        aria-label={t('Agent type of teammate {{number}}', { number })}
        value={row.agent}
        choices={[{ value: '', label: t('Default agent') }, ...agentChoices(definitions, row.agent)]}
        onChange={(agent) => onChange({ agent })}
      />
      <Select
        aria-label={t('Model of teammate {{number}}', { number })}
        value={row.model}
        choices={[{ value: '', label: t('Default model') }, ...modelChoices(models)]}
        onChange={(model) => onChange({ model })}
      />
      <ToolbarButton icon={X} label={t('Remove teammate {{number}}', { number })} onClick={onRemove} />
      <ErrorText id={errorId}>{fault}</ErrorText>
    </li>
  )
}

/** A choice made for another folder stays visible, since it would still be sent. */
function agentChoices(definitions: readonly Definition[], chosen: string): Choice<string>[] {
  const names = new Set([...definitions.map(({ name }) => name), ...(chosen ? [chosen] : [])])
  return plainChoices([...names])
}
