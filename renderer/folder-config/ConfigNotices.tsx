import { ShieldAlert, TriangleAlert } from 'lucide-react'
import type { ReactNode } from 'react'
import type { ConfigReport } from '#shared/definitions'
import { language, rich, t } from '../language'
import { useOverview } from '../overview/store'
import { ActionButton } from '../ui/ActionButton'
import { Banner } from '../ui/Banner'
import { withTilde } from '../ui/paths'
import { ProblemList } from './ProblemList'
import { trustFolder } from './use-config-report'
import './folder-config.css'

const list = new Intl.ListFormat(language)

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
          title={t('This folder is not trusted.')}
          action={<ActionButton action={() => trustFolder(folder)}>{t('Trust this folder')}</ActionButton>}
        >
          {rich('Until you trust {{folder}}, Treeline ignores {{ignored}}.', {
            folder: <code>{withTilde(folder, home)}</code>,
            ignored: list.format(awaitingTrust),
          })}
        </Banner>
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
