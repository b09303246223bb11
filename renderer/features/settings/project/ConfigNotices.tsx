import { ShieldAlert, TriangleAlert } from 'lucide-react'
import { useState, type ReactNode } from 'react'
import type { ConfigReport } from '#shared/definitions'
import { rich, t } from '../../../ui/language'
import { useOverview } from '../../../data/overview/store'
import { Banner } from '../../../ui/Banner'
import { Button } from '../../../ui/Button'
import { withTilde } from '../../../ui/paths'
import { ProblemList } from './ProblemList'
import { TrustDialog } from './Trust'
import './folder-config.css'

interface Props {
  /** The folder that the report is about. */
  cwd: string
  report: ConfigReport
  /** Whether the faults start unfolded. */
  unfolded?: boolean
}

/** What Treeline is not using of a folder's configuration, and why. */
export function ConfigNotices({ cwd, report, unfolded }: Props): ReactNode {
  const home = useOverview(({ app }) => app.home)
  const { trustFolder: folder, trusted, awaitingTrust, problems } = report
  const [isReviewing, setIsReviewing] = useState(false)

  return (
    <>
      {!trusted && awaitingTrust.length > 0 && (
        <Banner
          tone="warning"
          icon={ShieldAlert}
          title={t('This folder is not trusted.')}
          action={
            <Button
              onClick={() => {
                setIsReviewing(true)
              }}
            >
              {t('Review and trust…')}
            </Button>
          }
        >
          {rich('Until you trust {{folder}}, its files cannot run or allow anything.', {
            folder: <code>{withTilde(folder, home)}</code>,
          })}
        </Banner>
      )}
      {isReviewing && (
        <TrustDialog
          path={cwd}
          onClose={() => {
            setIsReviewing(false)
          }}
        />
      )}
      {problems.length > 0 && (
        <details className="problems" open={unfolded}>
          <summary data-show={t('Show')} data-hide={t('Hide')}>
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
