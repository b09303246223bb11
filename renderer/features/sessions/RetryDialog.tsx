import { useState, type ReactNode } from 'react'
import type { TreelineError } from '#shared/errors'
import type { AgentId } from '#shared/ids'
import type { Session } from '#shared/sessions'
import { FormDialog } from '../../ui/Dialog'
import { useAction } from '../../ui/hooks'
import { sayError, t } from '../../ui/language'
import { typedPath, withTilde } from '../../ui/paths'
import { isAboutFolder, retryInForeground } from '../../data/actions'
import { useHome } from '../../data/machines'
import { useRecentProjects } from '../../data/projects'
import { closeSessionDialog } from '../../data/navigation'
import { useTakeover } from '../../data/runtimes'
import { CommandError } from '../common/CommandError'
import { FolderField } from '../common/FolderField'
import { RuntimeField } from '../common/runtimes'

interface Props {
  agentId: AgentId
  session: Session
  refusal: TreelineError
}

/** An imported agent's retry is a new session, which may lack its folder, its runtime or trust. */
export function RetryDialog({ agentId, session, refusal }: Props): ReactNode {
  const home = useHome()
  const recent = useRecentProjects()
  const { runtime, choices, choose } = useTakeover(session)
  const lacksFolder = isAboutFolder(refusal)
  const [folder, setFolder] = useState(withTilde(session.project, home))
  const { run, pending, error } = useAction()

  const submit = (): void => {
    const cwd = lacksFolder ? typedPath(folder, home) : undefined
    run(() => retryInForeground(agentId, { cwd, runtime: runtime?.name }).then(closeSessionDialog))
  }
  const isFolderWrong = lacksFolder && isAboutFolder(error)
  // Only these two are mended from the error itself.
  const first =
    refusal.coded.code === 'agent.untrusted' || (!lacksFolder && runtime?.lacks === 'key') ? refusal : null

  return (
    <FormDialog
      title={lacksFolder ? t('Retry in another folder') : t('Retry in a new session')}
      wide
      onClose={closeSessionDialog}
      submitLabel={t('Retry in foreground')}
      disabled={folder.trim() === '' || runtime?.lacks === 'adapter'}
      pending={pending}
      onSubmit={submit}
    >
      {lacksFolder && (
        <>
          <p>
            {t('The folder that this agent worked in cannot be used. Choose where to do its task again.')}
          </p>
          <FolderField
            takesFocus
            value={folder}
            recent={recent}
            error={isFolderWrong ? sayError(error) : undefined}
            onChange={setFolder}
          />
        </>
      )}
      {runtime && (
        <RuntimeField value={runtime.name} runtimes={choices} onChange={({ name }) => choose(name)} />
      )}
      {!isFolderWrong && <CommandError error={error ?? first} />}
    </FormDialog>
  )
}
