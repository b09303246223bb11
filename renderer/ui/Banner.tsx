import type { LucideIcon } from 'lucide-react'
import type { ReactNode } from 'react'
import type { Tone } from './labels'

interface Props {
  tone: Tone
  icon: LucideIcon
  title: ReactNode
  action?: ReactNode
  children?: ReactNode
}

export function Banner({ tone, icon: Icon, title, action, children }: Props): ReactNode {
  return (
    <div className="banner" data-tone={tone} role="status">
      <Icon size={15} className="toned" />
      <div className="banner-text">
        <strong>{title}</strong> {children}
      </div>
      {action}
    </div>
  )
}
