import { Pencil, Plus } from 'lucide-react'
import { useState, type ReactNode } from 'react'
import { BUILT_IN_MODELS, MODEL_ALIASES, resolveModel } from '#shared/models'
import { language, t } from '../../ui/language'
import { useOverview } from '../../data/overview/store'
import { Button } from '../../ui/Button'
import { modelChoices } from '../../ui/labels'
import { ModelDialog, RATES } from './ModelDialog'
import { ChoiceSetting, Group } from './Setting'
import type { SectionProps } from './use-settings'

const price = new Intl.NumberFormat(language, { minimumFractionDigits: 2, maximumFractionDigits: 4 })
const tokens = new Intl.NumberFormat(language, { notation: 'compact' })

export function ModelsSection({ report, save }: SectionProps): ReactNode {
  const models = useOverview(({ app }) => app.models)
  /** Null adds a model. */
  const [editedId, setEditedId] = useState<string | null>()
  const { defaultModel = '', models: overrides } = report.values
  const aliases = MODEL_ALIASES.map((value) => ({ value, label: value }))

  return (
    <>
      <Group title={t('New sessions')}>
        <ChoiceSetting
          label={t('Default model')}
          help={t('Used unless the session, its definition or its project names one.')}
          value={defaultModel}
          choices={[
            { value: '', label: t('As in Claude Code, or sonnet') },
            ...aliases,
            ...modelChoices(models),
          ]}
          save={(chosen) => save({ defaultModel: chosen || null })}
        />
      </Group>
      <Group title={t('Prices, in US dollars per million tokens')}>
        <table className="model-table">
          <thead className="caption">
            <tr>
              <th>{t('Model')}</th>
              {RATES.map(({ key, label }) => (
                <th key={key}>{label}</th>
              ))}
              <th>{t('Context')}</th>
              <td />
            </tr>
          </thead>
          <tbody>
            {Object.entries(models).map(([id, model]) => (
              <tr key={id}>
                <th scope="row">
                  <code>{id}</code>
                  {model.alias && resolveModel(model.alias, models) === id && (
                    <span className="badge">{model.alias}</span>
                  )}
                  {model.isRetired && <span className="badge">{t('Retired')}</span>}
                  {id in overrides && (
                    <span className="badge">
                      {id in BUILT_IN_MODELS ? t('Overridden') : t('Added by you')}
                    </span>
                  )}
                </th>
                {RATES.map(({ key }) => (
                  <td key={key}>{model.price ? price.format(model.price[key]) : t('Unknown')}</td>
                ))}
                <td>{tokens.format(model.contextTokens)}</td>
                <td>
                  <Button
                    variant="quiet"
                    small
                    icon={Pencil}
                    label={t('Edit {{name}}', { name: id })}
                    onClick={() => {
                      setEditedId(id)
                    }}
                  />
                </td>
              </tr>
            ))}
          </tbody>
        </table>
        <div className="settings-line">
          <p className="muted">
            {t('A new price counts from the next request on, and fills in costs that were unknown.')}
          </p>
          <Button
            icon={Plus}
            onClick={() => {
              setEditedId(null)
            }}
          >
            {t('Add a model')}
          </Button>
        </div>
      </Group>
      {editedId !== undefined && (
        <ModelDialog
          id={editedId}
          report={report}
          save={save}
          onClose={() => {
            setEditedId(undefined)
          }}
        />
      )}
    </>
  )
}
