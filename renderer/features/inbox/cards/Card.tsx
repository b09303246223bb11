import { useId, type KeyboardEvent, type ReactNode } from 'react'
import type { Item } from '#shared/inbox'
import { Age } from '../../../ui/Age'
import { CommandError } from '../../common/CommandError'
import { lookOf } from './looks'

interface Props {
  item: Item
  title: string
  error: Error | null
  children: ReactNode
}

/** The frame of every item. One that is settled loses its colour. */
export function Card({ item, title, error, children }: Props): ReactNode {
  const titleId = useId()
  const { icon: Icon, tone } = lookOf(item)
  return (
    <div
      className="card"
      role="group"
      aria-labelledby={titleId}
      data-status={item.status}
      data-tone={item.status === 'open' ? tone : 'neutral'}
      onKeyDownCapture={ignoreHeldEnter}
    >
      <div className="card-head">
        <Icon size={15} className="toned" />
        <strong id={titleId}>{title}</strong>
        <span className="caption push">
          <Age since={item.createdAt} />
        </span>
      </div>
      {children}
      <CommandError error={error} />
    </div>
  )
}

/** It would press each button that gets the focus in turn. */
function ignoreHeldEnter(event: KeyboardEvent): void {
  if (event.repeat && event.key === 'Enter') event.preventDefault()
}
