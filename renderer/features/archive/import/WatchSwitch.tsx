import type { ReactNode } from 'react'
import { sayError, t } from '../../../ui/language'
import { ErrorText } from '../../../ui/ErrorText'
import { useAction } from '../../../ui/use-action'
import { setWatching, useClaudeCode } from './store'
import './claude-code.css'

export function WatchSwitch(): ReactNode {
  const isOn = useClaudeCode(({ status }) => status?.watching ?? false)
  const { run, error } = useAction()
  return (
    <>
      <button
        type="button"
        className="switch"
        role="switch"
        aria-checked={isOn}
        title={t('Show the sessions that Claude Code is running in the live tree')}
        onClick={() => {
          run(() => setWatching(!isOn))
        }}
      >
        {t('Watch Claude Code')}
      </button>
      <ErrorText>{sayError(error)}</ErrorText>
    </>
  )
}
