import type { ReactNode } from 'react'
import { Loading } from '../../ui/EmptyState'
import { rich, t } from '../../ui/language'
import { withTilde } from '../../ui/paths'
import { useHome } from '../../data/machines'
import { outsideAgents, useRuntimes } from '../../data/runtimes'
import { ConnectButton } from '../common/ConnectButton'
import { RuntimeList, ShellKeyChoice } from '../common/runtimes'
import { Group, type SectionProps } from './Setting'
import { CustomRuntimes } from './CustomRuntimes'

export function RuntimesSection({ report, save }: SectionProps): ReactNode {
  const runtimes = useRuntimes()
  const home = useHome()
  if (!runtimes) return <Loading>{t('Looking for agents…')}</Loading>
  return (
    <>
      <p className="muted">
        {t(
          'Treeline runs the agents on your PATH. Each signs in by itself, and never gets a key saved in Treeline.',
        )}
      </p>
      <RuntimeList
        runtimes={outsideAgents(runtimes)}
        footer={(runtime) => <ShellKeyChoice runtime={runtime} />}
      />
      <Group title={t('Sessions in terminals')}>
        <div className="settings-line">
          <span className="muted">{t('Once connected, you can answer their prompts from the inbox.')}</span>
          <ConnectButton />
        </div>
      </Group>
      <Group title={t('Your own commands')}>
        <CustomRuntimes report={report} save={save} />
      </Group>
      <p className="muted small">
        {rich('Any agent that speaks the Agent Client Protocol can be added. Its variables go in {{path}}.', {
          path: <code>{withTilde(report.path, home)}</code>,
        })}
      </p>
    </>
  )
}
