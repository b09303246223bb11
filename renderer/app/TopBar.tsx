import { FlaskConical, Plus, Search } from 'lucide-react'
import type { ReactNode } from 'react'
import logo from '../icon.svg'
import { ActionButton, Button } from '../ui/Button'
import { keyLabel, MODIFIER } from '../ui/keys'
import { t } from '../ui/language'
import { openDialog, useNavigation } from '../data/navigation'
import { useOverview } from '../data/overview/store'
import { openPalette, VIEW_COMMANDS } from './commands'
import { leaveDemo } from './demo'

export function TopBar(): ReactNode {
  const current = useNavigation((navigation) => navigation.view)
  const waiting = useOverview(({ items }) => items.size)
  const isDemo = useOverview(({ app }) => app.demo)
  return (
    <header className="top-bar row">
      <h1 className="row">
        <img src={logo} width={20} height={20} alt="" />
        <span>Treeline</span>
      </h1>
      <nav aria-label={t('Views')}>
        {VIEW_COMMANDS.map(({ view, phrase, act }) => (
          <Button
            key={view}
            variant="quiet"
            aria-current={view === current ? 'page' : undefined}
            onClick={act}
          >
            {t(phrase)}{' '}
            {view === 'inbox' && waiting > 0 && <span className="top-bar-count numeric">{waiting}</span>}
          </Button>
        ))}
      </nav>
      <span className="visually-hidden" aria-live="polite">
        {waiting > 0 && t('{{count}} waiting for you', { count: waiting })}
      </span>
      {isDemo && (
        <div className="demo-label row" data-tone="info">
          <FlaskConical size={13} />
          {t('Demo: scripted model')}
          <ActionButton variant="quiet" small action={leaveDemo}>
            {t('Leave demo')}
          </ActionButton>
        </div>
      )}
      <div className="top-bar-actions">
        <Button
          variant="quiet"
          icon={Search}
          title={t('Jump to anything')}
          hint={`${MODIFIER.label} K`}
          onClick={openPalette}
        >
          <span>{t('Jump to anything')}</span>
        </Button>
        <Button
          variant="primary"
          icon={Plus}
          title={t('New session')}
          hint={keyLabel('alt+n')}
          onClick={() => openDialog('new-session')}
        >
          <span>{t('New session')}</span>
        </Button>
      </div>
    </header>
  )
}
