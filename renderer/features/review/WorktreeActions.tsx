import { GitBranch, GitMerge, Trash2 } from 'lucide-react'
import { useEffect, useEffectEvent, useRef, useState, type ReactNode } from 'react'
import { useShallow } from 'zustand/shallow'
import type { AgentId } from '#shared/ids'
import { firstFew } from '#shared/language/coded'
import { isOutcome } from '#shared/merging'
import type { WorktreeOutcome, WorktreeStanding } from '#shared/review'
import { hasEnded, type Agent } from '#shared/sessions'
import { Button } from '../../ui/Button'
import { ConfirmDialog } from '../../ui/Dialog'
import { say, t } from '../../ui/language'
import { lineage, subtree } from '../../data/overview/queries'
import { useOverview } from '../../data/overview/store'
import { supervisor } from '../../data/supervisor'
import { useQuery } from '../../data/use-query'
import { MergeDialog } from '../merge/MergeDialog'
import { MergeStatus } from '../merge/MergeStatus'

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
  const { agentId, worktree, total, onDone } = props
  const owner = useOverview((overview) => lineage(overview, agentId).findLast((agent) => agent.worktree))
  const agents = useOverview(useShallow((overview) => subtree(overview, owner?.id ?? agentId)))
  const isInUse = agents.some(({ state }) => !hasEnded(state))
  const commandCount = agents.reduce((sum, { backgroundCommands }) => sum + backgroundCommands, 0)
  const merge = owner?.merge
  const isMerging = merge !== undefined && !isOutcome(merge.state)
  const isDisabled = (action: Action): boolean =>
    isInUse || (action === 'merge' ? total === 0 || isMerging : commandCount > 0)
  const close = (): void => setChosen(undefined)

  // A worktree that is not Treeline's stays, so nothing else tells the list that its work has gone.
  const refresh = useEffectEvent(onDone)
  const isMerged = merge?.state === 'merged'
  useEffect(() => {
    if (isMerged) refresh()
  }, [isMerged])

  return (
    <>
      {owner && merge && !isMerged && chosen !== 'merge' && (
        <div className="merge-beside-work">
          <MergeStatus agentId={owner.id} merge={merge} />
        </div>
      )}
      <div className="changes-actions actions">
        {BUTTONS.filter(({ action }) => action === 'merge' || !worktree.isForeign).map(
          ({ action, icon, name }) => (
            <Button
              key={action}
              small
              icon={icon}
              disabled={isDisabled(action)}
              onClick={() => setChosen(action)}
            >
              {name}
            </Button>
          ),
        )}
        {isInUse ? (
          <span className="muted small">{t('An agent is working here.')}</span>
        ) : (
          owner && commandCount > 0 && <RunningCommands owner={owner} count={commandCount} />
        )}
        {chosen === 'merge' && owner && (
          <MergeDialog owner={owner} worktree={worktree} commandCount={commandCount} onClose={close}>
            <IgnoredFiles worktree={worktree} />
          </MergeDialog>
        )}
        {chosen && chosen !== 'merge' && <Confirmation {...props} action={chosen} onClose={close} />}
      </div>
    </>
  )
}

function RunningCommands({ owner, count }: { owner: Agent; count: number }): ReactNode {
  const { result } = useQuery('merges.defaults', { id: owner.id }, count)
  const text = result && t('Still running: {{commands}}', { commands: say(result.commands) })
  return (
    <span className="muted small truncate" title={text}>
      {text}
    </span>
  )
}

function IgnoredFiles({ worktree: { ignored, isForeign } }: { worktree: WorktreeStanding }): ReactNode {
  return (
    ignored.length > 0 &&
    !isForeign && (
      <p>
        {t('Except for caches and installed packages, what git ignores is set aside:')}{' '}
        {say(firstFew(ignored))}
      </p>
    )
  )
}

const WORDING = {
  keep: {
    title: 'Keep the branch?',
    effect: 'Uncommitted work is committed on {{branch}}, and the worktree’s folder is removed.',
    verb: 'Keep branch',
  },
  discard: {
    title: 'Discard this work?',
    effect:
      'The worktree and {{branch}} are removed. The work is first saved as a git ref, uncommitted and untracked files too.',
    verb: 'Discard',
  },
} as const

function Confirmation({
  agentId,
  worktree,
  action,
  onDone,
  onClose,
}: Props & { action: keyof typeof WORDING; onClose: () => void }): ReactNode {
  const { title, effect, verb } = WORDING[action]
  const isUnderWay = useRef(false)

  const finish = (): Promise<unknown> => {
    isUnderWay.current = true
    return supervisor.call('worktrees.finish', { id: agentId, action }).finally(() => {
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
      title={t(title)}
      confirmation={t(verb)}
      isDanger={action === 'discard'}
      action={finish}
      onClose={close}
    >
      <p>{t(effect, { branch: worktree.branch })}</p>
      <IgnoredFiles worktree={worktree} />
    </ConfirmDialog>
  )
}
