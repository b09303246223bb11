import { CircleAlert, TriangleAlert } from 'lucide-react'
import type { KeyboardEvent, ReactNode } from 'react'
import { SCOPES } from '#shared/definitions'
import { t } from '../../../ui/language'
import { SCOPE_LABELS } from './labels'
import type { Row } from './rows'
import { select, useEditing } from './store'

const STEPS: Record<string, number> = { ArrowDown: 1, ArrowUp: -1 }
const STANDINGS: Partial<Record<Row['standing'], string>> = {
  shadowed: t('Shadowed'),
  unloaded: t('Does not load'),
  gone: t('Deleted on disk'),
}

function moveSelection(event: KeyboardEvent): void {
  const step = STEPS[event.key]
  if (!step) return
  event.preventDefault()
  const buttons = [...event.currentTarget.querySelectorAll('button')]
  const next = buttons[buttons.findIndex((button) => button === event.target) + step]
  next?.focus()
  next?.click()
}

export function RowList({ rows }: { rows: Row[] }): ReactNode {
  const { selectedKey, drafts } = useEditing()
  if (rows.length === 0) return <p className="definition-rows muted">{t('No definition matches.')}</p>
  const tabStop = rows.find(({ key }) => key === selectedKey) ?? rows[0]

  return (
    <div className="definition-rows" onKeyDown={moveSelection}>
      {SCOPES.map((scope) => {
        const own = rows.filter((row) => row.scope === scope)
        if (own.length === 0) return null
        return (
          <section key={scope} aria-label={SCOPE_LABELS[scope]}>
            <h2 className="caption">
              {SCOPE_LABELS[scope]} · {own.length}
            </h2>
            {own.map((row) => (
              <button
                key={row.key}
                type="button"
                aria-current={row.key === selectedKey}
                data-standing={row.standing}
                tabIndex={row === tabStop ? 0 : -1}
                onClick={() => {
                  select(row.key)
                }}
              >
                <span className="definition-row-title">
                  <strong className="truncate">{row.name || t('Unnamed')}</strong>
                  {STANDINGS[row.standing] && <span className="badge">{STANDINGS[row.standing]}</span>}
                  {row.key in drafts && <span className="badge">{t('Unsaved')}</span>}
                  <FaultCount row={row} />
                </span>
                <span className="truncate muted">{row.description}</span>
              </button>
            ))}
          </section>
        )
      })}
    </div>
  )
}

function FaultCount({ row: { problems } }: { row: Row }): ReactNode {
  if (problems.length === 0) return null
  const hasError = problems.some(({ severity }) => severity === 'error')
  const Icon = hasError ? CircleAlert : TriangleAlert
  const label = t('{{count}} faults', { count: problems.length, one: '1 fault' })
  return (
    <span
      className="fault-count toned push"
      data-tone={hasError ? 'danger' : 'warning'}
      role="img"
      aria-label={label}
      title={label}
    >
      <Icon size={13} />
      {problems.length}
    </span>
  )
}
