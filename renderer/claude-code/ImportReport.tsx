import { Check, CircleStop, SearchX } from 'lucide-react'
import type { ReactNode } from 'react'
import type { ImportReport } from '#shared/archive'
import { plural } from '#shared/text'
import { useOverview } from '../overview/store'
import { Banner } from '../ui/Banner'
import { formatPercent } from '../ui/format'
import { shortPath } from '../ui/paths'

export function shareDone({ bytesDone, bytesTotal }: ImportReport): string {
  return formatPercent(bytesTotal && bytesDone / bytesTotal)
}

function additions({ agents, messages, denials }: ImportReport): string {
  return [plural(agents, 'subagent'), plural(messages, 'message'), plural(denials, 'denial')].join(', ')
}

export function ImportProgress({ report }: { report: ImportReport }): ReactNode {
  const { bytesDone, bytesTotal, sessions } = report
  return (
    <div className="import-progress">
      <progress aria-label="Import" value={bytesDone} max={bytesTotal || 1} />
      <p className="caption numeric">
        {bytesTotal ? `${plural(sessions, 'session')}, ${additions(report)}` : 'Looking for transcripts…'}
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
      <Banner tone="neutral" icon={CircleStop} title={`Cancelled after ${plural(sessions, 'session')}.`}>
        What was copied stays, and the next import completes it.
      </Banner>
    )
  }
  if (sessions + updated + unchanged === 0) {
    return <Banner tone="warning" icon={SearchX} title="No Claude Code session was found there." />
  }
  const hasAdded = sessions + updated > 0
  const title = `Imported ${plural(sessions, 'session')}${updated ? ` and updated ${updated}` : ''}.`
  return (
    <Banner tone="success" icon={Check} title={hasAdded ? title : 'Nothing is new.'}>
      {hasAdded && `${additions(report)}. `}
      {unchanged > 0 && `${plural(unchanged, 'session was', 'sessions were')} here already.`}
    </Banner>
  )
}

function Problems({ report: { problems, problemCount, path: folder } }: { report: ImportReport }): ReactNode {
  const home = useOverview(({ app }) => app.home)
  return (
    <div className="field">
      <h3 className="caption">
        {plural(problemCount, 'problem')}
        {problems.length < problemCount && `, the first ${problems.length.toLocaleString('en')} shown`}. The
        rest was kept.
      </h3>
      <ul className="import-problems" aria-label="Problems" tabIndex={0}>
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
