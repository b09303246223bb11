import type { ReactNode } from 'react'
import type { Definition } from '#shared/definitions'
import { EFFORTS } from '#shared/models'
import { t } from '../../../ui/language'
import { useOverview } from '../../../data/overview/store'
import { Field } from '../../../ui/Field'
import { MODE_CHOICES, modelChoices } from '../../../ui/labels'
import { ModeSelect } from '../../../ui/ModeSelect'
import { Select, type Choice } from '../../../ui/Select'
import { TextInput } from '../../../ui/TextInput'
import { agentChoices } from './agent-choices'
import type { Form } from './form'
import { edit, useForm } from './store'

interface Props {
  definitions: readonly Definition[]
  budgetFault: string | undefined
}

const UNSET = { value: '', label: t('From settings') } as const

export function OptionFields({ definitions, budgetFault }: Props): ReactNode {
  const { name, agent, permissionMode, budget } = useForm()
  const models = useOverview(({ app }) => app.models)

  return (
    <div className="new-session-options">
      <Field label={t('Name')}>
        {(control) => (
          <TextInput
            {...control}
            placeholder={t('From the prompt')}
            value={name}
            onChange={(text) => {
              edit({ name: text })
            }}
          />
        )}
      </Field>
      <Field label={t('Budget (USD)')} error={budgetFault}>
        {(control) => (
          <TextInput
            {...control}
            inputMode="decimal"
            placeholder={UNSET.label}
            value={budget}
            onChange={(text) => {
              edit({ budget: text })
            }}
          />
        )}
      </Field>
      <Option label={t('Lead agent')} option="agent" choices={agentChoices(definitions, agent)} />
      <Option label={t('Model')} option="model" choices={modelChoices(models)} />
      <Field label={t('Permission mode')}>
        {(control) => (
          <ModeSelect<Form['permissionMode']>
            {...control}
            value={permissionMode}
            choices={[UNSET, ...MODE_CHOICES]}
            onChange={(mode) => {
              edit({ permissionMode: mode })
            }}
          />
        )}
      </Field>
      <Option
        label={t('Effort')}
        option="effort"
        choices={EFFORTS.map((value) => ({ value, label: value }))}
      />
    </div>
  )
}

interface OptionProps<Key extends keyof Form> {
  label: string
  option: Key
  choices: readonly Choice<Form[Key] & string>[]
}

function Option<Key extends 'agent' | 'model' | 'effort'>({
  label,
  option,
  choices,
}: OptionProps<Key>): ReactNode {
  const value = useForm((form) => form[option])
  return (
    <Field label={label}>
      {(control) => (
        <Select<string>
          {...control}
          value={value}
          choices={[UNSET, ...choices]}
          onChange={(chosen) => {
            edit({ [option]: chosen })
          }}
        />
      )}
    </Field>
  )
}
