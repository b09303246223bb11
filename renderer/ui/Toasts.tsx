import { Toast } from '@base-ui/react/toast'
import { X } from 'lucide-react'
import type { ReactNode } from 'react'
import { ToolbarButton } from './Button'
import { keyLabel } from './keys'
import { t } from './language'
import { useShortcut } from './shortcuts'

const SHOWN_MS = 15_000
const UNDO_KEY = 'alt+z'

interface Data {
  undo?: () => void
}

const manager = Toast.createToastManager<Data>()

/** Reports what was just done, with an optional Undo. */
export function showToast(title: string, undo?: () => void): void {
  manager.add({ title, data: { undo } })
}

export function Toasts(): ReactNode {
  return (
    <Toast.Provider toastManager={manager} timeout={SHOWN_MS} limit={1}>
      <Toast.Viewport className="toasts" aria-label={t('Recent actions')}>
        <List />
      </Toast.Viewport>
    </Toast.Provider>
  )
}

function List(): ReactNode {
  const { toasts } = Toast.useToastManager<Data>()
  const shown = toasts.filter(({ transitionStatus }) => transitionStatus !== 'ending')
  const latest = shown.find(({ data }) => data?.undo)
  const undo = ({ id, data }: Toast.Root.ToastObject<Data>): void => {
    manager.close(id)
    data?.undo?.()
  }
  useShortcut(UNDO_KEY, () => {
    if (latest) undo(latest)
  })

  return toasts.map((toast) => (
    <Toast.Root
      key={toast.id}
      toast={toast}
      className="toast row"
      role="group"
      aria-modal={undefined}
      swipeDirection={[]}
    >
      <Toast.Title className="truncate" render={<p />} />
      {toast.data?.undo && (
        <ToolbarButton hint={toast === latest ? keyLabel(UNDO_KEY) : undefined} onClick={() => undo(toast)}>
          {t('Undo')}
        </ToolbarButton>
      )}
      <ToolbarButton icon={X} label={t('Close')} onClick={() => manager.close(toast.id)} />
    </Toast.Root>
  ))
}
