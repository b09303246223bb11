import { useState, type ReactNode, type SubmitEvent } from 'react'
import type { AgentId } from '#shared/ids'
import { FolderField } from '../../settings/folders/FolderField'
import { retryInForeground } from '../../inbox/cards/commands'
import { sayError, t } from '../../../ui/language'
import { useOverview } from '../../../data/overview/store'
import { closeSessionDialog } from '../../sessions/actions/store'
import { Button } from '../../../ui/Button'
import { Dialog } from '../../../ui/Dialog'
import { typedPath, withTilde } from '../../../ui/paths'
import { useAction } from '../../../ui/use-action'

interface Props {
  agentId: AgentId
  /** The one that was refused. */
  folder: string
}

/** An imported agent's folder may be gone, or on another machine. */
export function RetryDialog({ agentId, folder }: Props): ReactNode {
  const home = useOverview(({ app }) => app.home)
  const [typed, setTyped] = useState(withTilde(folder, home))
  const { run, pending, error } = useAction()

  const submit = (event: SubmitEvent): void => {
    event.preventDefault()
    run(() => retryInForeground(agentId, typedPath(typed, home)).then(closeSessionDialog))
  }

  return (
    <Dialog title={t('Retry in another folder')} onClose={closeSessionDialog}>
      <form className="dialog-form" onSubmit={submit}>
        <p>{t('The folder that this agent worked in cannot be used. Choose where to do its task again.')}</p>
        <FolderField takesFocus value={typed} error={sayError(error)} onChange={setTyped} />
        <footer className="actions">
          <Button onClick={closeSessionDialog}>{t('Cancel')}</Button>
          <Button type="submit" variant="primary" pending={pending}>
            {t('Retry in foreground')}
          </Button>
        </footer>
      </form>
    </Dialog>
  )
}
