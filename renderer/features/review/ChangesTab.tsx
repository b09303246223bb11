import { FileCheck, FolderX, GitBranch, GitMerge, RefreshCw, Trash2 } from 'lucide-react'
import { useEffect, useReducer, type ReactNode } from 'react'
import type { ChangedFile, ChangeList, WorktreeOutcome } from '#shared/review'
import type { Agent, Session } from '#shared/sessions'
import { Button, ToolbarButton } from '../../ui/Button'
import { EmptyState, Loading } from '../../ui/EmptyState'
import { ErrorText } from '../../ui/Field'
import { Unfolded } from '../../ui/Fold'
import { useInterval } from '../../ui/hooks'
import { rich, t } from '../../ui/language'
import { withTilde } from '../../ui/paths'
import { useOverview } from '../../data/overview/store'
import { useQuery } from '../../data/use-query'
import { OpenFolder } from '../common/OpenFolder'
import { FileChange } from './FileChange'
import { WorktreeActions } from './WorktreeActions'

const WHILE_RUNNING_MS = 3000
/** Only the first short diffs start unfolded, since each open one is polled while the session runs. */
const UNFOLDED_FILES = 8
const UNFOLDED_LINES = 200

interface Props {
  agent: Agent
  session: Session
  /** Shown once the worktree has been merged, kept or discarded. */
  afterRemoval?: ReactNode
}

export function ChangesTab({ agent, session, afterRemoval }: Props): ReactNode {
  const [revision, refresh] = useFilesRevision(session.running, agent.worktree)
  const { result: changes, fault } = useQuery('changes.list', { id: agent.id }, revision)
  const home = useOverview(({ app }) => app.home)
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
  return (
    <>
      <div className="changes-head">
        <div>
          <strong>{t('{{count}} changed files', { count: total, one: '1 changed file' })}</strong>
          <p className="muted">{scopeOf(changes, home)}</p>
        </div>
        <OpenFolder path={changes.folder} />
        <ToolbarButton icon={RefreshCw} label={t('Refresh')} onClick={refresh} />
      </div>
      {total === 0 ? (
        <EmptyState icon={FileCheck} title={t('No changes')}>
          {t('Files that are edited, added or deleted will be listed here.')}
        </EmptyState>
      ) : (
        <ul className="changes-body" aria-label={t('Changed files')}>
          {files.map((file, index) => (
            <li key={file.path}>
              <Unfolded value={index < UNFOLDED_FILES && isShort(file)}>
                <FileChange
                  agentId={agent.id}
                  file={file}
                  revision={revision}
                  readOnly={!session.capabilities.message}
                />
              </Unfolded>
            </li>
          ))}
          {total > files.length && (
            <li className="muted">
              {t('And {{count}} more files.', { count: total - files.length, one: 'And 1 more file.' })}
            </li>
          )}
        </ul>
      )}
      {worktree && <WorktreeActions agentId={agent.id} worktree={worktree} total={total} onDone={refresh} />}
    </>
  )
}

function isShort({ lines }: ChangedFile): boolean {
  return !!lines && lines.added + lines.removed <= UNFOLDED_LINES
}

function scopeOf({ folder, worktree }: ChangeList, home: string): string {
  return worktree
    ? t('All work on {{branch}}, committed or not', { branch: worktree.branch })
    : t('Uncommitted in {{folder}}, whoever made them', { folder: withTilde(folder, home) })
}

/** Changes when the session starts or ends, when its worktree comes or goes, and on return from an editor. */
function useFilesRevision(isRunning: boolean, worktree: string | null): [number, () => void] {
  const [count, refresh] = useReducer((previous: number) => previous + 1, 0)
  useEffect(() => {
    addEventListener('focus', refresh)
    return () => removeEventListener('focus', refresh)
  }, [])
  return [count * 4 + Number(isRunning) * 2 + Number(worktree !== null), refresh]
}

function RemovedWorktree({ outcome }: { outcome: WorktreeOutcome | null }): ReactNode {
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
