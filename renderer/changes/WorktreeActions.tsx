import { GitBranch, GitMerge, Trash2 } from 'lucide-react'
import { useState, type ReactNode } from 'react'
import type { AgentId } from '#shared/ids'
import type { WorktreeOutcome, WorktreeStanding } from '#shared/review'
import { hasEnded } from '#shared/sessions'
import { listed, plural } from '#shared/text'
import { supervisor } from '../connection/supervisor'
import { lineage, subtree } from '../overview/queries'
import { useOverview } from '../overview/store'
import { Button } from '../ui/Button'
import { Dialog } from '../ui/Dialog'
import { ErrorText } from '../ui/ErrorText'
import { useAction } from '../ui/use-action'

type Action = WorktreeOutcome['action']

const BUTTONS = [
  { action: 'merge', icon: GitMerge, name: 'Merge…' },
  { action: 'keep', icon: GitBranch, name: 'Keep branch…' },
  { action: 'discard', icon: Trash2, name: 'Discard…' },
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
    const agents = subtree(overview, owner?.id ?? props.agentId)
    return agents.some(({ state, backgroundCommands }) => !hasEnded(state) || backgroundCommands > 0)
  })

  return (
    <div className="changes-actions actions">
      {BUTTONS.map(({ action, icon, name }) => (
        <Button
          key={action}
          small
          icon={icon}
          disabled={isInUse || (action === 'merge' && props.total === 0)}
          onClick={() => {
            setChosen(action)
          }}
        >
          {name}
        </Button>
      ))}
      {isInUse && <span className="muted">An agent is working here.</span>}
      {chosen && (
        <Confirmation
          {...props}
          action={chosen}
          onClose={() => {
            setChosen(undefined)
          }}
        />
      )}
    </div>
  )
}

function wordingOf(
  action: Action,
  { branch, target }: WorktreeStanding,
): Record<'title' | 'effect' | 'verb', string> {
  switch (action) {
    case 'merge':
      return {
        title: `Merge into ${target ?? 'the main checkout'}?`,
        effect: `Uncommitted work is committed and ${branch} is merged. The worktree and its branch are then removed. On a conflict, nothing changes.`,
        verb: 'Merge',
      }
    case 'keep':
      return {
        title: 'Keep the branch?',
        effect: `Uncommitted work is committed on ${branch}, and the worktree’s folder is removed.`,
        verb: 'Keep branch',
      }
    case 'discard':
      return {
        title: 'Discard this work?',
        effect: `The worktree and ${branch} are removed. The work is first saved as a git ref, uncommitted and untracked files too.`,
        verb: 'Discard',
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
  const { run, pending, error } = useAction()
  const { title, effect, verb } = wordingOf(action, worktree)
  const { target, inheritedCommits, ignored } = worktree

  const confirm = (): void => {
    run(async () => {
      await supervisor
        .call('worktrees.finish', { id: agentId, action, target: target ?? undefined })
        .finally(onDone)
      onClose()
    })
  }
  return (
    <Dialog title={title} onClose={onClose}>
      <div className="dialog-form">
        <p className="verbatim">{effect}</p>
        {action === 'merge' && inheritedCommits > 0 && (
          <p>
            The merge also brings {plural(inheritedCommits, 'earlier commit')} that the worktree started with.
          </p>
        )}
        {ignored.length > 0 && (
          <p className="verbatim">
            <strong>What git ignores is deleted, and not saved:</strong> {listed(ignored)}
          </p>
        )}
        <ErrorText>{error?.message}</ErrorText>
        <footer className="actions">
          <Button data-autofocus onClick={onClose}>
            Cancel
          </Button>
          <Button variant={action === 'discard' ? 'danger' : 'primary'} pending={pending} onClick={confirm}>
            {verb}
          </Button>
        </footer>
      </div>
    </Dialog>
  )
}
