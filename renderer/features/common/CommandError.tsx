import type { ReactNode } from 'react'
import { TreelineError } from '#shared/errors'
import { ErrorText } from '../../ui/Field'
import { sayError, t } from '../../ui/language'
import { openDialog } from '../../data/navigation'
import { AgentTrust } from './AgentTrust'

/** Why a command failed, with the way on if it wants a key or trust. */
export function CommandError({ error }: { error: Error | null }): ReactNode {
  if (!error) return null
  if (error instanceof TreelineError && error.coded.code === 'agent.untrusted') {
    const { runtime, path } = error.coded.values ?? {}
    if (typeof runtime === 'string' && typeof path === 'string')
      return <AgentTrust runtime={runtime} cwd={path} />
  }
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
