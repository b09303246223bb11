import { Globe, Play } from 'lucide-react'
import type { ReactNode } from 'react'
import { ActionButton, Button } from '../ui/Button'
import { t } from '../ui/language'
import { showSettings } from '../data/navigation'
import { ImportButton } from '../features/archive/import/controls'
import { KeyForm } from '../features/settings/KeyForm'
import { enterDemo } from './demo'
import { Logo } from './Logo'

export function FirstRun(): ReactNode {
  return (
    <main className="first-run">
      <div className="first-run-body">
        <Logo size={44} />
        <h1>{t('Welcome to Treeline')}</h1>
        <p className="first-run-pitch">{t('Run many agents at once, and see which of them need you.')}</p>
        <KeyForm />
        <div className="first-run-others">
          <p>
            <strong>{t('No key at hand?')}</strong>
            <span className="muted small">{t('Watch a scripted model in a throwaway folder.')}</span>
          </p>
          <ActionButton icon={Play} action={enterDemo}>
            {t('Try the demo')}
          </ActionButton>
          <p>
            <strong>{t('Already use Claude Code?')}</strong>
            <span className="muted small">{t('Search and watch its sessions, with no key.')}</span>
          </p>
          <ImportButton>{t('Import or watch')}</ImportButton>
          <p>
            <strong>{t('Behind a gateway?')}</strong>
            <span className="muted small">{t('Give its address before the key.')}</span>
          </p>
          <Button icon={Globe} onClick={() => showSettings('api')}>
            {t('Set the base URL')}
          </Button>
        </div>
      </div>
    </main>
  )
}
