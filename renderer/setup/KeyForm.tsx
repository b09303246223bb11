import { useState, type ReactNode, type SubmitEvent } from 'react'
import { supervisor } from '../connection/supervisor'
import { rich, t } from '../language'
import { Button } from '../ui/Button'
import { Field } from '../ui/Field'
import { TextInput } from '../ui/TextInput'
import { useAction } from '../ui/use-action'
import './setup.css'

export function KeyForm({ onSaved }: { onSaved?: () => void }): ReactNode {
  // Unlike other typed text, a key is kept nowhere in the page's storage.
  const [key, setKey] = useState('')
  const { run, pending, error } = useAction()

  const submit = (event: SubmitEvent): void => {
    event.preventDefault()
    run(() => supervisor.call('key.save', { key }).then(onSaved))
  }

  return (
    <form className="key-form" onSubmit={submit}>
      <Field label={t('Anthropic API key')} error={error?.message}>
        {(control) => (
          <TextInput
            {...control}
            className="input mono"
            type="password"
            placeholder="sk-ant-…"
            autoFocus
            data-autofocus
            value={key}
            onChange={setKey}
          />
        )}
      </Field>
      <Button type="submit" variant="primary" pending={pending}>
        {pending ? t('Checking…') : t('Save key')}
      </Button>
      <p className="muted">
        {rich(
          'It is checked with the API and kept in your system’s keychain. Treeline also reads {{variable}}.',
          { variable: <code>ANTHROPIC_API_KEY</code> },
        )}
      </p>
    </form>
  )
}
