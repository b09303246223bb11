import { Unplug } from 'lucide-react'
import type { ReactNode } from 'react'
import { useOverview } from '../overview/store'
import { ActionButton } from '../ui/ActionButton'
import { Banner } from '../ui/Banner'
import { shell } from './shell'
import { useConnection } from './supervisor'

export function ConnectionBanner(): ReactNode {
  const { phase, fault } = useConnection()
  const isDemo = useOverview((overview) => overview.app.demo)

  if (phase === 'reconnecting') {
    return (
      <Banner tone="warning" icon={Unplug} title="Reconnecting to the supervisor…">
        {fault ?? 'What you see may be out of date.'}
        {!shell && !isDemo && (
          <>
            {' '}
            If it does not come back, run <code>treeline --browser</code>.
          </>
        )}
      </Banner>
    )
  }
  if (phase === 'stopped' && isDemo) {
    return (
      <Banner tone="info" icon={Unplug} title="The demo has ended.">
        {shell ? (
          'Leave it to go to your own sessions.'
        ) : (
          <>
            Run <code>treeline</code> to start sessions of your own.
          </>
        )}
      </Banner>
    )
  }
  if (phase === 'stopped') {
    return (
      <Banner
        tone="warning"
        icon={Unplug}
        title="Supervisor stopped."
        action={shell && <ActionButton action={shell.startSupervisor}>Start supervisor</ActionButton>}
      >
        Unfinished sessions resume when it starts again.
        {!shell && (
          <>
            {' '}
            Run <code>treeline --browser</code> to start it.
          </>
        )}
      </Banner>
    )
  }
  return fault && <Banner tone="danger" icon={Unplug} title={fault} />
}
