import type { ReactNode } from 'react'
import { useShallow } from 'zustand/shallow'
import type { AgentSetup, Timeline } from '#shared/insights'
import { describeModel } from '#shared/models'
import { isCountedInLead, type Agent, type Session } from '#shared/sessions'
import {
  allTokens,
  cacheHitRate,
  formatCost,
  NO_USAGE,
  promptTokens,
  sumUsage,
  type Usage,
} from '#shared/usage'
import { costLabel, formatDuration, formatPercent, formatTokens } from '../../../ui/format'
import { language, t } from '../../../ui/language'
import { Meter } from '../../../ui/Meter'
import { subtree } from '../../../data/overview/queries'
import { useAgent, useOverview } from '../../../data/overview/store'
import { useQuery } from '../../../data/use-query'
import { limitLevel, limitReset, limitUse } from '../../common/plan-limits'
import { Fact, Section } from './Facts'

const multiple = new Intl.NumberFormat(language, { minimumFractionDigits: 1, maximumFractionDigits: 1 })

interface SpendProps {
  agent: Agent
  session: Session
  budget: AgentSetup['budget'] | undefined
  keptOutTokens: number | undefined
}

export function SpendSection({ agent, session, budget, keptOutTokens }: SpendProps): ReactNode {
  const contextLimit = useOverview(({ app }) => describeModel(agent.model, app.models).contextTokens)
  const usages = useOverview(useShallow((overview) => subtree(overview, agent.id).map(({ usage }) => usage)))
  const plan = useOverview(({ app }) => app.spending.plans.find(({ runtime }) => runtime === session.runtime))
  const hasOwnFigures = usages.slice(1).some(({ isUnreported }) => !isUnreported)
  const below = t('With {{count}} below', { count: usages.length - 1 })
  const spent = budget && { used: formatCost(budget.spentUsd), limit: formatCost(budget.limitUsd) }

  return (
    <Section title={t('Spend')}>
      <dl>
        {spent && (
          <Fact name={t('Session budget')} below={<Meter used={budget.spentUsd} limit={budget.limitUsd} />}>
            {budget.isEstimate
              ? t('At most {{used}} of {{limit}}', spent)
              : t('{{used}} of {{limit}}', spent)}
          </Fact>
        )}
        {budget === null && session.capabilities.stop && session.usage.costUsd === null && (
          <Fact name={t('Session budget')}>{t('None while its cost is unknown')}</Fact>
        )}
        {!budget &&
          plan?.limits.map((limit) => (
            <Fact
              key={limit.label}
              name={limit.label}
              hint={limitReset(limit)}
              below={<Meter used={limitLevel(limit)} limit={100} />}
            >
              {limitUse(limit)}
            </Fact>
          ))}
        {!session.capabilities.message || session.capabilities.modelRequests ? (
          <Fact name={t('Context')} below={<Meter used={agent.contextTokens} limit={contextLimit} />}>
            {t('{{used}} of {{limit}}', {
              used: formatTokens(agent.contextTokens),
              limit: formatTokens(contextLimit),
            })}
          </Fact>
        ) : (
          agent.contextTokens > 0 && (
            <Fact name={t('Context')}>
              {t('{{tokens}} tokens', { tokens: formatTokens(agent.contextTokens) })}
            </Fact>
          )
        )}
        {isCountedInLead(agent) ? (
          <Fact name={t('This agent')}>{t('Counted in the lead’s cost')}</Fact>
        ) : (
          <Total
            name={usages.length > 1 && !hasOwnFigures ? below : t('This agent')}
            usages={[agent.usage]}
          />
        )}
        {hasOwnFigures && <Total name={below} usages={usages} />}
        <CacheHits name={t('Read from cache')} usage={agent.usage} />
        {agent.parentId && !isCountedInLead(agent) && keptOutTokens !== undefined && (
          <KeptOut name={t('Kept out of parent')} tokens={keptOutTokens} />
        )}
      </dl>
    </Section>
  )
}

interface PayoffProps {
  session: Session
  timeline: Timeline | undefined
  revision: number
}

/** For the whole session, whichever of its agents is selected. */
export function PayoffSection({ session, timeline, revision }: PayoffProps): ReactNode {
  const leadTokens = allTokens(useAgent(session.leadId)?.usage ?? NO_USAGE)
  const isItemized = useOverview((overview) => !subtree(overview, session.leadId).some(isCountedInLead))
  const { result: lead } = useQuery('agents.setup', { id: session.leadId }, revision)
  return (
    <Section title={t('Did delegating pay?')}>
      <dl>
        {isItemized && lead && <KeptOut name={t('Kept out of the lead')} tokens={lead.keptOutTokens} />}
        {isItemized && leadTokens > 0 && (
          <Fact
            name={t('Tree’s tokens')}
            hint={t('The tokens of all agents, as a multiple of the lead’s own.')}
          >
            {t('{{multiple}}× the lead’s', {
              multiple: multiple.format(allTokens(session.usage) / leadTokens),
            })}
          </Fact>
        )}
        <CacheHits name={t('Tree’s cache hits')} usage={session.usage} />
        {timeline && timeline.wallMs > 0 && (
          <>
            <Fact name={t('Wall time')} hint={t('The time in which any agent was on the model or a tool.')}>
              {formatDuration(timeline.wallMs)}
            </Fact>
            <Fact name={t('Agent time')} hint={t('Every agent’s model and tool time, added up.')}>
              {formatDuration(timeline.agentMs)}{' '}
              <span className="muted">({multiple.format(timeline.agentMs / timeline.wallMs)}×)</span>
            </Fact>
          </>
        )}
      </dl>
    </Section>
  )
}

function Total({ name, usages }: { name: string; usages: Usage[] }): ReactNode {
  const usage = sumUsage(usages)
  const knownCostUsd = usages.reduce((sum, { costUsd }) => sum + (costUsd ?? 0), 0)
  const split = { input: formatTokens(promptTokens(usage)), output: formatTokens(usage.outputTokens) }
  return (
    <Fact name={name} hint={t('{{input}} in, {{output}} out', split)}>
      {costLabel({ ...usage, knownCostUsd })}{' '}
      {(allTokens(usage) > 0 || usage.costUsd === 0) && (
        <span className="muted">· {t('{{tokens}} tokens', { tokens: formatTokens(allTokens(usage)) })}</span>
      )}
    </Fact>
  )
}

function CacheHits({ name, usage }: { name: string; usage: Usage }): ReactNode {
  const rate = cacheHitRate(usage)
  return rate !== null && <Fact name={name}>{formatPercent(rate)}</Fact>
}

function KeptOut({ name, tokens }: { name: string; tokens: number }): ReactNode {
  return (
    <Fact
      name={name}
      hint={t('What the agents below held in their contexts, less the reports that they gave back.')}
    >
      {t('{{tokens}} tokens', { tokens: formatTokens(tokens) })}
    </Fact>
  )
}
