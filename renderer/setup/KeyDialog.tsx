import type { ReactNode } from 'react'
import { t } from '../language'
import { closeDialog } from '../navigation/store'
import { useOverview } from '../overview/store'
import { Dialog } from '../ui/Dialog'
import { KeyForm } from './KeyForm'

export function KeyDialog(): ReactNode {
  const hasKey = useOverview(({ app }) => app.keySource !== null)
  return (
    <Dialog title={hasKey ? t('Replace the API key') : t('Add an API key')} onClose={closeDialog}>
      <KeyForm onSaved={closeDialog} />
    </Dialog>
  )
}
