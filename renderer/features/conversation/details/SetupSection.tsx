import { ScanSearch } from 'lucide-react'
import { useState, type ReactNode } from 'react'
import { shortId } from '#shared/ids'
import type { AgentSetup } from '#shared/insights'
import type { Chooser } from '#shared/provenance'
import { isDelegate, isReported, MAX_DEPTH, type Agent, type Session } from '#shared/sessions'
import { Age } from '../../../ui/Age'
import { ToolbarButton } from '../../../ui/Button'
import { chosenModelLabel, MODE_LABELS } from '../../../ui/labels'
import { t } from '../../../ui/language'
import { baseName } from '../../../ui/paths'
import { folderOf } from '../../../data/overview/queries'
import { useOverview } from '../../../data/overview/store'
import { OpenFolder } from '../../common/OpenFolder'
import { CHOOSERS, Fact, SCOPE_NAMES, Section } from './Facts'
import { InspectorDialog } from './InspectorDialog'

const TOOLS_NAMED = 4

interface Props {
  agent: Agent
  session: Session
  setup: AgentSetup | undefined
}

export function SetupSection({ agent, session, setup }: Props): ReactNode {
  const [isInspecting, setIsInspecting] = useState(false)
  const folder = useOverview((overview) => folderOf(overview, agent.id)) ?? session.cwd
  // An outside agent does not say how it has set up a subagent.
  const isAgentsOwn = session.capabilities.message && isReported(agent, session.capabilities)
  const inspect = (
    <ToolbarButton icon={ScanSearch} onClick={() => setIsInspecting(true)}>
      {t('Inspect')}
    </ToolbarButton>
  )

  return (
    <Section title={t('Agent')} action={inspect}>
      <dl>
        {agent.name && <Fact name={t('Name')}>{agent.name}</Fact>}
        <Fact name={t('Agent type')}>{agent.type}</Fact>
        {agent.depth > 0 && (
          <Fact name={t('Depth')}>
            {isAgentsOwn ? agent.depth : t('{{used}} of {{limit}}', { used: agent.depth, limit: MAX_DEPTH })}
          </Fact>
        )}
        {!isAgentsOwn && (
          <Fact name={t('Model')}>
            {chosenModelLabel(agent)} <ChosenBy chooser={setup?.model.by} />
          </Fact>
        )}
        {!isAgentsOwn && setup?.effort.value && (
          <Fact name={t('Effort')}>
            {setup.effort.value} <ChosenBy chooser={setup.effort.by} />
          </Fact>
        )}
        {session.capabilities.configure && (
          <Fact name={t('Permissions')}>
            {MODE_LABELS[agent.permissionMode]} <ChosenBy chooser={setup?.mode?.by} />
          </Fact>
        )}
        {isDelegate(agent) && (
          <Fact name={t('Runs in')}>{agent.background ? t('Background') : t('Foreground')}</Fact>
        )}
        {session.capabilities.modelRequests && (
          <Fact name={t('Tools')}>{setup?.toolNames ? toolsLabel(setup.toolNames) : '–'}</Fact>
        )}
        {setup?.definition && (
          <Fact name={t('Defined in')} hint={setup.definition.path ?? undefined}>
            {SCOPE_NAMES[setup.definition.scope]}
          </Fact>
        )}
        <Folder name={t('Folder')} path={session.project} />
        {folder !== session.project && <Folder name={t('Worktree')} path={folder} />}
        {agent.backgroundCommands > 0 && (
          <Fact name={t('Still running')}>
            {t('{{count}} commands', { count: agent.backgroundCommands, one: '1 command' })}
          </Fact>
        )}
        <Fact name={t('Started')}>
          <Age since={agent.createdAt} />
        </Fact>
        <Fact name={t('Id')}>
          <code className="details-id">{shortId(agent.id)}</code>
        </Fact>
      </dl>
      {isInspecting && setup && (
        <InspectorDialog
          agent={agent}
          setup={setup}
          capabilities={session.capabilities}
          onClose={() => setIsInspecting(false)}
        />
      )}
    </Section>
  )
}

function toolsLabel(names: string[]): string {
  return names.length > 0 && names.length <= TOOLS_NAMED
    ? names.join(', ')
    : t('{{count}} tools', { count: names.length })
}

/** Says who chose a value, unless it is the default. */
function ChosenBy({ chooser }: { chooser: Chooser | null | undefined }): ReactNode {
  if (!chooser || chooser === 'default') return null
  return (
    <span className="muted" title={CHOOSERS[chooser].long}>
      ({CHOOSERS[chooser].short})
    </span>
  )
}

function Folder({ name, path }: { name: string; path: string }): ReactNode {
  return (
    <Fact name={name}>
      <div className="details-folder row">
        <span className="truncate" title={path}>
          {baseName(path)}
        </span>
        <OpenFolder path={path} />
      </div>
    </Fact>
  )
}
