import { GitMerge } from 'lucide-react'
import { useReducer, useState, type ReactNode } from 'react'
import type { SessionId } from '#shared/ids'
import { describeOutcome } from '#shared/merging'
import { runtimeTitle } from '#shared/runtimes'
import type { Session } from '#shared/sessions'
import type { ComparedTry } from '#shared/tries'
import { Button } from '../../ui/Button'
import { OutputBlock } from '../../ui/Code'
import { Dialog } from '../../ui/Dialog'
import { LineCounts } from '../../ui/Diff'
import { ErrorText } from '../../ui/Field'
import { Fold } from '../../ui/Fold'
import { costLabel, formatDuration } from '../../ui/format'
import { useNow } from '../../ui/hooks'
import { say, t } from '../../ui/language'
import { Markdown } from '../../ui/Markdown'
import { StateIcon } from '../../ui/StateIcon'
import { closeSessionDialog, openAgent, visitAgent } from '../../data/navigation'
import { shownSessionState } from '../../data/overview/queries'
import { useQuery } from '../../data/use-query'
import { FileChange } from '../review/FileChange'
import { CheckBar } from './CheckBar'
import { PickDialog } from './PickDialog'
import { tryLabel, useTries } from './TriesHeading'

const REFRESH_MS = 2000

/** The tries of a group side by side: a column for each, and a row for each fact and each changed file. */
export function CompareDialog({ session }: { session: Session }): ReactNode {
  const [actions, refresh] = useReducer((count: number) => count + 1, 0)
  const revision = useRevision(session)
  const { result: tries = [], fault } = useQuery(
    'tries.compare',
    { id: session.id },
    `${revision} ${actions}`,
  )
  const [checkingId, setCheckingId] = useState<SessionId>()
  const [chosenId, setChosenId] = useState<SessionId>()
  const chosen = tries.find((each) => each.session.id === chosenId)
  const landed = tries.find(({ outcome }) => outcome?.action === 'merge')
  const paths = [...new Set(tries.flatMap(({ files }) => files.map(({ path }) => path)))].sort()

  const row = (label: string, cell: (each: ComparedTry) => ReactNode): ReactNode => (
    <tr>
      <th scope="row">{label}</th>
      {tries.map((each) => (
        <td key={each.session.id}>{cell(each)}</td>
      ))}
    </tr>
  )

  return (
    <Dialog title={t('Compare: {{title}}', { title: session.title })} onClose={closeSessionDialog}>
      <div className="review tries pane">
        <ErrorText>{fault}</ErrorText>
        {tries.length > 0 && !landed && (
          <CheckBar tries={tries} onCheck={setCheckingId} onChecked={refresh} />
        )}
        <div className="tries-scroller">
          {tries.length > 0 && (
            <table style={{ minWidth: tries.length * 260 }}>
              <thead>
                <tr>
                  <td />
                  {tries.map((each) => (
                    <th key={each.session.id} scope="col">
                      <TryHead
                        compared={each}
                        action={actionFor(each, landed, tries)}
                        onPick={() => setChosenId(each.session.id)}
                      />
                    </th>
                  ))}
                </tr>
              </thead>
              <tbody>
                {row(t('Runtime'), (each) => runtimeTitle(each.session.runtime))}
                {row(t('Cost'), (each) => costLabel(each.session.usage))}
                {row(t('Time at work'), (each) => formatDuration(each.workMs))}
                {row(t('Check'), (each) =>
                  each.session.id === checkingId ? t('Checking…') : <Check compared={each} />,
                )}
                {row(t('Changes'), (each) => (
                  <Work compared={each} />
                ))}
                {row(t('Result'), (each) => (
                  <div className="tries-result" tabIndex={0}>
                    {each.why ? say(each.why) : <Markdown>{each.session.result ?? ''}</Markdown>}
                  </div>
                ))}
                {paths.map((path) => (
                  <FileRow key={path} path={path} tries={tries} />
                ))}
              </tbody>
            </table>
          )}
        </div>
      </div>
      {chosen && (
        <PickDialog chosen={chosen} tries={tries} onPicked={refresh} onClose={() => setChosenId(undefined)} />
      )}
    </Dialog>
  )
}

/** Changes when a try's state does, and now and then while one works. Each change costs git work for every try. */
function useRevision(session: Session): string {
  const tries = useTries(session.try?.group)
  const now = useNow(tries.some(({ running }) => running) ? REFRESH_MS : null)
  return [now, ...tries.map((each) => shownSessionState(each))].join()
}

/** Once one has landed, all that is left is to discard any other that still has its worktree. */
function actionFor(
  own: ComparedTry,
  landed: ComparedTry | undefined,
  tries: ComparedTry[],
): string | undefined {
  if (!landed) return own.work && !own.session.running ? t('Land this one') : undefined
  const isLeft = tries.some((each) => each !== landed && each.hasWorktree)
  return own === landed && isLeft ? t('Discard the others') : undefined
}

interface TryHeadProps {
  compared: ComparedTry
  action: string | undefined
  onPick: () => void
}

function TryHead({ compared: { session }, action, onPick }: TryHeadProps): ReactNode {
  const open = (): void => {
    closeSessionDialog()
    if (session.archived) visitAgent(session.id, session.leadId)
    else openAgent(session.leadId)
  }
  return (
    <div className="tries-head row">
      <StateIcon state={shownSessionState(session)} />
      <button type="button" className="tries-name truncate" title={t('Open the transcript')} onClick={open}>
        {tryLabel(session)}
      </button>
      {action && (
        <Button small icon={GitMerge} onClick={onPick}>
          {action}
        </Button>
      )}
    </div>
  )
}

function Check({ compared: { check } }: { compared: ComparedTry }): ReactNode {
  if (!check) return <span className="muted">{t('Not run')}</span>
  const summary = (
    <>
      <span className="toned" data-tone={check.passed ? 'success' : 'danger'}>
        {t(check.passed ? 'Passed' : 'Did not pass')}
      </span>
      <code className="muted truncate">{check.command}</code>
      <span className="muted numeric">{formatDuration(check.durationMs)}</span>
    </>
  )
  return (
    <Fold summary={summary}>
      {check.why && <p>{say(check.why)}</p>}
      {check.output && <OutputBlock>{check.output}</OutputBlock>}
    </Fold>
  )
}

function Work({ compared: { work, outcome, fault } }: { compared: ComparedTry }): ReactNode {
  if (fault) return <ErrorText>{say(fault)}</ErrorText>
  if (!work)
    return <span className="verbatim muted">{outcome ? say(describeOutcome(outcome)) : t('No changes')}</span>
  return (
    <div className="row">
      {t('{{count}} files', { count: work.files, one: '1 file' })}
      <LineCounts added={work.added} removed={work.removed} />
    </div>
  )
}

function FileRow({ path, tries }: { path: string; tries: ComparedTry[] }): ReactNode {
  return (
    <tr className="tries-file">
      <td />
      {tries.map(({ session, files }) => {
        const file = files.find((each) => each.path === path)
        return (
          <td key={session.id}>
            {file ? (
              <FileChange agentId={session.leadId} file={file} />
            ) : (
              <p className="muted">{t('Not changed')}</p>
            )}
          </td>
        )
      })}
    </tr>
  )
}
