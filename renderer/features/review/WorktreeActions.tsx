import { GitBranch, GitMerge, Trash2 } from 'lucide-react'
import { useRef, useState, type ReactNode } from 'react'
import type { AgentId } from '#shared/ids'
import { firstFew } from '#shared/language/coded'
import type { WorktreeOutcome, WorktreeStanding } from '#shared/review'
import { Button } from '../../ui/Button'
import { ConfirmDialog } from '../../ui/Dialog'
import { say, t } from '../../ui/language'
import { isSubtreeBusy, lineage } from '../../data/overview/queries'
import { useOverview } from '../../data/overview/store'
import { supervisor } from '../../data/supervisor'

type Action = WorktreeOutcome['action']

const BUTTONS = [
  { action: 'merge', icon: GitMerge, name: t('Merge…') },
  { action: 'keep', icon: GitBranch, name: t('Keep branch…') },
  { action: 'discard', icon: Trash2, name: t('Discard…') },
] as const

interface Props {
  agentId: AgentId
  worktree: WorktreeStanding
  total: number
  onDone: () => void
}

export function WorktreeActions(props: Props): ReactNode {
  const [chosen, setChosen] = useState<Action>()
  const isInUse = useOverview((overview) => {
    const owner = lineage(overview, props.agentId).findLast((agent) => agent.worktree)
    return isSubtreeBusy(overview, owner?.id ?? props.agentId)
  })

  return (
    <div className="changes-actions actions">
      {BUTTONS.filter(({ action }) => action === 'merge' || !props.worktree.isForeign).map(
        ({ action, icon, name }) => (
          <Button
            key={action}
            small
            icon={icon}
            disabled={isInUse || (action === 'merge' && props.total === 0)}
            onClick={() => setChosen(action)}
          >
            {name}
          </Button>
        ),
      )}
      {isInUse && <span className="muted small">{t('An agent is working here.')}</span>}
      {chosen && <Confirmation {...props} action={chosen} onClose={() => setChosen(undefined)} />}
    </div>
  )
}

function wordingOf(
  action: Action,
  { branch, target, isForeign }: WorktreeStanding,
): Record<'title' | 'effect' | 'verb', string> {
  switch (action) {
    case 'merge':
      return {
        title: target ? t('Merge into {{target}}?', { target }) : t('Merge into the main checkout?'),
        effect: t(
          isForeign
            ? 'Uncommitted work is committed and {{branch}} is merged. The worktree and its branch stay. On a conflict, nothing changes.'
            : 'Uncommitted work is committed and {{branch}} is merged. The worktree and its branch are then removed. On a conflict, nothing changes.',
          { branch },
        ),
        verb: t('Merge'),
      }
    case 'keep':
      return {
        title: t('Keep the branch?'),
        effect: t('Uncommitted work is committed on {{branch}}, and the worktree’s folder is removed.', {
          branch,
        }),
        verb: t('Keep branch'),
      }
    case 'discard':
      return {
        title: t('Discard this work?'),
        effect: t(
          'The worktree and {{branch}} are removed. The work is first saved as a git ref, uncommitted and untracked files too.',
          { branch },
        ),
        verb: t('Discard'),
      }
  }
}

function Confirmation({
  agentId,
  worktree,
  action,
  onDone,
  onClose,
}: Props & { action: Action; onClose: () => void }): ReactNode {
  const { title, effect, verb } = wordingOf(action, worktree)
  const { target, inheritedCommits, ignored } = worktree

  const isUnderWay = useRef(false)

  const finish = (): Promise<unknown> => {
    isUnderWay.current = true
    return supervisor
      .call('worktrees.finish', { id: agentId, action, target: target ?? undefined })
      .finally(() => {
        isUnderWay.current = false
        onDone()
      })
  }
  const close = (): void => {
    // The list that is read afterwards shows whether the action was undone or had gone through.
    if (isUnderWay.current) supervisor.call('worktrees.cancel', { id: agentId }).catch(onDone)
    onClose()
  }

  return (
    <ConfirmDialog
      title={title}
      confirmation={verb}
      isDanger={action === 'discard'}
      action={finish}
      onClose={close}
    >
      <p>{effect}</p>
      {action === 'merge' && inheritedCommits > 0 && (
        <p>
          {t('The merge also brings {{count}} earlier commits that the worktree started with.', {
            count: inheritedCommits,
            one: 'The merge also brings 1 earlier commit that the worktree started with.',
          })}
        </p>
      )}
      {ignored.length > 0 && !worktree.isForeign && (
        <p>
          <strong>{t('What git ignores is deleted, and not saved:')}</strong> {say(firstFew(ignored))}
        </p>
      )}
    </ConfirmDialog>
  )
}
