import { GitMerge } from 'lucide-react'
import type { ReactNode } from 'react'
import type { AgentId } from '#shared/ids'
import { isOutcome } from '#shared/merging'
import { MachineBadge } from '../../ui/badges'
import { ActionButton, Button, ToolbarButton } from '../../ui/Button'
import { Dialog } from '../../ui/Dialog'
import { t } from '../../ui/language'
import { perMachine } from '../../data/machines'
import { useMergeQueue } from '../../data/merges'
import { useLoadingSince } from '../../data/overview/pages'
import { closeDialog, openDialog } from '../../data/navigation'
import { machineOf, sessionOf } from '../../data/overview/queries'
import { useAgent, useOverview } from '../../data/overview/store'
import { supervisor } from '../../data/supervisor'
import { MergeStatus } from './MergeStatus'

export function MergeQueueDialog(): ReactNode {
  // A merged session keeps its entry until that is cleared.
  useLoadingSince(0)
  const queue = useMergeQueue()
  const ended = queue.filter(({ merge }) => isOutcome(merge.state)).map(({ id }) => id)
  const open = queue.filter(({ merge }) => !isOutcome(merge.state)).map(({ id }) => id)
  const waiting = queue.filter(({ merge }) => merge.state === 'queued').map(({ id }) => id)
  // Last first, or the next would start as each one before it is cancelled.
  const cancelAll = (): Promise<unknown> =>
    Promise.all(open.toReversed().map((id) => supervisor.call('merges.cancel', { id })))
  const putFirst = (id: AgentId): Promise<void> =>
    perMachine([id, ...waiting.filter((each) => each !== id)], (ids) =>
      supervisor.call('merges.reorder', { ids }),
    )

  return (
    <Dialog wide title={t('Merge queue')} onClose={closeDialog}>
      <div className="dialog-form">
        {queue.length === 0 ? (
          <p className="muted">
            {t('It is empty. Select sessions that are ready to review, and choose Merge.')}
          </p>
        ) : (
          <ol className="merge-list" aria-label={t('Merge queue')}>
            {queue.map(({ id, merge }) => (
              <li key={id}>
                <MergeStatus agentId={id} merge={merge} name={<WorkName id={id} />}>
                  {waiting.indexOf(id) > 0 && (
                    <ActionButton small variant="quiet" action={() => putFirst(id)}>
                      {t('Merge next')}
                    </ActionButton>
                  )}
                </MergeStatus>
              </li>
            ))}
          </ol>
        )}
        <footer className="actions">
          {open.length > 1 && (
            <ActionButton variant="quiet" action={cancelAll}>
              {t('Cancel the rest')}
            </ActionButton>
          )}
          {ended.length > 0 && (
            <ActionButton
              variant="quiet"
              action={() => perMachine(ended, (ids) => supervisor.call('merges.dismiss', { ids }))}
            >
              {t('Clear those that have ended')}
            </ActionButton>
          )}
          <Button data-autofocus onClick={closeDialog}>
            {t('Done')}
          </Button>
        </footer>
      </div>
    </Dialog>
  )
}

export function WorkName({ id }: { id: AgentId }): ReactNode {
  const agent = useAgent(id)
  const title = useOverview((overview) => sessionOf(overview, id)?.title)
  const machine = useOverview((overview) => machineOf(overview, id))
  const name = agent?.parentId ? `${title ?? ''} · ${agent.description}` : title
  return (
    <>
      <strong className="truncate" title={name}>
        {name}
      </strong>
      <MachineBadge name={machine} />
    </>
  )
}

/** For the status bar, while a merge is under way or has been passed over. */
export function MergeQueueButton(): ReactNode {
  const states = useMergeQueue().map(({ merge }) => merge.state)
  const left = states.filter((state) => !isOutcome(state)).length
  const passedOver = states.filter((state) => isOutcome(state) && state !== 'merged').length
  return (
    left + passedOver > 0 && (
      <ToolbarButton icon={GitMerge} title={t('Merge queue')} onClick={() => openDialog('merge-queue')}>
        {left > 0
          ? t('{{count}} to merge', { count: left })
          : t('{{count}} not merged', { count: passedOver })}
      </ToolbarButton>
    )
  )
}
