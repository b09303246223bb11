import { Bot, Globe, Play, Server } from 'lucide-react'
import type { ReactNode } from 'react'
import type { RuntimeInfo } from '#shared/runtimes'
import logo from '../icon.svg'
import { ActionButton, Button } from '../ui/Button'
import { Loading } from '../ui/EmptyState'
import { t } from '../ui/language'
import { openFirstSession, showSettings } from '../data/navigation'
import { isInstalled, outsideAgents, useRuntimes } from '../data/runtimes'
import { ImportButton } from '../features/archive/import/controls'
import { RuntimeList } from '../features/common/runtimes'
import { chooseRuntime } from '../features/sessions/new-session/store'
import { KeyForm } from '../features/settings/KeyForm'
import { enterDemo } from './demo'

export function FirstRun(): ReactNode {
  const runtimes = useRuntimes()
  if (!runtimes) return <Loading>{t('Looking for agents…')}</Loading>
  const agents = outsideAgents(runtimes).filter(isInstalled)
  return (
    <main className="first-run">
      <div className="first-run-body">
        <img src={logo} width={44} height={44} alt="" />
        <h1>{t('Welcome to Treeline')}</h1>
        <p className="first-run-pitch">{t('Run many agents at once, and see which of them need you.')}</p>
        {agents.length > 0 && <InstalledAgents agents={agents} />}
        <KeyForm isSecondary={agents.length > 0} />
        <div className="first-run-others">
          {agents.length === 0 && (
            <>
              <p>
                <strong>{t('Prefer another agent?')}</strong>
                <span className="muted small">
                  {t('Claude Code, Codex, Gemini CLI and OpenCode run here too.')}
                </span>
              </p>
              <Button icon={Bot} onClick={() => showSettings('runtimes')}>
                {t('Set one up')}
              </Button>
            </>
          )}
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
            <strong>{t('Work on a dev server?')}</strong>
            <span className="muted small">{t('Run sessions there over SSH, with its own key.')}</span>
          </p>
          <Button icon={Server} onClick={() => showSettings('machines')}>
            {t('Add a machine')}
          </Button>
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

function InstalledAgents({ agents }: { agents: readonly RuntimeInfo[] }): ReactNode {
  const start = (runtime: RuntimeInfo): void => {
    chooseRuntime(runtime)
    openFirstSession()
  }
  return (
    <div className="first-run-agents stack">
      <h2>{t('Agents on this computer')}</h2>
      <p className="muted small">{t('They use your own sign-in, and need no API key here.')}</p>
      <RuntimeList
        runtimes={agents}
        action={(runtime) => (
          <Button
            variant={runtime === agents.find(({ available }) => available) ? 'primary' : undefined}
            label={t('Start a session on {{title}}', { title: runtime.title })}
            onClick={() => start(runtime)}
          >
            {t('Start a session')}
          </Button>
        )}
      />
      <h2>{t('Or use Treeline’s own agent')}</h2>
    </div>
  )
}
