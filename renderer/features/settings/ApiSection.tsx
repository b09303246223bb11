import { useState, type ReactNode } from 'react'
import type { AppInfo } from '#shared/protocol'
import { settingsSchema, type SettingsReport } from '#shared/settings'
import { Button } from '../../ui/Button'
import { ConfirmDialog } from '../../ui/Dialog'
import { t } from '../../ui/language'
import { configChanged } from '../../data/config'
import { openDialog } from '../../data/navigation'
import { useOverview } from '../../data/overview/store'
import { supervisor } from '../../data/supervisor'
import { Group, TextSetting, type SectionProps } from './Setting'

const KEY_SOURCES: Record<NonNullable<AppInfo['keySource']>, string> = {
  environment: t(
    'The key comes from ANTHROPIC_API_KEY or ANTHROPIC_AUTH_TOKEN. To remove it, unset that variable.',
  ),
  keychain: t('The key is kept in your system’s keychain.'),
  memory: t('The key is kept in memory, until the supervisor ends.'),
}
const URL_SOURCES: Record<SettingsReport['baseUrl']['source'], string> = {
  environment: t('In force, from ANTHROPIC_BASE_URL, which wins over this setting'),
  settings: t('In force, from this setting'),
  default: t('In force, by default'),
}

export function ApiSection({ report: { values, baseUrl, workspace }, save }: SectionProps): ReactNode {
  const source = useOverview(({ app }) => app.keySource)
  const [isRemoving, setIsRemoving] = useState(false)

  const saveBaseUrl = async (typed: string): Promise<void> => {
    if (typed && !settingsSchema.shape.baseUrl.safeParse(typed).success) {
      throw new Error(t('Give a whole address that starts with https:// or http://.'))
    }
    await save({ baseUrl: typed || null })
  }

  return (
    <>
      <Group title={t('API key')}>
        <div className="settings-line">
          <p>{source ? KEY_SOURCES[source] : t('There is no API key.')}</p>
          {source && source !== 'environment' && (
            <Button onClick={() => setIsRemoving(true)}>{t('Remove')}</Button>
          )}
          <Button onClick={() => openDialog('key')}>{source ? t('Replace the key') : t('Add a key')}</Button>
        </div>
        {workspace && (
          <TextSetting
            label={t('Workspace ID')}
            help={t('Requests with this key are made in this workspace, and billed to it.')}
            value={workspace}
            save={(typed) => supervisor.call('key.save', { workspace: typed }).then(configChanged)}
          />
        )}
      </Group>
      <Group title={t('Where requests go')}>
        <TextSetting
          label={t('Base URL')}
          help={t('For a gateway. New sessions send the key there, and existing ones keep their address.')}
          placeholder="https://api.anthropic.com"
          value={values.baseUrl ?? ''}
          save={saveBaseUrl}
        />
        <div className="settings-line">
          <p className="muted">{URL_SOURCES[baseUrl.source]}</p>
          <code className="truncate">{baseUrl.url}</code>
        </div>
      </Group>
      {isRemoving && (
        <ConfirmDialog
          title={t('Remove the API key?')}
          confirmation={t('Remove the key')}
          action={() => supervisor.call('key.remove', {}).then(configChanged)}
          onClose={() => setIsRemoving(false)}
        >
          <p>{t('Sessions that use it wait until there is another.')}</p>
        </ConfirmDialog>
      )}
    </>
  )
}
