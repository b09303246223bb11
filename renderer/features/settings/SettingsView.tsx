import {
  Bot,
  Boxes,
  FileWarning,
  FolderCheck,
  Gauge,
  KeyRound,
  Server,
  Shield,
  SlidersHorizontal,
  type LucideIcon,
} from 'lucide-react'
import type { ComponentType, ReactNode } from 'react'
import { Banner } from '../../ui/Banner'
import { Loading } from '../../ui/EmptyState'
import { ErrorText } from '../../ui/Field'
import { say, t } from '../../ui/language'
import { SETTINGS_SECTIONS, showSettings, useNavigation, type SettingsSection } from '../../data/navigation'
import { MachinesSection } from './MachinesSection'
import { ApiSection } from './ApiSection'
import { GeneralSection } from './GeneralSection'
import { LimitsSection } from './LimitsSection'
import { ModelsSection } from './ModelsSection'
import { PermissionsSection } from './PermissionsSection'
import { RuntimesSection } from './RuntimesSection'
import { useSettings, type SectionProps } from './Setting'
import { TrustSection } from './TrustSection'

const PAGES: Record<SettingsSection, { title: string; icon: LucideIcon; Page: ComponentType<SectionProps> }> =
  {
    general: { title: t('General'), icon: SlidersHorizontal, Page: GeneralSection },
    api: { title: t('API access'), icon: KeyRound, Page: ApiSection },
    runtimes: { title: t('Other agents'), icon: Bot, Page: RuntimesSection },
    machines: { title: t('Machines'), icon: Server, Page: MachinesSection },
    models: { title: t('Models'), icon: Boxes, Page: ModelsSection },
    limits: { title: t('Budgets and limits'), icon: Gauge, Page: LimitsSection },
    permissions: { title: t('Permission rules'), icon: Shield, Page: PermissionsSection },
    trust: { title: t('Trusted folders'), icon: FolderCheck, Page: TrustSection },
  }

export function SettingsView(): ReactNode {
  const section = useNavigation(({ settingsSection }) => settingsSection)
  const { report, fault, save } = useSettings()
  const { title, Page } = PAGES[section]

  return (
    <div className="settings">
      <nav className="pane" aria-label={t('Settings')}>
        {SETTINGS_SECTIONS.map((each) => {
          const { title: label, icon: Icon } = PAGES[each]
          return (
            <button
              key={each}
              type="button"
              className="list-row row"
              aria-current={each === section ? 'page' : undefined}
              onClick={() => showSettings(each)}
            >
              <Icon size={15} />
              {label}
            </button>
          )
        })}
      </nav>
      <div key={section} className="settings-page stack">
        <h1>{title}</h1>
        <ErrorText>{fault}</ErrorText>
        {report?.fault && (
          <Banner
            tone="danger"
            icon={FileWarning}
            title={t('No session starts until settings.json is corrected.')}
          >
            {say(report.why ?? report.fault)}
          </Banner>
        )}
        {report ? (
          <Page report={report} save={save} />
        ) : (
          !fault && <Loading>{t('Reading settings…')}</Loading>
        )}
      </div>
    </div>
  )
}
