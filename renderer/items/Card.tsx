import type { LucideIcon } from 'lucide-react'
import { useId, type ReactNode } from 'react'
import type { Item } from '#shared/inbox'
import { CommandError } from '../setup/CommandError'
import { Age } from '../ui/Age'
import type { Tone } from '../ui/tone'
import './items.css'

interface Props {
  item: Item
  icon: LucideIcon
  tone: Tone
  title: string
  error: Error | null
  children: ReactNode
}

/** The frame of every item. One that is settled loses its colour. */
export function Card({ item, icon: Icon, tone, title, error, children }: Props): ReactNode {
  const titleId = useId()
  return (
    <div
      className="card"
      role="group"
      aria-labelledby={titleId}
      data-status={item.status}
      data-tone={item.status === 'open' ? tone : 'neutral'}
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
