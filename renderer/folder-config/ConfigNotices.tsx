import { ShieldAlert, TriangleAlert } from 'lucide-react'
import type { ReactNode } from 'react'
import type { ConfigReport, Problem } from '#shared/definitions'
import { plural } from '#shared/text'
import { useOverview } from '../overview/store'
import { ActionButton } from '../ui/ActionButton'
import { Banner } from '../ui/Banner'
import { shortPath, withTilde } from '../ui/paths'
import { trustFolder } from './use-config-report'
import './folder-config.css'

const list = new Intl.ListFormat('en')

interface Props {
  report: ConfigReport
  /** Whether the faults start unfolded. */
  unfolded?: boolean
}

/** What Treeline is not using of a folder's configuration, and why. */
export function ConfigNotices({ report, unfolded }: Props): ReactNode {
  const home = useOverview(({ app }) => app.home)
  const { trustFolder: folder, trusted, awaitingTrust, problems } = report

  return (
    <>
      {!trusted && awaitingTrust.length > 0 && (
        <Banner
          tone="warning"
          icon={ShieldAlert}
          title="This folder is not trusted."
          action={<ActionButton action={() => trustFolder(folder)}>Trust this folder</ActionButton>}
        >
          Until you trust <code>{withTilde(folder, home)}</code>, Treeline ignores{' '}
          {list.format(awaitingTrust)}.
        </Banner>
      )}
      {problems.length > 0 && (
        <details className="problems" open={unfolded}>
          <summary>
            <TriangleAlert size={15} className="toned" data-tone="warning" />
            {plural(problems.length, 'fault')} in this folder’s configuration
          </summary>
          <ul>
            {problems.map((problem, index) => (
              <ProblemRow key={index} problem={problem} path={shortPath(problem.path, folder, home)} />
            ))}
          </ul>
        </details>
      )}
    </>
  )
}

function ProblemRow({
  problem: { line, severity, message },
  path,
}: {
  problem: Problem
  path: string
}): ReactNode {
  return (
    <li>
      <code>{line === undefined ? path : `${path}:${line}`}</code>{' '}
      <span className="toned" data-tone={severity === 'error' ? 'danger' : 'warning'}>
        {severity}
      </span>
      <p className="muted">{message}</p>
    </li>
  )
}
