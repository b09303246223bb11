import type { ReactNode } from 'react'
import type { UsageReport } from '#shared/insights'
import { allTokens, cacheHitRate, formatCost, promptTokens } from '#shared/usage'
import { language, t } from '../../ui/language'
import { costLabel, formatPercent, formatTokens } from '../../ui/format'
import { Meter } from '../../ui/Meter'
import { dayLabel } from './period'

export function Headlines({ report: { total, spending, byDay } }: { report: UsageReport }): ReactNode {
  const { todayUsd, dailyBudgetUsd, isEstimate } = spending
  const budget = { used: formatCost(todayUsd), limit: formatCost(dailyBudgetUsd) }
  const day = byDay.length === 1 ? byDay[0]?.key : undefined
  const hitRate = cacheHitRate(total)
  return (
    <>
      <dl className="usage-headlines">
        <Headline
          name={t('Today’s budget')}
          figure={
            isEstimate ? t('At most {{used}} of {{limit}}', budget) : t('{{used}} of {{limit}}', budget)
          }
        >
          <Meter used={todayUsd} limit={dailyBudgetUsd} />
        </Headline>
        <Headline
          name={day ? t('Cost on {{day}}', { day: dayLabel(day) }) : t('Cost in this period')}
          figure={costLabel(total)}
        >
          {total.imported.requests > 0
            ? t('{{cost}} of it in Claude Code', { cost: costLabel(total.imported) })
            : t('{{number}} requests', {
                count: total.requests,
                number: total.requests.toLocaleString(language),
                one: '1 request',
              })}
        </Headline>
        <Headline name={t('Tokens')} figure={formatTokens(allTokens(total))}>
          {t('{{input}} in, {{output}} out', {
            input: formatTokens(promptTokens(total)),
            output: formatTokens(total.outputTokens),
          })}
        </Headline>
        <Headline name={t('Read from cache')} figure={hitRate === null ? '–' : formatPercent(hitRate)}>
          {t('{{tokens}} tokens', { tokens: formatTokens(total.cacheReadTokens) })}
        </Headline>
      </dl>
      {total.costUsd === null && (
        <p className="caption">
          {t(
            'Some requests used a model with no known price. Bars of cost leave them out, and a ? marks their days.',
          )}
        </p>
      )}
    </>
  )
}

function Headline({
  name,
  figure,
  children,
}: {
  name: string
  figure: string
  children: ReactNode
}): ReactNode {
  return (
    <div className="usage-card">
      <dt className="caption">{name}</dt>
      <dd className="usage-figure">{figure}</dd>
      <dd className="usage-remark muted">{children}</dd>
    </div>
  )
}
