import { useState, type ReactNode, type SubmitEvent } from 'react'
import { TreelineError } from '#shared/errors'
import { pauseOf } from '#shared/faults'
import { supervisor } from '../../../data/supervisor'
import { configChanged } from '../project/revision'
import { rich, sayError, t } from '../../../ui/language'
import { useOverview } from '../../../data/overview/store'
import { Button } from '../../../ui/Button'
import { ErrorText } from '../../../ui/ErrorText'
import { Field } from '../../../ui/Field'
import { TextInput } from '../../../ui/TextInput'
import { useAction } from '../../../ui/use-action'
import './setup.css'

export function useKeyLacksWorkspace(): boolean {
  return useOverview(
    ({ app, items }) =>
      app.keySource !== null &&
      [...items.values()].some((item) => pauseOf(item)?.cause === 'needs-workspace'),
  )
}

export function KeyForm({ onSaved }: { onSaved?: () => void }): ReactNode {
  // Unlike other typed text, a key is kept nowhere in the page's storage.
  const [key, setKey] = useState('')
  const [workspace, setWorkspace] = useState('')
  const presentKeyLacksWorkspace = useKeyLacksWorkspace()
  const [asksWorkspace, setAsksWorkspace] = useState(presentKeyLacksWorkspace)
  const { run, pending, error } = useAction()
  const code = error instanceof TreelineError ? error.code : undefined
  const [sentWorkspace, setSentWorkspace] = useState('')
  // Until one has been given, the API's demand for a workspace is a question and no fault.
  const workspaceFault = code === 'needs-workspace' && sentWorkspace ? sayError(error) : undefined
  const keyFault = code === 'needs-workspace' || code === 'unchecked' ? undefined : sayError(error)

  const save = (unchecked: boolean): void => {
    const keepsKey = presentKeyLacksWorkspace && key.trim() === ''
    const typed = { key: keepsKey ? undefined : key, workspace: workspace.trim() || undefined }
    run(async () => {
      setSentWorkspace(workspace.trim())
      try {
        await supervisor.call('key.save', { ...typed, unchecked })
      } catch (failure) {
        if (failure instanceof TreelineError && failure.code === 'needs-workspace') setAsksWorkspace(true)
        throw failure
      }
      configChanged()
      onSaved?.()
    })
  }
  const submit = (event: SubmitEvent): void => {
    event.preventDefault()
    save(false)
  }

  return (
    <form className="key-form" onSubmit={submit}>
      <Field label={t('Anthropic API key')} error={keyFault}>
        {(control) => (
          <TextInput
            {...control}
            className="input mono"
            type="password"
            placeholder={presentKeyLacksWorkspace ? t('Leave empty to keep the present key') : 'sk-ant-…'}
            autoFocus={!asksWorkspace}
            data-autofocus={asksWorkspace ? undefined : true}
            value={key}
            onChange={setKey}
          />
        )}
      </Field>
      {asksWorkspace && (
        <>
          <Field label={t('Workspace ID')} error={workspaceFault}>
            {(control) => (
              <TextInput
                {...control}
                className="input mono"
                placeholder="wrkspc_…"
                autoFocus
                data-autofocus
                value={workspace}
                onChange={setWorkspace}
              />
            )}
          </Field>
          <p className="muted" role="status">
            {t('This key needs a workspace. Its ID is in the Claude Console, under Settings, Workspaces.')}
          </p>
        </>
      )}
      {code === 'unchecked' && (
        <ErrorText>{`${t('The key could not be checked, so it was not saved.')} ${sayError(error)}`}</ErrorText>
      )}
      <Button type="submit" variant="primary" pending={pending}>
        {pending ? t('Checking…') : t('Save key')}
      </Button>
      {code === 'unchecked' && (
        <Button
          onClick={() => {
            save(true)
          }}
        >
          {t('Save without checking')}
        </Button>
      )}
      <p className="muted">
        {rich(
          'It is checked with the API and kept in your system’s keychain. Treeline also reads {{variable}}.',
          { variable: <code>ANTHROPIC_API_KEY</code> },
        )}
      </p>
    </form>
  )
}
