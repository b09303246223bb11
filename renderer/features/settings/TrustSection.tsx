import { Plus } from 'lucide-react'
import { useState, type ReactNode } from 'react'
import { ActionButton, Button } from '../../ui/Button'
import { ErrorText } from '../../ui/Field'
import { t } from '../../ui/language'
import { shortPath, withTilde } from '../../ui/paths'
import { configChanged, useConfigRevision } from '../../data/config'
import { useHome } from '../../data/machines'
import { supervisor } from '../../data/supervisor'
import { useQuery } from '../../data/use-query'
import { FolderDialog } from '../common/FolderField'
import { TrustDialog } from '../common/Trust'

const MEANING = t(
  'A trusted folder’s files can allow commands and run hooks and MCP servers. Trust covers everything below it.',
)

export function TrustSection(): ReactNode {
  const home = useHome()
  const { result: folders = [], asked, fault } = useQuery('trust.list', {}, useConfigRevision())
  const [isAdding, setIsAdding] = useState(false)
  const [chosen, setChosen] = useState<string>()
  const isCovered = (path: string): boolean => folders.some((other) => shortPath(path, other, '') !== path)

  return (
    <>
      <p className="muted">{MEANING}</p>
      <ErrorText>{fault}</ErrorText>
      <ul className="settings-card panel">
        {folders.map((path) => (
          <li key={path} className="settings-line">
            <code className="truncate" title={path}>
              {withTilde(path, home)}
            </code>
            {isCovered(path) && <span className="badge">{t('Inside another trusted folder')}</span>}
            <ActionButton
              small
              label={t('Revoke trust in {{path}}', { path: withTilde(path, home) })}
              action={() => supervisor.call('trust.revoke', { path }).then(configChanged)}
            >
              {t('Revoke')}
            </ActionButton>
          </li>
        ))}
        <li className="settings-line">
          <p className="muted">{asked && folders.length === 0 && t('No folder is trusted yet.')}</p>
          <Button icon={Plus} onClick={() => setIsAdding(true)}>
            {t('Trust a folder')}
          </Button>
        </li>
      </ul>
      {isAdding && (
        <FolderDialog
          title={t('Trust a folder')}
          confirmation={t('Review and trust…')}
          onChoose={setChosen}
          onClose={() => setIsAdding(false)}
        >
          <p className="muted">{MEANING}</p>
        </FolderDialog>
      )}
      {chosen && <TrustDialog path={chosen} onClose={() => setChosen(undefined)} />}
    </>
  )
}
