import { ArrowDown, ArrowUpToLine, CircleAlert } from 'lucide-react'
import { useEffect, useState, type ReactNode, type RefObject } from 'react'
import type { AgentId } from '#shared/ids'
import { Button } from '../../../ui/Button'
import { ErrorText } from '../../../ui/Field'
import { sayError, t } from '../../../ui/language'
import { isInSight, openCards } from './sliding-window'
import { useTranscript } from './store'

export type Destination = 'start' | 'end' | 'card'

interface Props {
  agentId: AgentId
  scrollerRef: RefObject<HTMLElement | null>
  isAtEnd: boolean
  error: Error | null
  onJump: (to: Destination) => void
}

/** The buttons under the transcript while the reader is away from its end, or from an open card. */
export function Jumps({ agentId, scrollerRef, isAtEnd, error, onJump }: Props): ReactNode {
  const count = useTranscript(
    agentId,
    ({ items }) => [...items.values()].filter(({ status }) => status === 'open').length,
  )

  return (
    <div className="transcript-jump row">
      <ErrorText>{sayError(error)}</ErrorText>
      {!isAtEnd && (
        <>
          <Button small icon={ArrowUpToLine} label={t('Go to the start')} onClick={() => onJump('start')} />
          <Button small icon={ArrowDown} onClick={() => onJump('end')}>
            {t('Latest')}
          </Button>
        </>
      )}
      {count ? <ToCard scrollerRef={scrollerRef} count={count} onClick={() => onJump('card')} /> : null}
    </div>
  )
}

interface ToCardProps extends Pick<Props, 'scrollerRef'> {
  count: number
  onClick: () => void
}

function ToCard({ scrollerRef, count, onClick }: ToCardProps): ReactNode {
  const [seesCard, setSeesCard] = useState(true)
  useEffect(() => {
    const scroller = scrollerRef.current
    if (!scroller) return
    const look = (): void => {
      setSeesCard(openCards(scroller).some((card) => isInSight(card, scroller)))
    }
    const observer = new ResizeObserver(look)
    for (const content of scroller.children) observer.observe(content)
    scroller.addEventListener('scroll', look, { passive: true })
    return () => {
      observer.disconnect()
      scroller.removeEventListener('scroll', look)
    }
  }, [scrollerRef])

  if (seesCard) return null
  return (
    <Button small icon={CircleAlert} data-tone="warning" onClick={onClick}>
      {t('{{count}} to answer', { count })}
    </Button>
  )
}
