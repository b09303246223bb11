import { Plug, Unplug } from 'lucide-react'
import { useState, type ReactNode } from 'react'
import type { HookPreview } from '#shared/terminals'
import { supervisor } from '../../data/supervisor'
import { useQuery } from '../../data/use-query'
import { Button } from '../../ui/Button'
import { FormDialog } from '../../ui/Dialog'
import { Diff } from '../../ui/Diff'
import { ErrorText } from '../../ui/Field'
import { Unfolded } from '../../ui/Fold'
import { useAction } from '../../ui/hooks'
import { sayError, t } from '../../ui/language'
import { useMachine } from '../../ui/machine'

/** Connects Claude Code or disconnects it, after showing the change to its settings. */
export function ConnectButton({ onlyConnects }: { onlyConnects?: boolean }): ReactNode {
  const [shown, setShown] = useState<HookPreview | null>(null)
  const machine = useMachine()
  const [revision, setRevision] = useState(0)
  const connected = useQuery('terminals.preview', {}, revision).result?.connected
  const { run, pending, error } = useAction()
  if (onlyConnects && connected !== false) return null

  return (
    <>
      <Button
        icon={connected ? Unplug : Plug}
        pending={pending}
        onClick={() => run(() => supervisor.call('terminals.preview', { machine }).then(setShown))}
      >
        {connected ? t('Disconnect Claude Code…') : t('Connect Claude Code…')}
      </Button>
      <ErrorText>{sayError(error)}</ErrorText>
      {shown && (
        <ChangeDialog
          preview={shown}
          onClose={() => {
            setShown(null)
            setRevision(revision + 1)
          }}
        />
      )}
    </>
  )
}

function ChangeDialog({ preview, onClose }: { preview: HookPreview; onClose: () => void }): ReactNode {
  const { connected, file, diff } = preview
  const machine = useMachine()
  const { run, pending, error } = useAction()
  const method = connected ? 'terminals.disconnect' : 'terminals.connect'
  return (
    <FormDialog
      wide
      title={connected ? t('Disconnect Claude Code') : t('Connect Claude Code')}
      submitLabel={connected ? t('Remove the hook') : t('Add the hook')}
      pending={pending}
      onSubmit={() => run(() => supervisor.call(method, { shown: file, machine }).then(onClose))}
      onClose={onClose}
    >
      <p>
        {connected
          ? t('Prompts will be asked in the terminal only. Watching stays as it is.')
          : t(
              'This turns watching on, and adds a hook that brings the prompts of your terminal sessions to the inbox. When Treeline is not running, the hook does nothing.',
            )}
      </p>
      <Unfolded value>
        <Diff diff={diff} path={file} />
      </Unfolded>
      <ErrorText>{sayError(error)}</ErrorText>
    </FormDialog>
  )
}
