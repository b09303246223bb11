import { Eye, Import } from 'lucide-react'
import type { ReactNode } from 'react'
import { Button, ToolbarButton, type ButtonProps } from '../../../ui/Button'
import { ErrorText } from '../../../ui/Field'
import { useAction } from '../../../ui/hooks'
import { sayError, t } from '../../../ui/language'
import { openImport } from '../../../data/navigation'
import { setWatching, shareDone, useImport } from './store'

export function ImportButton({ children = t('Import from Claude Code'), ...rest }: ButtonProps): ReactNode {
  return (
    <Button icon={Import} onClick={openImport} {...rest}>
      {children}
    </Button>
  )
}

export function WatchSwitch(): ReactNode {
  const isOn = useImport(({ status }) => status?.watching ?? false)
  const { run, error } = useAction()
  return (
    <>
      <button
        type="button"
        className="switch row"
        role="switch"
        aria-checked={isOn}
        title={t('Show the sessions that Claude Code is running in the live tree')}
        onClick={() => run(() => setWatching(!isOn))}
      >
        {t('Watch Claude Code')}
      </button>
      <ErrorText>{sayError(error)}</ErrorText>
    </>
  )
}

/** Shows in the status bar how an import or the watcher is doing, and reopens the dialog. */
export function ImportStatus(): ReactNode {
  const { status, outcome } = useImport()
  const ending = outcome && ('fault' in outcome ? t('Import failed') : t('Import ended'))
  const news = status?.importing ? t('Importing {{share}}', { share: shareDone(status.importing) }) : ending
  if (!news && !status?.watching) return null
  return (
    <ToolbarButton icon={news ? Import : Eye} onClick={openImport}>
      {news ?? t('Watching Claude Code')}
    </ToolbarButton>
  )
}
