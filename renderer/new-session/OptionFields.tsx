import type { ReactNode } from 'react'
import type { Definition } from '#shared/definitions'
import { EFFORTS } from '#shared/models'
import { t } from '../language'
import { useOverview } from '../overview/store'
import { Field } from '../ui/Field'
import { MODE_CHOICES, modelChoices } from '../ui/labels'
import { Select, type Choice } from '../ui/Select'
import { TextInput } from '../ui/TextInput'
import { agentChoices } from './agent-choices'
import type { Form } from './form'
import { edit, useForm } from './store'

export function OptionFields({ definitions }: { definitions: readonly Definition[] }): ReactNode {
  const { name, agent } = useForm()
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
      <Option label={t('Lead agent')} option="agent" choices={agentChoices(definitions, agent)} />
      <Option label={t('Model')} option="model" choices={modelChoices(models)} />
      <Option label={t('Permission mode')} option="permissionMode" choices={MODE_CHOICES} />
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

function Option<Key extends 'agent' | 'model' | 'permissionMode' | 'effort'>({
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
          choices={[{ value: '', label: t('From settings') }, ...choices]}
          onChange={(chosen) => {
            edit({ [option]: chosen })
          }}
        />
      )}
    </Field>
  )
}
