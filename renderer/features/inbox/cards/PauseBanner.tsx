import { CirclePause } from 'lucide-react'
import type { ReactNode } from 'react'
import { keepsTrying, PAUSE_REMEDIES, PAUSE_TITLES, pauseOf } from '#shared/faults'
import { Banner } from '../../../ui/Banner'
import { ActionButton } from '../../../ui/Button'
import { t } from '../../../ui/language'
import { useOverview } from '../../../data/overview/store'
import { allowEach } from './commands'
import { KeyButton } from './KeyButton'

/** For the whole window, since what the API refuses to one session it mostly refuses to all. */
export function PauseBanner(): ReactNode {
  const item = useOverview(({ items }) => [...items.values()].find(pauseOf))
  const pause = item && pauseOf(item)
  if (!pause) return null
  return (
    <Banner
      tone="warning"
      icon={CirclePause}
      title={`${t(PAUSE_TITLES[pause.cause])}.`}
      action={
        <>
          <KeyButton cause={pause.cause} />
          <ActionButton action={() => allowEach([item])}>
            {keepsTrying(item) ? t('Try now') : t('Resume paused sessions')}
          </ActionButton>
        </>
      }
    >
      {t(PAUSE_REMEDIES[pause.cause])}
    </Banner>
  )
}
