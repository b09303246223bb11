import { Dialog as Base } from '@base-ui/react/dialog'
import { useRef, useState, type ReactNode } from 'react'
import './dialog.css'

interface Props {
  label: string
  onClose: () => void
  children: ReactNode
}

/** A pane that takes the focus and closes on Escape. It stands in the page's flow, and so covers nothing. */
export function Drawer({ label, onClose, children }: Props): ReactNode {
  const [place, setPlace] = useState<HTMLElement | null>(null)
  const ref = useRef<HTMLDivElement>(null)
  return (
    <div ref={setPlace} className="drawer">
      <Base.Root
        open
        modal={false}
        disablePointerDismissal
        onOpenChange={(_isOpen, { event }) => {
          // That Escape has closed something smaller, such as a list of suggestions.
          if (!event.defaultPrevented) onClose()
        }}
      >
        <Base.Portal container={place} className="drawer-layer">
          <Base.Popup
            ref={ref}
            className="drawer-layer"
            aria-label={label}
            initialFocus={() => ref.current?.querySelector<HTMLElement>('[aria-selected=true]') ?? true}
          >
            {children}
          </Base.Popup>
        </Base.Portal>
      </Base.Root>
    </div>
  )
}
