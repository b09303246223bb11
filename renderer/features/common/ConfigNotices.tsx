import { TriangleAlert } from 'lucide-react'
import type { ReactNode } from 'react'
import type { ConfigReport, Problem } from '#shared/definitions'
import { rich, say, t } from '../../ui/language'
import { shortPath, withTilde } from '../../ui/paths'
import { useHome } from '../../data/machines'
import { UntrustedBanner } from './Trust'

interface ConfigNoticesProps {
  /** The folder that the report is about. */
  cwd: string
  report: ConfigReport
  /** Whether the problems start unfolded. */
  unfolded?: boolean
}

/** What Treeline is not using of a folder's configuration, and why. */
export function ConfigNotices({ cwd, report, unfolded }: ConfigNoticesProps): ReactNode {
  const home = useHome()
  const { trustFolder: folder, trusted, awaitingTrust, problems } = report

  return (
    <>
      {!trusted && awaitingTrust.length > 0 && (
        <UntrustedBanner path={cwd}>
          {rich('Until you trust {{folder}}, its files cannot run or allow anything.', {
            folder: <code>{withTilde(folder, home)}</code>,
          })}
        </UntrustedBanner>
      )}
      {problems.length > 0 && (
        <details className="problems" open={unfolded}>
          <summary className="row" data-show={t('Show')} data-hide={t('Hide')}>
            <TriangleAlert size={15} className="toned" data-tone="warning" />
            {t('{{count}} faults in this folder’s configuration', {
              count: problems.length,
              one: '1 fault in this folder’s configuration',
            })}
          </summary>
          <ProblemList problems={problems} folder={folder} />
        </details>
      )}
    </>
  )
}

interface ProblemListProps {
  problems: readonly Problem[]
  /**
   * Paths are shown relative to it. Without it the problems are all in one file, and only line numbers show.
   */
  folder?: string
}

export function ProblemList({ problems, folder }: ProblemListProps): ReactNode {
  const home = useHome()
  const placeOf = ({ path, line }: Problem): string | undefined => {
    if (folder === undefined) return line === undefined ? undefined : t('Line {{line}}', { line })
    return shortPath(path, folder, home) + (line === undefined ? '' : `:${line}`)
  }
  if (problems.length === 0) return null
  return (
    <ul className="problem-list">
      {problems.map((problem, index) => (
        <li key={index}>
          <code>{placeOf(problem)}</code>{' '}
          <span className="toned" data-tone={problem.severity === 'error' ? 'danger' : 'warning'}>
            {problem.severity === 'error' ? t('error') : t('warning')}
          </span>
          <p className="muted">{say(problem.coded)}</p>
        </li>
      ))}
    </ul>
  )
}
