import { Ban } from 'lucide-react'
import { useDeferredValue, type ComponentProps, type ReactNode } from 'react'
import type { Facets } from '#shared/archive'
import { ToolbarButton } from '../../ui/Button'
import { DateInput } from '../../ui/Field'
import { modelLabel, SOURCE_LABELS, STATE_LABELS } from '../../ui/labels'
import { t } from '../../ui/language'
import { withTilde } from '../../ui/paths'
import { Select, type Choice } from '../../ui/Select'
import { useHome } from '../../data/machines'
import { useQuery } from '../../data/use-query'
import { isFiltering, NO_FILTERS, PERIODS, type Filters } from './filters'
import { setFilters, useArchiveRevision, useArchiveView } from './store'

const PERIOD_CHOICES: Choice<Filters['period']>[] = [
  { value: '', label: t('Any time') },
  ...Object.entries(PERIODS).map(([value, { label }]) => ({ value: value as Filters['period'], label })),
  { value: 'range', label: t('Between dates') },
]

const STATES: Record<string, string> = { ...STATE_LABELS, running: t('Running') }

export function FilterBar(): ReactNode {
  const filters = useArchiveView((view) => view.filters)
  const home = useHome()
  // Queried one render later, so that the list's query goes first.
  const isShown = useDeferredValue(true, false)
  const facets = useQuery('archive.facets', isShown ? {} : null, useArchiveRevision()).result

  const facet = (
    key: keyof Facets,
    name: string,
    any: string,
    labelOf: (value: string) => string,
  ): ReactNode => {
    // The chosen value stays on offer after its last session is deleted.
    const values = new Set([...(facets?.[key] ?? []).map(({ value }) => value), filters[key]].filter(Boolean))
    const choices = [...values].map((value) => ({ value, label: labelOf(value) }))
    return (
      <Chip
        aria-label={name}
        value={filters[key]}
        choices={[{ value: '', label: any }, ...choices]}
        onChange={(value) => setFilters({ [key]: value })}
      />
    )
  }

  const day = (label: string, end: 'firstDay' | 'lastDay'): ReactNode => (
    <DateInput
      className="filter-chip"
      label={label}
      value={filters[end]}
      onChange={(text) => setFilters({ [end]: text })}
    />
  )

  return (
    <div className="archive-filters row" role="group" aria-label={t('Filters')}>
      {facet('project', t('Project'), t('Any project'), (path) => withTilde(path, home))}
      <Chip
        aria-label={t('Date')}
        value={filters.period}
        choices={PERIOD_CHOICES}
        onChange={(period) => setFilters({ period, firstDay: '', lastDay: '' })}
      />
      {filters.period === 'range' && day(t('First day'), 'firstDay')}
      {filters.period === 'range' && day(t('Last day'), 'lastDay')}
      {facet('state', t('State'), t('Any state'), (state) => STATES[state] ?? state)}
      {facet('agentType', t('Agent type'), t('Any agent type'), (type) => type)}
      {facet('model', t('Model'), t('Any model'), modelLabel)}
      {facet(
        'source',
        t('Source'),
        t('Any source'),
        (source) => SOURCE_LABELS[source === 'treeline' ? source : 'claude-code'],
      )}
      <span className="filter-chip" data-on={filters.hadDenials ? '' : undefined}>
        <ToolbarButton
          icon={Ban}
          aria-pressed={filters.hadDenials}
          onClick={() => setFilters({ hadDenials: !filters.hadDenials })}
        >
          {t('Had denials')}
        </ToolbarButton>
      </span>
      {isFiltering(filters) && (
        <ToolbarButton onClick={() => setFilters(NO_FILTERS)}>{t('Clear filters')}</ToolbarButton>
      )}
    </div>
  )
}

function Chip<Value extends string>(select: ComponentProps<typeof Select<Value>>): ReactNode {
  return (
    <span className="filter-chip" data-on={select.value ? '' : undefined}>
      <Select quiet {...select} />
    </span>
  )
}
