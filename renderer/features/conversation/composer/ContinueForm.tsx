import { Lock } from 'lucide-react'
import { useState, type ReactNode } from 'react'
import { TreelineError } from '#shared/errors'
import type { Agent, Session } from '#shared/sessions'
import { Button } from '../../../ui/Button'
import { useDraft } from '../../../ui/drafts'
import { TextArea } from '../../../ui/Field'
import { useAction } from '../../../ui/hooks'
import { t } from '../../../ui/language'
import { typedPath, withTilde } from '../../../ui/paths'
import { Select } from '../../../ui/Select'
import { isAboutFolder } from '../../../data/actions'
import { COMPOSER_ID, focusComposer, leaveOnKey } from '../../../data/focus'
import { useHome } from '../../../data/machines'
import { openAgent } from '../../../data/navigation'
import { untilKnown } from '../../../data/overview/store'
import { untilKeyChoiceSaved, useTakeover } from '../../../data/runtimes'
import { supervisor } from '../../../data/supervisor'
import { CommandError } from '../../common/CommandError'
import { FolderField } from '../../common/FolderField'
import { runtimeChoices, RuntimeState, ShellKeyChoice } from '../../common/runtimes'

/** In place of the composer: nothing can be sent to Claude Code's agent, but a new one can take over. */
export function ContinueForm({ agent, session }: { agent: Agent; session: Session }): ReactNode {
  const home = useHome()
  const draft = useDraft(agent.id)
  const [folder, setFolder] = useState<string>()
  const { run, pending, error } = useAction()
  const { runtime, choices, choose } = useTakeover(session)
  const cwd = folder && typedPath(folder, home)
  // Install shows in place of this refusal.
  const wantsAdapter = error instanceof TreelineError && error.coded.code === 'agent.noAdapter'

  const start = (): void => {
    if (!draft.text.trim()) {
      focusComposer()
      return
    }
    run(async () => {
      await untilKeyChoiceSaved()
      const request = { id: agent.id, text: draft.text, cwd, runtime: runtime?.name }
      const { leadId } = await supervisor.call('sessions.continue', request)
      draft.clearSent()
      await untilKnown(leadId)
      openAgent(leadId)
      focusComposer()
    })
  }

  return (
    <>
      {!wantsAdapter && <CommandError error={error} />}
      {runtime?.lacks === 'adapter' && (
        <RuntimeState runtime={runtime} heading={<strong>{runtime.title}</strong>} />
      )}
      {runtime?.available && <ShellKeyChoice runtime={runtime} />}
      {/* The session's own folder may be gone, or on another machine. */}
      {(isAboutFolder(error) || folder !== undefined) && (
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
          {runtime && choices.length > 1 && (
            <Select
              quiet
              aria-label={t('Runtime')}
              title={t('Runtime')}
              value={runtime.name}
              choices={runtimeChoices(choices)}
              onChange={choose}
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
