import type { ReactNode } from 'react'
import { TreelineError } from '#shared/errors'
import { ErrorText } from '../../ui/Field'
import { sayError, t } from '../../ui/language'
import { useMachine } from '../../ui/machine'
import { useAbsentMachine } from '../../data/machines'
import { openDialog } from '../../data/navigation'
import { AgentTrust } from './AgentTrust'

/** Why a command failed, with the way on if it wants a key or trust. */
export function CommandError({ error }: { error: Error | null }): ReactNode {
  const machine = useMachine()
  const isAbsent = useAbsentMachine() !== undefined
  if (!error) return null
  if (
    error instanceof TreelineError &&
    error.coded.code === 'machine.offline' &&
    machine !== null &&
    !isAbsent
  )
    return <ErrorText>{t('That was not sent. {{name}} is back, so try again.', { name: machine })}</ErrorText>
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
