import { FileCheck, FolderX, RefreshCw } from 'lucide-react'
import { useEffect, useReducer, type ReactNode } from 'react'
import type { ChangeList } from '#shared/review'
import type { Agent, Session } from '#shared/sessions'
import { plural } from '#shared/text'
import { useQuery } from '../connection/use-query'
import { useOverview } from '../overview/store'
import { Button } from '../ui/Button'
import { EmptyState, Loading } from '../ui/EmptyState'
import { ErrorText } from '../ui/ErrorText'
import { withTilde } from '../ui/paths'
import { FileChange } from './FileChange'
import { RemovedWorktree } from './RemovedWorktree'
import { WorktreeActions } from './WorktreeActions'
import './changes.css'

const WHILE_RUNNING_MS = 3000

export function ChangesTab({ agent, session }: { agent: Agent; session: Session }): ReactNode {
  const [revision, refresh] = useRevision(session.running)
  const { result: changes, fault } = useQuery('changes.list', { id: agent.id }, revision)
  const home = useOverview(({ app }) => app.home)

  if (fault) {
    return (
      <div className="changes-body">
        <ErrorText>{fault}</ErrorText>
        <Button small onClick={refresh}>
          Try again
        </Button>
      </div>
    )
  }
  if (!changes) return <Loading>Comparing files…</Loading>
  if (changes.kind === 'removed') return <RemovedWorktree outcome={changes.outcome} />
  if (changes.kind === 'no-repository') {
    return (
      <EmptyState icon={FolderX} title="Not a git repository">
        Changes come from git, and {withTilde(changes.folder, home)} is in no repository. The transcript shows
        each edit.
      </EmptyState>
    )
  }

  const { files, total, worktree } = changes
  return (
    <>
      <div className="changes-head">
        <div>
          <strong>{plural(total, 'changed file')}</strong>
          <p className="muted">{scopeOf(changes, home)}</p>
        </div>
        <Button variant="quiet" small icon={RefreshCw} label="Refresh" onClick={refresh} />
      </div>
      {total === 0 ? (
        <EmptyState icon={FileCheck} title="No changes">
          Files that are edited, added or deleted will be listed here.
        </EmptyState>
      ) : (
        <ul className="changes-body" aria-label="Changed files">
          {files.map((file) => (
            <li key={file.path}>
              <FileChange agentId={agent.id} file={file} revision={revision} readOnly={!!session.imported} />
            </li>
          ))}
          {total > files.length && (
            <li className="muted">And {plural(total - files.length, 'more file')}.</li>
          )}
        </ul>
      )}
      {worktree && <WorktreeActions agentId={agent.id} worktree={worktree} total={total} onDone={refresh} />}
    </>
  )
}

function scopeOf({ folder, worktree }: ChangeList, home: string): string {
  return worktree
    ? `All work on ${worktree.branch}, committed or not`
    : `Uncommitted in ${withTilde(folder, home)}, whoever made them`
}

/** Goes up whenever files may have changed: while the session runs, as it ends, and on return from an editor. */
function useRevision(isRunning: boolean): [number, () => void] {
  const [count, refresh] = useReducer((previous: number) => previous + 1, 0)
  useEffect(() => {
    const timer = isRunning ? setInterval(refresh, WHILE_RUNNING_MS) : undefined
    addEventListener('focus', refresh)
    return () => {
      clearInterval(timer)
      removeEventListener('focus', refresh)
    }
  }, [isRunning])
  return [count * 2 + Number(isRunning), refresh]
}
