import { useState, type ReactNode } from 'react'
import { isOutcome } from '#shared/merging'
import type { WorktreeStanding } from '#shared/review'
import type { Agent } from '#shared/sessions'
import { Button } from '../../ui/Button'
import { Dialog } from '../../ui/Dialog'
import { ErrorText } from '../../ui/Field'
import { useAction } from '../../ui/hooks'
import { sayError, t } from '../../ui/language'
import { supervisor } from '../../data/supervisor'
import { MergeFields, RunningCommands, submitLabel, useMergeForm } from './MergeForm'
import { MergeStatus } from './MergeStatus'

interface Props {
  /** The agent whose worktree it is. */
  owner: Agent
  worktree: WorktreeStanding
  /** How many background commands run there. */
  commandCount: number
  onClose: () => void
  /** What else goes with the worktree. */
  children: ReactNode
}

/** Merges one worktree. Closing it leaves the merge running. */
export function MergeDialog({ owner, worktree, commandCount, onClose, children }: Props): ReactNode {
  const { id, merge } = owner
  const form = useMergeForm(id, commandCount)
  const { defaults, choices } = form
  const { run, pending, error } = useAction()
  const [isStarted, setIsStarted] = useState(false)
  const shown = isStarted ? merge : undefined
  const isUnderWay = pending || (shown !== undefined && !isOutcome(shown.state))
  const commands = defaults?.commands ?? []
  const target = choices.target ?? worktree.target

  const start = (): void =>
    run(async () => {
      await supervisor.call('merges.start', { ids: [id], ...choices, stopCommands: commands.length > 0 })
      setIsStarted(true)
      const { outcome } = await supervisor.call('merges.wait', { id })
      if (outcome === 'merged') onClose()
      else form.reload()
    })
  const cancel = (): void => {
    // If the supervisor is gone, the merge shows beside the work once it is back, and can be cancelled there.
    if (isUnderWay) supervisor.call('merges.cancel', { id }).catch(() => undefined)
    onClose()
  }

  return (
    <Dialog
      wide
      title={target ? t('Merge into {{target}}?', { target }) : t('Merge into which branch?')}
      onClose={onClose}
    >
      <form
        className="dialog-form"
        onSubmit={(event) => {
          event.preventDefault()
          if (defaults) start()
        }}
      >
        <p>
          {t(
            worktree.isForeign
              ? 'Uncommitted work is committed and {{branch}} is merged. The worktree and its branch stay. On a conflict, nothing changes.'
              : 'Uncommitted work is committed and {{branch}} is merged. The worktree and its branch are then removed. On a conflict, nothing changes.',
            { branch: worktree.branch },
          )}
        </p>
        <fieldset className="merge-choices stack" disabled={isUnderWay}>
          <MergeFields form={form} isSingle />
        </fieldset>
        {children}
        <RunningCommands commands={commands} />
        {shown && <MergeStatus agentId={id} merge={shown} hidesCancel startsUnfolded onAsked={onClose} />}
        <ErrorText>{sayError(error)}</ErrorText>
        <footer className="actions">
          {isUnderWay && (
            <Button variant="quiet" onClick={onClose}>
              {t('Continue in the background')}
            </Button>
          )}
          <Button data-autofocus onClick={cancel}>
            {t('Cancel')}
          </Button>
          <Button type="submit" variant="primary" disabled={!defaults || !target} pending={isUnderWay}>
            {submitLabel(form, commands.length > 0)}
          </Button>
        </footer>
      </form>
    </Dialog>
  )
}
