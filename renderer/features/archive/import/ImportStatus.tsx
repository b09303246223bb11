import { Eye, Import } from 'lucide-react'
import type { ReactNode } from 'react'
import { t } from '../../../ui/language'
import { openImport } from '../../../data/navigation'
import { Button } from '../../../ui/Button'
import { shareDone } from './ImportReport'
import { useClaudeCode } from './store'

/** For the status bar: what goes on while the import's dialog is closed, and the way back to it. */
export function ImportStatus(): ReactNode {
  const { status, outcome } = useClaudeCode()
  const ending = outcome && ('fault' in outcome ? t('Import failed') : t('Import ended'))
  const news = status?.importing ? t('Importing {{share}}', { share: shareDone(status.importing) }) : ending
  if (!news && !status?.watching) return null
  return (
    <Button variant="quiet" small icon={news ? Import : Eye} onClick={openImport}>
      {news ?? t('Watching Claude Code')}
    </Button>
  )
}
