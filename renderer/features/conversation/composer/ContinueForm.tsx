import { Lock } from 'lucide-react'
import { useState, type ReactNode } from 'react'
import { DEFAULT_RUNTIME } from '#shared/capabilities'
import { TreelineError } from '#shared/errors'
import { isDelegate, type Agent, type Session } from '#shared/sessions'
import { Button } from '../../../ui/Button'
import { useDraft } from '../../../ui/drafts'
import { TextArea } from '../../../ui/Field'
import { useAction } from '../../../ui/hooks'
import { t } from '../../../ui/language'
import { typedPath, withTilde } from '../../../ui/paths'
import { Select } from '../../../ui/Select'
import { useShortcut } from '../../../ui/shortcuts'
import { retryInForeground } from '../../../data/actions'
import { COMPOSER_ID, focusComposer, leaveOnKey } from '../../../data/focus'
import { openAgent } from '../../../data/navigation'
import { untilKnown, useOverview } from '../../../data/overview/store'
import { useRuntimes } from '../../../data/runtimes'
import { supervisor } from '../../../data/supervisor'
import { CommandError } from '../../common/CommandError'
import { FolderField } from '../../common/FolderField'
import { TrustDialog } from '../../common/Trust'

/** In place of the composer: nothing can be sent to Claude Code's agent, but a new one can take over. */
export function ContinueForm({ agent, session }: { agent: Agent; session: Session }): ReactNode {
  const home = useOverview(({ app }) => app.home)
  const draft = useDraft(agent.id)
  const [folder, setFolder] = useState<string>()
  const { run, pending, error } = useAction()
  const retry = useAction()
  const [picked, setPicked] = useState<string>()
  const [isReviewing, setIsReviewing] = useState(false)
  const available = useRuntimes()?.filter((each) => each.available) ?? []
  const runtime =
    [picked, session.source, DEFAULT_RUNTIME].find((wanted) =>
      available.some(({ name }) => name === wanted),
    ) ?? available[0]?.name
  const cwd = folder && typedPath(folder, home)
  // The session's own folder may be gone, or on another machine.
  const isRefused = error instanceof TreelineError && error.code === 'invalid'

  const start = (): void => {
    if (!draft.text.trim()) {
      focusComposer()
      return
    }
    run(async () => {
      const request = { id: agent.id, text: draft.text, cwd, runtime }
      const { leadId } = await supervisor.call('sessions.continue', request)
      draft.clearSent()
      await untilKnown(leadId)
      openAgent(leadId)
      focusComposer()
    })
  }

  useShortcut('alt+r', () => {
    if (isDelegate(agent) && agent.openDenials > 0) retry.run(() => retryInForeground(agent.id))
  })

  return (
    <>
      <CommandError error={retry.error} />
      <CommandError error={error} />
      {error instanceof TreelineError && error.coded.code === 'agent.untrusted' && (
        <div>
          <Button small onClick={() => setIsReviewing(true)}>
            {t('Review and trust…')}
          </Button>
        </div>
      )}
      {isReviewing && <TrustDialog path={cwd ?? session.cwd} onClose={() => setIsReviewing(false)} />}
      {(isRefused || folder !== undefined) && (
        <form
          onSubmit={(event) => {
            event.preventDefault()
            start()
          }}
        >
          <FolderField
            value={folder ?? withTilde(session.project, home)}
            error={undefined}
            onChange={setFolder}
          />
        </form>
      )}
      <div className="composer input continue-form">
        <TextArea
          id={COMPOSER_ID}
          aria-label={t('Next message')}
          placeholder={t('Say what comes next, for a new session with this history')}
          value={draft.text}
          onChange={draft.setText}
          onKeyDown={leaveOnKey}
          onSend={start}
        />
        <div className="composer-bar row">
          <p className="row muted small">
            <Lock size={12} />
            <span className="truncate">{t('Claude Code’s session is read-only')}</span>
          </p>
          {runtime && available.some(({ name }) => name !== DEFAULT_RUNTIME) && (
            <Select
              quiet
              aria-label={t('Run on')}
              title={t('Run on')}
              value={runtime}
              choices={available.map(({ name, title }) => ({ value: name, label: title }))}
              onChange={setPicked}
            />
          )}
          <Button variant="primary" small pending={pending} onClick={start}>
            {t('Continue in Treeline')}
          </Button>
        </div>
      </div>
    </>
  )
}
