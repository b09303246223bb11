import type { ReactNode } from 'react'
import type { Capabilities } from '#shared/capabilities'
import {
  CONTEXT_KINDS,
  type AgentSetup,
  type ContextKind,
  type Inspection,
  type OfferedTool,
} from '#shared/insights'
import { describeModel } from '#shared/models'
import type { Chooser, PromptPart, WithheldTool } from '#shared/provenance'
import type { Agent } from '#shared/sessions'
import { ExactBlock } from '../../../ui/Code'
import { Dialog } from '../../../ui/Dialog'
import { Loading } from '../../../ui/EmptyState'
import { ErrorText } from '../../../ui/Field'
import { Fold } from '../../../ui/Fold'
import { formatTokens, percentOf } from '../../../ui/format'
import { MODE_LABELS } from '../../../ui/labels'
import { language, t } from '../../../ui/language'
import { shortPath } from '../../../ui/paths'
import { useHome } from '../../../data/machines'
import { folderOf } from '../../../data/overview/queries'
import { useOverview } from '../../../data/overview/store'
import { useQuery } from '../../../data/use-query'
import { CHOOSERS, SCOPE_NAMES, Section } from './Facts'

const PART_NAMES: Record<PromptPart['kind'], string> = {
  definition: t('Definition'),
  lead: t('Treeline’s own prompt'),
  environment: t('Environment'),
  handoffs: t('Note on handoffs'),
  instructions: t('Instructions'),
  skill: t('Skill'),
  memory: t('Memory'),
  git: t('Git status'),
  appended: t('Added to the system prompt'),
  mcp: t('An MCP server’s instructions'),
}

interface Props {
  agent: Agent
  setup: AgentSetup
  capabilities: Capabilities
  onClose: () => void
}

export function InspectorDialog({ agent, setup, capabilities, onClose }: Props): ReactNode {
  // Its context changes with each reply, and nothing else here changes between replies.
  const { result, fault } = useQuery('agents.inspect', { id: agent.id }, agent.contextTokens)
  const home = useHome()
  const folder = useOverview((overview) => folderOf(overview, agent.id)) ?? ''
  const shorten = (path: string): string => shortPath(path, folder, home)
  const { model, effort, mode, definition } = setup

  return (
    <Dialog title={t('What {{name}} was given', { name: agent.name ?? agent.type })} onClose={onClose}>
      <div className="inspector">
        <dl className="inspector-choices">
          <Choice name={t('Model')} value={model.value} why={whyOf(model.by)} />
          {capabilities.configure && (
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
            {agent.contextTokens > 0 && (
              <ContextUse
                agent={agent}
                context={result.context}
                hasKnownLimit={capabilities.modelRequests || !capabilities.message}
              />
            )}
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
                {!capabilities.modelRequests
                  ? t(
                      capabilities.message
                        ? 'This agent does not reveal its system prompt or its list of tools.'
                        : 'An import does not hold the system prompt or the list of tools.',
                    )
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

const NAMES: Record<ContextKind, string> = {
  system: t('System prompt'),
  tools: t('Tool definitions'),
  message: t('Messages to it'),
  reply: t('Its replies'),
  result: t('Tool results'),
  unrecorded: t('Not recorded'),
}

interface ContextProps {
  agent: Agent
  context: Record<ContextKind, number>
  /** Only an outside agent knows the size of its context. */
  hasKnownLimit: boolean
}

function ContextUse({ agent, context, hasKnownLimit }: ContextProps): ReactNode {
  const limit = useOverview(({ app }) => describeModel(agent.model, app.models).contextTokens)
  const used = formatTokens(agent.contextTokens)
  const use = hasKnownLimit ? t('{{used}} of {{limit}}', { used, limit: formatTokens(limit) }) : used
  return (
    <Section
      title={
        <>
          {t('Context')} <span className="numeric muted">· {use}</span>
        </>
      }
      action={<span className="muted">{t('The API counts the total. The shares are estimates.')}</span>}
    >
      <dl className="inspector-context">
        {CONTEXT_KINDS.filter((kind) => context[kind] > 0).map((kind) => (
          <div key={kind}>
            <dt className="muted">{NAMES[kind]}</dt>
            <dd>
              <span style={{ width: percentOf(context[kind], agent.contextTokens) }} />
            </dd>
            <dd className="numeric">{formatTokens(context[kind])}</dd>
          </div>
        ))}
      </dl>
    </Section>
  )
}

interface PromptProps {
  prompt: NonNullable<Inspection['prompt']>
  shorten: (path: string) => string
}

const REASONS: Record<WithheldTool['reason'], (detail: string) => string> = {
  'not-listed': () => t('Not among its definition’s tools'),
  disallowed: () => t('Disallowed by its definition'),
  rule: (file) => t('Denied by a rule in {{file}}', { file }),
  'lead-only': () => t('Only for a lead or a teammate'),
  depth: () => t('Subagents nest no deeper'),
  'server-down': (error) => [t('MCP server not connected'), error].filter(Boolean).join(': '),
}

function originOf({ origin, server = '' }: OfferedTool): string {
  if (origin === 'mcp') return t('MCP server {{name}}', { name: server })
  return origin === 'linked' ? t('Handoffs and agents as tools') : t('Built in')
}

/** By the label that each is given, in the order in which the labels first come. */
function grouped<T>(items: T[], labelOf: (item: T) => string): [string, T[]][] {
  return [...new Set(items.map(labelOf))].map((label) => [
    label,
    items.filter((item) => labelOf(item) === label),
  ])
}

function Tools({ prompt: { tools, withheld }, shorten }: PromptProps): ReactNode {
  return (
    <>
      <Section title={t('Tools')}>
        {tools.length === 0 && <p className="muted">{t('It was given no tools.')}</p>}
        {grouped(tools, originOf).map(([origin, group]) => (
          <Fold
            key={origin}
            summary={
              <>
                <span>{origin}</span>
                <span className="truncate muted">{group.map(({ name }) => name).join(', ')}</span>
                <span className="numeric muted push">{group.length}</span>
              </>
            }
          >
            <div>
              {group.map(({ name, description, input_schema: schema }) => (
                <Fold key={name} summary={<code className="truncate">{name}</code>}>
                  <ExactBlock>{description}</ExactBlock>
                  <ExactBlock>{JSON.stringify(schema, null, 2)}</ExactBlock>
                </Fold>
              ))}
            </div>
          </Fold>
        ))}
      </Section>
      {withheld.length > 0 && (
        <Section title={t('Withheld')}>
          <dl className="inspector-withheld">
            {grouped(withheld, ({ reason, detail = '' }) => REASONS[reason](shorten(detail))).map(
              ([why, group]) => (
                <div key={why}>
                  <dt>{why}</dt>
                  <dd className="muted">{group.map(({ name }) => name).join(', ')}</dd>
                </div>
              ),
            )}
          </dl>
        </Section>
      )}
    </>
  )
}
