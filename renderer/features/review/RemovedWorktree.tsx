import { FolderX, GitBranch, GitMerge, Trash2 } from 'lucide-react'
import type { ReactNode } from 'react'
import type { WorktreeOutcome } from '#shared/review'
import { rich, t } from '../../ui/language'
import { EmptyState } from '../../ui/EmptyState'

export function RemovedWorktree({ outcome }: { outcome: WorktreeOutcome | null }): ReactNode {
  const saved = outcome?.saved && (
    <>
      {' '}
      {t('Staged versions and commits that were not in the worktree’s files are saved as git refs:')}
      {outcome.saved.map((ref) => (
        <code key={ref} className="changes-command">
          {ref}
        </code>
      ))}
    </>
  )
  switch (outcome?.action) {
    case 'merge':
      return (
        <EmptyState icon={GitMerge} title={t('Merged into {{target}}', { target: outcome.target })}>
          {rich(
            'The work is in commit {{commit}}. A message resumes the agent in a new worktree from there.',
            { commit: <code>{outcome.commit.slice(0, 8)}</code> },
          )}
          {saved}
        </EmptyState>
      )
    case 'keep':
      return (
        <EmptyState icon={GitBranch} title={t('Branch kept')}>
          {rich('The work is committed on {{branch}}. A message resumes the agent on that branch.', {
            branch: <code>{outcome.branch}</code>,
          })}
          {saved}
        </EmptyState>
      )
    case 'discard':
      return (
        <EmptyState icon={Trash2} title={t('Discarded')}>
          {rich('The work is saved as a git ref. To get it back, run {{command}}', {
            command: <code className="changes-command">git branch recovered {outcome.ref}</code>,
          })}
          {saved}
        </EmptyState>
      )
    case undefined:
      return (
        <EmptyState icon={FolderX} title={t('The worktree is gone')}>
          {t('It held no work, or was removed outside Treeline. A message to the agent makes it again.')}
        </EmptyState>
      )
  }
}
