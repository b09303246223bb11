import { Undo2 } from 'lucide-react'
import { useState, type ReactNode } from 'react'
import type { AgentId } from '#shared/ids'
import type { ListedFile } from '#shared/review'
import { ToolbarButton } from '../../ui/Button'
import { Exact } from '../../ui/Code'
import { ConfirmDialog } from '../../ui/Dialog'
import { rich, t } from '../../ui/language'
import { supervisor } from '../../data/supervisor'

interface Props {
  agentId: AgentId
  /** What the file's path is relative to. */
  folder: string
  file: ListedFile
  onDone: () => void
}

export function RevertFile({ agentId, folder, file, onDone }: Props): ReactNode {
  const [isAsking, setIsAsking] = useState(false)
  const { path, oldPath, isShared } = file
  const paths = [path, oldPath].flatMap((each) => (each ? `${folder}/${each}` : []))
  return (
    <>
      <ToolbarButton icon={Undo2} label={t('Revert this file…')} onClick={() => setIsAsking(true)} />
      {isAsking && (
        <ConfirmDialog
          title={t('Revert this file?')}
          confirmation={t('Revert the file')}
          action={() => supervisor.call('checkpoints.revertFiles', { id: agentId, paths }).finally(onDone)}
          onClose={() => setIsAsking(false)}
        >
          <p>
            {rich(
              '{{path}} goes back to how it was when the session began, and the agent is told. You can undo that from the transcript.',
              {
                path: (
                  <code>
                    <Exact>{path}</Exact>
                  </code>
                ),
              },
            )}
          </p>
          {isShared && (
            <p>
              <strong>{t('Someone else may have changed it too, and their changes go with it.')}</strong>
            </p>
          )}
        </ConfirmDialog>
      )}
    </>
  )
}
