import { Bot, KeyRound, X } from 'lucide-react'
import { useState, type ReactNode, type SubmitEvent } from 'react'
import { TreelineError } from '#shared/errors'
import { pauseCause } from '#shared/inbox'
import { Banner } from '../../ui/Banner'
import { Button } from '../../ui/Button'
import { Dialog } from '../../ui/Dialog'
import { ErrorText, TextField } from '../../ui/Field'
import { useAction } from '../../ui/hooks'
import { rich, sayError, t } from '../../ui/language'
import { configChanged } from '../../data/config'
import { useMachines } from '../../data/machines'
import { closeDialog, openDialog, showSettings } from '../../data/navigation'
import { useOverview } from '../../data/overview/store'
import { useRuntimes } from '../../data/runtimes'
import { supervisor } from '../../data/supervisor'
import { InstallButton } from '../common/runtimes'

function useKeyLacksWorkspace(): boolean {
  return useOverview(
    ({ app, items }) =>
      app.keySource !== null &&
      [...items.values()].some((item) => item.machine === null && pauseCause(item) === 'needs-workspace'),
  )
}

export function KeyForm({
  onSaved,
  isSecondary,
}: {
  onSaved?: () => void
  isSecondary?: boolean
}): ReactNode {
  // Unlike other typed text, a key is kept nowhere in the page's storage.
  const [key, setKey] = useState('')
  const [workspace, setWorkspace] = useState('')
  const presentKeyLacksWorkspace = useKeyLacksWorkspace()
  const [asksWorkspace, setAsksWorkspace] = useState(presentKeyLacksWorkspace)
  const { run, pending, error } = useAction()
  const code = error instanceof TreelineError ? error.code : undefined
  const [sentWorkspace, setSentWorkspace] = useState('')
  // A missing workspace is shown as an error only after the user has entered one.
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
    <form className="key-form stack" onSubmit={submit}>
      <TextField
        label={t('Anthropic API key')}
        error={keyFault}
        className="input mono"
        type="password"
        placeholder={presentKeyLacksWorkspace ? t('Leave empty to keep the present key') : 'sk-ant-…'}
        autoFocus={!asksWorkspace && !isSecondary}
        data-autofocus={asksWorkspace ? undefined : true}
        value={key}
        onChange={setKey}
      />
      {asksWorkspace && (
        <>
          <TextField
            label={t('Workspace ID')}
            error={workspaceFault}
            className="input mono"
            placeholder="wrkspc_…"
            autoFocus
            data-autofocus
            value={workspace}
            onChange={setWorkspace}
          />
          <p className="muted small" role="status">
            {t('This key needs a workspace. Its ID is in the Claude Console, under Settings, Workspaces.')}
          </p>
        </>
      )}
      {code === 'unchecked' && (
        <ErrorText>{`${t('The key could not be checked, so it was not saved.')} ${sayError(error)}`}</ErrorText>
      )}
      <Button type="submit" variant={isSecondary ? undefined : 'primary'} pending={pending}>
        {pending ? t('Checking…') : t('Save key')}
      </Button>
      {code === 'unchecked' && <Button onClick={() => save(true)}>{t('Save without checking')}</Button>}
      <p className="muted small">
        {rich(
          'It is checked with the API and kept in your system’s keychain. Treeline also reads {{variable}}.',
          { variable: <code>ANTHROPIC_API_KEY</code> },
        )}
      </p>
    </form>
  )
}

export function KeyDialog(): ReactNode {
  const hasKey = useOverview(({ app }) => app.keySource !== null)
  const lacksWorkspace = useKeyLacksWorkspace()
  const title = hasKey ? t('Replace the API key') : t('Add an API key')
  return (
    <Dialog title={lacksWorkspace ? t('Give the workspace') : title} onClose={closeDialog}>
      <KeyForm onSaved={closeDialog} />
    </Dialog>
  )
}

function openKeyForm(): void {
  openDialog('key')
}

/** For the whole window: no session can be started, or the key could not be kept. */
export function KeyBanner(): ReactNode {
  const keySource = useOverview(({ app }) => app.keySource)
  const [hiddenFor, setHiddenFor] = useState<typeof keySource>()
  const runtimes = useRuntimes() ?? []
  const install = useAction()
  const isAlone = useMachines().length === 0
  // The list is empty until it comes, and if it could not be made.
  const cannotStart =
    isAlone && keySource === null && runtimes.length > 0 && !runtimes.some(({ available }) => available)
  const nearest = runtimes.find(({ lacks }) => lacks === 'adapter')

  if (hiddenFor === keySource) return null
  const hide = (
    <Button variant="quiet" icon={X} label={t('Hide this notice')} onClick={() => setHiddenFor(keySource)} />
  )
  if (cannotStart && nearest) {
    return (
      <Banner
        tone="info"
        icon={Bot}
        title={t('{{title}} is one step from ready.', { title: nearest.title })}
        action={
          <>
            <InstallButton runtime={nearest} run={install.run} />
            {hide}
          </>
        }
      >
        {rich('It needs an adapter from npm: {{package}}', { package: <code>{nearest.installs}</code> })}
        <ErrorText>{sayError(install.error)}</ErrorText>
      </Banner>
    )
  }
  if (cannotStart) {
    return (
      <Banner
        tone="warning"
        icon={KeyRound}
        title={t('There is no API key.')}
        action={
          <>
            <Button onClick={openKeyForm}>{t('Add a key')}</Button>
            <Button onClick={() => showSettings('runtimes')}>{t('Other agents')}</Button>
            {hide}
          </>
        }
      >
        {t(
          'No other agent was found either. You can import, watch and search, but not start a session here.',
        )}
      </Banner>
    )
  }
  if (keySource !== 'memory') return null
  return (
    <Banner tone="info" icon={KeyRound} title={t('The keychain was unavailable.')} action={hide}>
      {rich('The key lasts until the supervisor ends. Set {{variable}} to keep it.', {
        variable: <code>ANTHROPIC_API_KEY</code>,
      })}
    </Banner>
  )
}
