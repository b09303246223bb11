// What a transcript shows of rewinds.
import { ChevronRight, History, Undo2 } from 'lucide-react'
import type { ReactNode } from 'react'
import type { AgentId } from '#shared/ids'
import { coded, firstFew } from '#shared/language/coded'
import { describeRewind } from '#shared/rewind'
import type { MessageEntry, ResultEntry, RewindEntry } from '#shared/transcript'
import { ActionButton, ToolbarButton } from '../../ui/Button'
import { say, t } from '../../ui/language'
import { sessionOf } from '../../data/overview/queries'
import { useOverview } from '../../data/overview/store'
import { supervisor } from '../../data/supervisor'
import { askToRewind, offerUndo } from './store'

/** An imported session has no checkpoints. */
function useHasCheckpoints(agentId: AgentId): boolean {
  return useOverview((overview) => sessionOf(overview, agentId)?.capabilities.message ?? false)
}

export function RewindButton(props: {
  agentId: AgentId
  message: MessageEntry & { seq: number }
}): ReactNode {
  return (
    useHasCheckpoints(props.agentId) && (
      <span className="rewind-button">
        <ToolbarButton icon={History} onClick={() => askToRewind(props)}>
          {t('Rewind to here')}
        </ToolbarButton>
      </span>
    )
  )
}

export function RevertEdit({
  agentId,
  result,
}: {
  agentId: AgentId
  result: ResultEntry | undefined
}): ReactNode {
  if (!useHasCheckpoints(agentId) || !result?.diff) return null
  const revert = async (): Promise<void> => {
    const reverted = await supervisor.call('checkpoints.revertEdit', { id: agentId, callId: result.callId })
    offerUndo(agentId, t('Reverted the edit'), reverted)
  }
  return (
    <div className="row">
      <ActionButton small icon={Undo2} action={revert}>
        {t('Revert this edit')}
      </ActionButton>
    </div>
  )
}

export function RewindMarker({ agentId, entry }: { agentId: AgentId; entry: RewindEntry }): ReactNode {
  const { restored, restoredCount, skipped, undo } = entry
  return (
    <div className="rewind-marker" role="note">
      <p className="marker row">
        <History size={14} />
        <span>{say(describeRewind(entry))}</span>
        <ToolbarButton icon={Undo2} onClick={() => askToRewind({ agentId, undo })}>
          {t('Undo')}
        </ToolbarButton>
      </p>
      {restored.length > 0 && <p className="caption">{say(firstFew(restored, 5, restoredCount))}</p>}
      {skipped.length > 0 && (
        <p className="caption">{say(coded('rewind.leftAlone', { paths: firstFew(skipped) }))}</p>
      )}
    </div>
  )
}

interface FoldProps {
  isOpen: boolean
  /** The start of the first message in it, if that is loaded. */
  subject: string
  onToggle: () => void
}

/** Stands for the turns that a rewind left behind. Those are rows of their own, so that they can come and go. */
export function AbandonedFold({ isOpen, subject, onToggle }: FoldProps): ReactNode {
  return (
    <div className="fold">
      <div className="fold-head row">
        <button type="button" className="fold-toggle row list-row" aria-expanded={isOpen} onClick={onToggle}>
          <History size={14} />
          <span className="step-name muted">{t('Abandoned turns')}</span>
          <span className="step-subject truncate">{subject}</span>
          <ChevronRight size={13} className="fold-chevron" />
        </button>
      </div>
    </div>
  )
}
