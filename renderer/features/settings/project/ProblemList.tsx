import type { ReactNode } from 'react'
import type { Problem } from '#shared/definitions'
import { t } from '../../../ui/language'
import { useOverview } from '../../../data/overview/store'
import { shortPath } from '../../../ui/paths'
import './folder-config.css'

interface Props {
  problems: readonly Problem[]
  /** Paths are told from here. Without it the faults are all one file's, and only their lines are told. */
  folder?: string
}

export function ProblemList({ problems, folder }: Props): ReactNode {
  const home = useOverview(({ app }) => app.home)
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
          <p className="muted">{problem.message}</p>
        </li>
      ))}
    </ul>
  )
}
