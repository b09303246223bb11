import { Menu as Base } from '@base-ui/react/menu'
import { Ellipsis, type LucideIcon } from 'lucide-react'
import type { ReactNode } from 'react'
import type { Phrase } from '#shared/language/translator'
import type { MenuCommand } from '#shared/shell-bridge'
import { containKeys, type Shortcut } from './keys'

interface MenuItem {
  label: string
  icon: LucideIcon
  danger?: boolean
  act: () => void
}

export function Menu({ label, items }: { label: string; items: readonly MenuItem[] }): ReactNode {
  return (
    <Base.Root>
      <Base.Trigger
        className="button menu-anchor"
        data-variant="quiet"
        data-small
        data-icon-only
        aria-label={label}
        title={label}
      >
        <Ellipsis size={13} />
      </Base.Trigger>
      <Base.Portal>
        <Base.Positioner className="menu-positioner" align="end" sideOffset={4}>
          <Base.Popup className="menu" onKeyDown={containKeys}>
            {items.map(({ label: name, icon: Icon, danger, act }) => (
              <Base.Item
                key={name}
                className="menu-item"
                data-tone={danger ? 'danger' : undefined}
                onClick={act}
              >
                <Icon size={14} />
                {name}
              </Base.Item>
            ))}
          </Base.Popup>
        </Base.Positioner>
      </Base.Portal>
    </Base.Root>
  )
}

/** Something that the user can do, under one name in the palette, a menu and the shortcut sheet. */
export interface Command {
  phrase: Phrase
  icon: LucideIcon
  shortcut?: Shortcut
  menu?: MenuCommand
  danger?: boolean
  act: () => void
}
