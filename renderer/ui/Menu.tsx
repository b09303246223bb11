import { Ellipsis, type LucideIcon } from 'lucide-react'
import { useLayoutEffect, useRef, useState, type KeyboardEvent, type ReactNode, type RefObject } from 'react'
import { Button } from './Button'
import './menu.css'

const GAP_PX = 4
const STEPS: Record<string, number> = { ArrowDown: 1, ArrowUp: -1 }

export interface MenuItem {
  label: string
  icon: LucideIcon
  danger?: boolean
  act: () => void
}

export function Menu({ label, items }: { label: string; items: readonly MenuItem[] }): ReactNode {
  const [isOpen, setIsOpen] = useState(false)
  const buttonRef = useRef<HTMLButtonElement>(null)
  return (
    <span
      className="menu-anchor"
      onBlur={({ currentTarget, relatedTarget }) => {
        if (!currentTarget.contains(relatedTarget)) setIsOpen(false)
      }}
    >
      <Button
        ref={buttonRef}
        variant="quiet"
        small
        icon={Ellipsis}
        label={label}
        aria-haspopup="menu"
        aria-expanded={isOpen}
        onClick={() => {
          setIsOpen(!isOpen)
        }}
      />
      {isOpen && (
        <Popup
          label={label}
          items={items}
          anchorRef={buttonRef}
          close={() => {
            buttonRef.current?.focus()
            setIsOpen(false)
          }}
        />
      )}
    </span>
  )
}

interface PopupProps {
  label: string
  items: readonly MenuItem[]
  anchorRef: RefObject<HTMLElement | null>
  close: () => void
}

function Popup({ label, items, anchorRef, close }: PopupProps): ReactNode {
  const ref = useRef<HTMLDivElement>(null)

  useLayoutEffect(() => {
    const menu = ref.current
    const anchor = anchorRef.current?.getBoundingClientRect()
    if (!menu || !anchor) return
    menu.showPopover()
    const fitsBelow = anchor.bottom + GAP_PX + menu.offsetHeight < innerHeight
    menu.style.top = `${fitsBelow ? anchor.bottom + GAP_PX : anchor.top - GAP_PX - menu.offsetHeight}px`
    menu.style.left = `${anchor.right - menu.offsetWidth}px`
    menu.querySelector('button')?.focus()
  }, [anchorRef])

  const handleKey = (event: KeyboardEvent): void => {
    // No key in an open menu is a shortcut of the window or of the list around it.
    event.stopPropagation()
    if (event.key === 'Escape') close()
    const step = STEPS[event.key]
    if (!step) return
    event.preventDefault()
    const buttons = [...event.currentTarget.querySelectorAll('button')]
    const index = buttons.findIndex((button) => button === event.target)
    buttons.at((index + step) % buttons.length)?.focus()
  }

  return (
    <div ref={ref} className="menu" popover="manual" role="menu" aria-label={label} onKeyDown={handleKey}>
      {items.map(({ label: name, icon: Icon, danger, act }) => (
        <button
          key={name}
          type="button"
          role="menuitem"
          tabIndex={-1}
          data-tone={danger ? 'danger' : undefined}
          onPointerMove={({ currentTarget }) => {
            currentTarget.focus()
          }}
          onClick={() => {
            close()
            act()
          }}
        >
          <Icon size={14} />
          {name}
        </button>
      ))}
    </div>
  )
}
