import { Check, CircleStop, SearchX } from 'lucide-react'
import type { ReactNode } from 'react'
import type { ImportReport } from '#shared/archive'
import { t } from '../../../ui/language'
import { useOverview } from '../../../data/overview/store'
import { Banner } from '../../../ui/Banner'
import { formatPercent } from '../../../ui/format'
import { shortPath } from '../../../ui/paths'

export function shareDone({ bytesDone, bytesTotal }: ImportReport): string {
  return formatPercent(bytesTotal && bytesDone / bytesTotal)
}

function additions({ agents, messages, denials }: ImportReport): string {
  return [
    t('{{count}} subagents', { count: agents, one: '1 subagent' }),
    t('{{count}} messages', { count: messages, one: '1 message' }),
    t('{{count}} denials', { count: denials, one: '1 denial' }),
  ].join(', ')
}

export function ImportProgress({ report }: { report: ImportReport }): ReactNode {
  const { bytesDone, bytesTotal, sessions } = report
  return (
    <div className="import-progress">
      <progress aria-label={t('Import')} value={bytesDone} max={bytesTotal || 1} />
      <p className="caption numeric">
        {bytesTotal
          ? `${t('{{count}} sessions', { count: sessions, one: '1 session' })}, ${additions(report)}`
          : t('Looking for transcripts…')}
        <span className="push">{shareDone(report)}</span>
      </p>
    </div>
  )
}

export function ImportSummary({ report }: { report: ImportReport }): ReactNode {
  return (
    <>
      <Verdict report={report} />
      {report.problemCount > 0 && <Problems report={report} />}
    </>
  )
}

function Verdict({ report }: { report: ImportReport }): ReactNode {
  const { sessions, updated, unchanged, cancelled } = report
  if (cancelled) {
    return (
      <Banner
        tone="neutral"
        icon={CircleStop}
        title={t('Cancelled after {{count}} sessions.', {
          count: sessions,
          one: 'Cancelled after 1 session.',
        })}
      >
        {t('What was copied stays, and the next import completes it.')}
      </Banner>
    )
  }
  if (sessions + updated + unchanged === 0) {
    return <Banner tone="warning" icon={SearchX} title={t('No Claude Code session was found there.')} />
  }
  const hasAdded = sessions + updated > 0
  const title = updated
    ? t('Imported {{count}} sessions and updated {{updated}}.', {
        count: sessions,
        updated,
        one: 'Imported 1 session and updated {{updated}}.',
      })
    : t('Imported {{count}} sessions.', { count: sessions, one: 'Imported 1 session.' })
  return (
    <Banner tone="success" icon={Check} title={hasAdded ? title : t('Nothing is new.')}>
      {hasAdded && `${additions(report)}. `}
      {unchanged > 0 &&
        t('{{count}} sessions were here already.', { count: unchanged, one: '1 session was here already.' })}
    </Banner>
  )
}

function Problems({ report: { problems, problemCount, path: folder } }: { report: ImportReport }): ReactNode {
  const home = useOverview(({ app }) => app.home)
  return (
    <div className="field">
      <h3 className="caption">
        {problems.length < problemCount
          ? t('{{count}} problems, the first {{shown}} shown. The rest was kept.', {
              count: problemCount,
              shown: problems.length,
            })
          : t('{{count}} problems. The rest was kept.', {
              count: problemCount,
              one: '1 problem. The rest was kept.',
            })}
      </h3>
      <ul className="import-problems" aria-label={t('Problems')} tabIndex={0}>
        {problems.map(({ path, line, message }, index) => (
          <li key={index} className="verbatim">
            <code>
              {shortPath(path, folder, home)}
              {line !== undefined && `:${line}`}
            </code>
            <p className="muted">{message}</p>
          </li>
        ))}
      </ul>
    </div>
  )
}
