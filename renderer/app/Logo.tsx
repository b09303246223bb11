import type { ReactNode } from 'react'
import icon from '../icon.svg'

export function Logo({ size }: { size: number }): ReactNode {
  return <img src={icon} width={size} height={size} alt="" />
}
