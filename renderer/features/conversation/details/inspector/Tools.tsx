import type { ReactNode } from 'react'
import type { Inspection, OfferedTool } from '#shared/insights'
import type { WithheldTool } from '#shared/provenance'
import { t } from '../../../../ui/language'
import { ExactBlock } from '../../../../ui/Code'
import { Fold } from '../../../../ui/Fold'
import { Section } from '../Facts'

export interface PromptProps {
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

export function Tools({ prompt: { tools, withheld }, shorten }: PromptProps): ReactNode {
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
