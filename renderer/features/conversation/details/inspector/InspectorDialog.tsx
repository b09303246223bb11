import type { ReactNode } from 'react'
import type { AgentSetup } from '#shared/insights'
import type { Chooser, PromptPart } from '#shared/provenance'
import type { Agent } from '#shared/sessions'
import { useQuery } from '../../../../data/use-query'
import { language, t } from '../../../../ui/language'
import { folderOf } from '../../../../data/overview/queries'
import { useOverview } from '../../../../data/overview/store'
import { ExactBlock } from '../../../../ui/Code'
import { Dialog } from '../../../../ui/Dialog'
import { Loading } from '../../../../ui/EmptyState'
import { ErrorText } from '../../../../ui/ErrorText'
import { Fold } from '../../../../ui/Fold'
import { MODE_LABELS } from '../../../../ui/labels'
import { shortPath } from '../../../../ui/paths'
import { Section } from '../Facts'
import { CHOOSERS, SCOPE_NAMES } from '../wording'
import { ContextUse } from './ContextUse'
import { Tools, type PromptProps } from './Tools'
import './inspector.css'

const PART_NAMES: Record<PromptPart['kind'], string> = {
  definition: t('Definition'),
  lead: t('Treeline’s own prompt'),
  environment: t('Environment'),
  handoffs: t('Note on handoffs'),
  instructions: t('Instructions'),
  skill: t('Skill'),
  memory: t('Memory'),
  git: t('Git status'),
  mcp: t('An MCP server’s instructions'),
}

interface Props {
  agent: Agent
  setup: AgentSetup
  isImported: boolean
  onClose: () => void
}

export function InspectorDialog({ agent, setup, isImported, onClose }: Props): ReactNode {
  // Its context changes with each reply, and nothing else here changes between replies.
  const { result, fault } = useQuery('agents.inspect', { id: agent.id }, agent.contextTokens)
  const home = useOverview(({ app }) => app.home)
  const folder = useOverview((overview) => folderOf(overview, agent.id)) ?? ''
  const shorten = (path: string): string => shortPath(path, folder, home)
  const { model, effort, mode, definition } = setup

  return (
    <Dialog title={t('What {{name}} was given', { name: agent.name ?? agent.type })} onClose={onClose}>
      <div className="inspector">
        <dl className="inspector-choices">
          <Choice name={t('Model')} value={model.value} why={whyOf(model.by)} />
          {!isImported && (
            <Choice
              name={t('Effort')}
              value={effort.value ?? t('The model’s own')}
              why={effort.value && whyOf(effort.by)}
            />
          )}
          {mode && <Choice name={t('Permissions')} value={MODE_LABELS[mode.value]} why={whyOf(mode.by)} />}
          {definition && (
            <Choice
              name={t('Definition')}
              value={definition.name}
              why={[SCOPE_NAMES[definition.scope], definition.path && shorten(definition.path)]
                .filter(Boolean)
                .join(' · ')}
            />
          )}
        </dl>
        <ErrorText>{fault}</ErrorText>
        {!result && !fault && <Loading>{t('Reading the transcript…')}</Loading>}
        {result && (
          <>
            {agent.contextTokens > 0 && <ContextUse agent={agent} context={result.context} />}
            {result.task && (
              <Section title={t('Task')}>
                <ExactBlock>{result.task}</ExactBlock>
              </Section>
            )}
            {result.prompt ? (
              <>
                <SystemPrompt prompt={result.prompt} shorten={shorten} />
                <Tools prompt={result.prompt} shorten={shorten} />
              </>
            ) : (
              <p className="inspector-note muted">
                {isImported
                  ? t('An import does not hold the system prompt or the list of tools.')
                  : t(
                      'Its system prompt and tools are fixed at its first request, which it has yet to make.',
                    )}
              </p>
            )}
          </>
        )}
      </div>
    </Dialog>
  )
}

function whyOf(chooser: Chooser | null): string | null {
  return chooser && CHOOSERS[chooser].long
}

function Choice({ name, value, why }: { name: string; value: string; why: string | null }): ReactNode {
  return (
    <div>
      <dt className="muted">{name}</dt>
      <dd>{value}</dd>
      <dd className="muted">{why}</dd>
    </div>
  )
}

function SystemPrompt({ prompt, shorten }: PromptProps): ReactNode {
  return (
    <Section title={t('System prompt, as it was sent')}>
      {prompt.parts.map(({ kind, path, text }, index) => (
        <Fold
          key={index}
          summary={
            <>
              <span>{PART_NAMES[kind]}</span>
              {path && (
                <code className="truncate muted" title={path}>
                  {shorten(path)}
                </code>
              )}
              <span className="numeric muted push">
                {t('{{number}} characters', { number: text.length.toLocaleString(language) })}
              </span>
            </>
          }
        >
          <ExactBlock>{text}</ExactBlock>
        </Fold>
      ))}
    </Section>
  )
}
