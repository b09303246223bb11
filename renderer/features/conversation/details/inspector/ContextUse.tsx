import type { ReactNode } from 'react'
import { CONTEXT_KINDS, type ContextKind } from '#shared/insights'
import { describeModel } from '#shared/models'
import type { Agent } from '#shared/sessions'
import { t } from '../../../../ui/language'
import { useOverview } from '../../../../data/overview/store'
import { formatTokens, percentOf } from '../../../../ui/format'
import { Section } from '../Facts'

const NAMES: Record<ContextKind, string> = {
  system: t('System prompt'),
  tools: t('Tool definitions'),
  message: t('Messages to it'),
  reply: t('Its replies'),
  result: t('Tool results'),
  unrecorded: t('Not recorded'),
}

export function ContextUse({
  agent,
  context,
}: {
  agent: Agent
  context: Record<ContextKind, number>
}): ReactNode {
  const limit = useOverview(({ app }) => describeModel(agent.model, app.models).contextTokens)
  const use = t('{{used}} of {{limit}}', {
    used: formatTokens(agent.contextTokens),
    limit: formatTokens(limit),
  })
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
