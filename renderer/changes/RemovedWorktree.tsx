import { FolderX, GitBranch, GitMerge, Trash2 } from 'lucide-react'
import type { ReactNode } from 'react'
import type { WorktreeOutcome } from '#shared/review'
import { EmptyState } from '../ui/EmptyState'

export function RemovedWorktree({ outcome }: { outcome: WorktreeOutcome | null }): ReactNode {
  switch (outcome?.action) {
    case 'merge':
      return (
        <EmptyState icon={GitMerge} title={`Merged into ${outcome.target}`}>
          The work is in commit <code>{outcome.commit.slice(0, 8)}</code>. A message resumes the agent in a
          new worktree from there.
        </EmptyState>
      )
    case 'keep':
      return (
        <EmptyState icon={GitBranch} title="Branch kept">
          The work is committed on <code>{outcome.branch}</code>. A message resumes the agent on that branch.
        </EmptyState>
      )
    case 'discard':
      return (
        <EmptyState icon={Trash2} title="Discarded">
          The work is saved as a git ref. To get it back, run{' '}
          <code className="changes-command">git branch recovered {outcome.ref}</code>
        </EmptyState>
      )
    case undefined:
      return (
        <EmptyState icon={FolderX} title="The worktree is gone">
          It held no work, or was removed outside Treeline. A message to the agent makes it again.
        </EmptyState>
      )
  }
}
