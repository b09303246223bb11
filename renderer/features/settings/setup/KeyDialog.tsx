import type { ReactNode } from 'react'
import { t } from '../../../ui/language'
import { closeDialog } from '../../../data/navigation'
import { useOverview } from '../../../data/overview/store'
import { Dialog } from '../../../ui/Dialog'
import { KeyForm, useKeyLacksWorkspace } from './KeyForm'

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
