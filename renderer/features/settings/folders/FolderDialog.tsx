import { useState, type ReactNode, type SubmitEvent } from 'react'
import { useShallow } from 'zustand/shallow'
import { supervisor } from '../../../data/supervisor'
import { sayError, t } from '../../../ui/language'
import { recentProjects } from '../../../data/overview/queries'
import { useOverview } from '../../../data/overview/store'
import { Button } from '../../../ui/Button'
import { Dialog } from '../../../ui/Dialog'
import { typedPath } from '../../../ui/paths'
import { useAction } from '../../../ui/use-action'
import { FolderField } from './FolderField'

interface Props {
  title: string
  confirmation: string
  /** Gets the real path of a folder that exists. */
  onChoose: (path: string) => unknown
  onClose: () => void
  children?: ReactNode
}

export function FolderDialog({ title, confirmation, onChoose, onClose, children }: Props): ReactNode {
  const home = useOverview(({ app }) => app.home)
  const recent = useOverview(useShallow(recentProjects))
  const [typed, setTyped] = useState('')
  const { run, pending, error } = useAction()

  const submit = (event: SubmitEvent): void => {
    event.preventDefault()
    run(async () => {
      const { path } = await supervisor.call('folders.list', { path: typedPath(typed, home) })
      await onChoose(path)
      onClose()
    })
  }

  return (
    <Dialog title={title} onClose={onClose}>
      <form className="dialog-form" onSubmit={submit}>
        {children}
        <FolderField value={typed} recent={recent} error={sayError(error)} onChange={setTyped} />
        <footer className="actions">
          <Button onClick={onClose}>{t('Cancel')}</Button>
          <Button type="submit" variant="primary" disabled={typed.trim() === ''} pending={pending}>
            {confirmation}
          </Button>
        </footer>
      </form>
    </Dialog>
  )
}
