import type { ReactNode } from 'react'
import { TreelineError } from '#shared/errors'
import { ErrorText } from '../../ui/Field'
import { sayError, t } from '../../ui/language'
import { openDialog } from '../../data/navigation'

/** Why a command failed, with the way to the key form if it wants a key. */
export function CommandError({ error }: { error: Error | null }): ReactNode {
  if (!error) return null
  return (
    <ErrorText>
      {sayError(error)}{' '}
      {error instanceof TreelineError && error.code === 'no-key' && (
        <button type="button" className="link" onClick={() => openDialog('key')}>
          {t('Add a key')}
        </button>
      )}
    </ErrorText>
  )
}
