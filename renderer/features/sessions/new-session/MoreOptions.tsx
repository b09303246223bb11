import type { ReactNode } from 'react'
import type { RuntimeInfo } from '#shared/runtimes'
import { Field, TextArea, TextField } from '../../../ui/Field'
import { Fold, Unfolded } from '../../../ui/Fold'
import { t } from '../../../ui/language'
import { SelectField } from '../../../ui/Select'
import { useModelChoices } from './fields'
import { takes, type Form } from './form'
import { edit } from './store'

interface Props {
  form: Form
  runtime: RuntimeInfo | undefined
  turnsFault: string | undefined
}

/** The options for unattended work. A runtime takes all of them or none. */
export function MoreOptions({ form, runtime, turnsFault }: Props): ReactNode {
  const { fallbackModel, maxTurns, appendSystemPrompt, settingsFile } = form
  const models = useModelChoices(runtime)
  const count = [fallbackModel, maxTurns, appendSystemPrompt, settingsFile].filter((text) =>
    text.trim(),
  ).length
  if (!takes(runtime, 'maxTurns')) return null

  const summary = (
    <>
      {t('More options')}
      {count > 0 && <span className="badge numeric">{count}</span>}
    </>
  )
  return (
    <Unfolded value={count > 0}>
      <Fold
        summary={summary}
        aside={
          turnsFault && (
            <span className="toned small" data-tone="danger">
              {t('Check the limit of turns.')}
            </span>
          )
        }
      >
        <div className="new-session-options">
          <SelectField
            label={t('Fallback model')}
            value={fallbackModel}
            choices={[{ value: '', label: t('From settings') }, ...models]}
            onChange={(chosen) => edit({ fallbackModel: chosen, runtime: form.runtime })}
          />
          <TextField
            label={t('Limit of turns')}
            error={turnsFault}
            inputMode="numeric"
            placeholder={t('No limit')}
            value={maxTurns}
            onChange={(text) => edit({ maxTurns: text })}
          />
          <TextField
            label={t('Settings file')}
            placeholder="ci.json"
            value={settingsFile}
            onChange={(text) => edit({ settingsFile: text })}
          />
        </div>
        <Field label={t('Add to the system prompt')}>
          {(control) => (
            <TextArea
              {...control}
              className="input"
              value={appendSystemPrompt}
              onChange={(text) => edit({ appendSystemPrompt: text })}
            />
          )}
        </Field>
      </Fold>
    </Unfolded>
  )
}
