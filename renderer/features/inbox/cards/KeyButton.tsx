import type { ReactNode } from 'react'
import type { PauseCause } from '#shared/faults'
import { Button } from '../../../ui/Button'
import { t } from '../../../ui/language'
import { openDialog } from '../../../data/navigation'

const NOT_ABOUT_THE_KEY: PauseCause[] = ['bad-address', 'unreachable', 'keeps-failing', 'keeps-breaking']

/** Shown where another key could be the remedy. */
export function KeyButton({ cause }: { cause: PauseCause }): ReactNode {
  if (NOT_ABOUT_THE_KEY.includes(cause)) return null
  return (
    <Button onClick={() => openDialog('key')}>
      {cause === 'needs-workspace' ? t('Give the workspace') : t('Use another key')}
    </Button>
  )
}
