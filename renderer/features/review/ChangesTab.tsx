import { Columns2, FolderX, GitBranch, GitMerge, Maximize2, RefreshCw, Trash2 } from 'lucide-react'
import { useEffect, useReducer, type ReactNode } from 'react'
import { firstFew } from '#shared/language/coded'
import type { ChangeList, WorktreeOutcome } from '#shared/review'
import type { Agent, Session } from '#shared/sessions'
import { Button, ToolbarButton } from '../../ui/Button'
import { EmptyState, Loading } from '../../ui/EmptyState'
import { ErrorText } from '../../ui/Field'
import { useInterval } from '../../ui/hooks'
import { rich, say, t } from '../../ui/language'
import { withTilde } from '../../ui/paths'
import { usePreferences } from '../../ui/preferences'
import { useHome } from '../../data/machines'
import { openSessionDialog } from '../../data/navigation'
import { useQuery } from '../../data/use-query'
import { ConflictNotice } from '../common/Conflicts'
import { OpenFolder } from '../common/OpenFolder'
import { PullBar, PullButton } from '../pulls/PullBar'
import { ChangedFiles } from './ChangedFiles'
import { PendingComments } from './PendingComments'
import { useViewed } from './review-drafts'
import { WorktreeActions } from './WorktreeActions'

const WHILE_RUNNING_MS = 3000

interface Props {
  agent: Agent
  session: Session
  /** In the large dialog, which has room for two sides. */
  isLarge?: boolean
  /** Shown once the worktree has been merged, kept or discarded. */
  afterRemoval?: ReactNode
}

export function ChangesTab({ agent, session, isLarge = false, afterRemoval }: Props): ReactNode {
  const [revision, refresh] = useFilesRevision(session.running, agent)
  const { result: changes, fault } = useQuery('changes.list', { id: agent.id }, revision)
  const home = useHome()
  const isSplit = usePreferences(({ isDiffSplit }) => isLarge && isDiffSplit)
  const isViewed = useViewed(agent.id)
  useInterval(refresh, session.running || changes?.kind === 'pending' ? WHILE_RUNNING_MS : null)

  if (fault) {
    return (
      <div className="changes-body">
        <ErrorText>{fault}</ErrorText>
        <Button small onClick={refresh}>
          {t('Try again')}
        </Button>
      </div>
    )
  }
  if (!changes) return <Loading>{t('Comparing files…')}</Loading>
  if (changes.kind === 'pending') return <Loading>{t('Git is at work on this worktree…')}</Loading>
  if (changes.kind === 'removed') {
    return (
      <>
        {session.capabilities.message ? (
          <RemovedWorktree outcome={changes.outcome} />
        ) : (
          <EmptyState icon={FolderX} title={t('The worktree is gone')}>
            {t('It has been removed since the agent worked in it.')}
          </EmptyState>
        )}
        <PendingComments agentId={agent.id} />
        <PullBar agentId={agent.id} takesMessages={session.capabilities.message} />
        {changes.outcome?.action === 'keep' && (
          <div className="changes-footer">
            <PullButton agentId={agent.id} />
          </div>
        )}
        {afterRemoval}
      </>
    )
  }
  if (changes.kind === 'no-repository') {
    return (
      <EmptyState
        icon={FolderX}
        title={t('Not a git repository')}
        action={<OpenFolder path={changes.folder} />}
      >
        {t('Changes come from git, and {{folder}} is in no repository. The transcript shows each edit.', {
          folder: withTilde(changes.folder, home),
        })}
      </EmptyState>
    )
  }

  const { files, total, worktree } = changes
  const viewed = files.filter(isViewed).length
  return (
    <>
      <div className="changes-head">
        <div>
          <strong>{t('{{count}} changed files', { count: total, one: '1 changed file' })}</strong>
          {viewed > 0 && <span className="muted"> · {t('{{count}} viewed', { count: viewed })}</span>}
          <p className="muted">{scopeOf(changes, home)}</p>
        </div>
        {isLarge ? (
          <ToolbarButton
            icon={Columns2}
            aria-pressed={isSplit}
            onClick={() => usePreferences.setState({ isDiffSplit: !isSplit })}
          >
            {t('Side by side')}
          </ToolbarButton>
        ) : (
          <ToolbarButton
            icon={Maximize2}
            label={t('Open the review in a large window')}
            onClick={() => openSessionDialog({ name: 'review', agentId: agent.id })}
          />
        )}
        <OpenFolder path={changes.folder} />
        <ToolbarButton icon={RefreshCw} label={t('Refresh')} onClick={refresh} />
      </div>
      {/* The small tab stands beside the transcript, which has the notice. */}
      {isLarge && <ConflictNotice agentId={agent.id} />}
      <ChangedFiles
        agentId={agent.id}
        changes={changes}
        isSplit={isSplit}
        takesComments={session.capabilities.message}
        onReverted={refresh}
      />
      <PendingComments agentId={agent.id} />
      <PullBar agentId={agent.id} takesMessages={session.capabilities.message} />
      <div className="changes-footer">
        {worktree && (
          <WorktreeActions agentId={agent.id} worktree={worktree} total={total} onDone={refresh} />
        )}
        {changes.hasOwnBranch && <PullButton agentId={agent.id} />}
      </div>
    </>
  )
}

function scopeOf({ folder, worktree, hasCheckpoint }: ChangeList, home: string): string {
  if (worktree) return t('All work on {{branch}}, committed or not', { branch: worktree.branch })
  return t(
    hasCheckpoint
      ? 'This session’s work in {{folder}}, committed or not'
      : 'Uncommitted in {{folder}}, whoever made them',
    { folder: withTilde(folder, home) },
  )
}

/** Changes when the session starts or ends, when its worktree comes, goes or is merged upstream, and on return from an editor. */
function useFilesRevision(isRunning: boolean, { worktree, pull }: Agent): [string, () => void] {
  const [count, refresh] = useReducer((previous: number) => previous + 1, 0)
  useEffect(() => {
    addEventListener('focus', refresh)
    return () => removeEventListener('focus', refresh)
  }, [])
  return [[count, isRunning, worktree, pull?.state].join(), refresh]
}

function RemovedWorktree({ outcome }: { outcome: WorktreeOutcome | null }): ReactNode {
  const saved = (
    <>
      {outcome?.saved &&
        ` ${t('Staged versions and commits that were not in the worktree’s files are saved as git refs:')}`}
      {outcome?.saved?.map((ref) => (
        <code key={ref} className="changes-command">
          {ref}
        </code>
      ))}
      {outcome?.ignored && (
        <>
          {` ${t('What git ignores ({{paths}}) is kept here until you delete the session:', { paths: say(firstFew(outcome.ignored.paths)) })}`}
          <code className="changes-command">{outcome.ignored.folder}</code>
        </>
      )}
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
