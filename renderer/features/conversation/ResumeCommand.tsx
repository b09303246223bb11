import type { ReactNode } from 'react'
import { Exact } from '../../ui/Code'
import { CopyButton } from '../../ui/Copy'
import { t } from '../../ui/language'

export function ResumeCommand({ command }: { command: string }): ReactNode {
  return (
    <div className="resume-command row muted small">
      <span>{t('Resume in a terminal')}</span>
      <code className="truncate" title={command}>
        <Exact>{command}</Exact>
      </code>
      <CopyButton text={command} label={t('Copy the resume command')} />
    </div>
  )
}
