import { Code, FolderOpen, SquareTerminal, type LucideIcon } from 'lucide-react'
import { useState, type ReactNode } from 'react'
import type { OpenTarget } from '#shared/customising'
import { Button, ToolbarButton } from '../../ui/Button'
import { Dialog } from '../../ui/Dialog'
import { useAction } from '../../ui/hooks'
import { sayError, t } from '../../ui/language'
import { useMachine } from '../../ui/machine'
import { openFolder } from '../../data/actions'
import { showSettings } from '../../data/navigation'

const TARGETS: { target: OpenTarget; icon: LucideIcon; label: string }[] = [
  { target: 'editor', icon: Code, label: t('Open in editor') },
  { target: 'terminal', icon: SquareTerminal, label: t('Open in terminal') },
  { target: 'file-manager', icon: FolderOpen, label: t('Open in file manager') },
]

/** Icon buttons. A failure is a dialog, so that they fit in any row. */
export function OpenFolder({ path }: { path: string }): ReactNode {
  const machine = useMachine()
  const targets = TARGETS.filter(({ target }) => machine === null || target === 'editor')
  const { run, pending } = useAction()
  const [fault, setFault] = useState<string>()
  const dismiss = (): void => setFault(undefined)
  const fail = (error: unknown): void => setFault(sayError(error))

  return (
    <div className="open-folder">
      {targets.map(({ target, icon, label }) => (
        <ToolbarButton
          key={target}
          icon={icon}
          label={label}
          pending={pending}
          onClick={() => run(() => openFolder(machine, path, target).catch(fail))}
        />
      ))}
      {fault && (
        <Dialog title={t('The folder did not open')} onClose={dismiss}>
          <div className="dialog-form">
            <p role="alert">{fault}</p>
            <footer className="actions">
              <Button
                data-autofocus
                onClick={() => {
                  dismiss()
                  showSettings('general')
                }}
              >
                {t('Open Settings')}
              </Button>
            </footer>
          </div>
        </Dialog>
      )}
    </div>
  )
}
