import { RefreshCw, Unplug } from 'lucide-react'
import type { ReactNode } from 'react'
import { Banner } from '../ui/Banner'
import { ActionButton, Button } from '../ui/Button'
import { rich, t } from '../ui/language'
import { shell, showOwnSessions } from '../ui/shell'
import { useOverview } from '../data/overview/store'
import { useConnection } from '../data/supervisor'

export function ConnectionBanner(): ReactNode {
  const { phase, fault, otherBuild } = useConnection()
  const isDemo = useOverview((overview) => overview.app.demo)
  const command = <code>treeline --browser</code>

  if (phase === 'reconnecting') {
    return (
      <Banner tone="warning" icon={Unplug} title={t('Reconnecting to the supervisor…')}>
        {fault ?? t('What you see may be out of date.')}{' '}
        {!shell && !isDemo && rich('If it does not come back, run {{command}}.', { command })}
      </Banner>
    )
  }
  if (phase === 'stopped' && isDemo) {
    return (
      <Banner tone="info" icon={Unplug} title={t('The demo has ended.')}>
        {shell
          ? t('Leave it to go to your own sessions.')
          : rich('Run {{command}} to start sessions of your own.', { command: <code>treeline</code> })}
      </Banner>
    )
  }
  if (phase === 'stopped') {
    return (
      <Banner
        tone="warning"
        icon={Unplug}
        title={t('Supervisor stopped.')}
        action={
          shell && (
            <ActionButton action={() => showOwnSessions('startSupervisor')}>
              {t('Start supervisor')}
            </ActionButton>
          )
        }
      >
        {t('Unfinished sessions resume when it starts again.')}{' '}
        {!shell && rich('Run {{command}} to start it.', { command })}
      </Banner>
    )
  }
  if (otherBuild) {
    return (
      <Banner
        tone="info"
        icon={RefreshCw}
        title={t('Treeline is now at version {{version}}.', { version: otherBuild.version })}
        action={<Button onClick={() => location.reload()}>{t('Reload')}</Button>}
      >
        {t('This window is from another build. Reloading it disturbs no session.')}
      </Banner>
    )
  }
  return fault && <Banner tone="danger" icon={Unplug} title={fault} />
}
