import type { ReactNode } from 'react'
import { LanguageField, ThemeField } from '../../app/AppearanceFields'
import { NotificationSwitch } from '../../app/desktop/NotificationSwitch'
import { OpenFolder } from './folders/OpenFolder'
import { t } from '../../ui/language'
import { useOverview } from '../../data/overview/store'
import { dirName, withTilde } from '../../ui/paths'
import { Group, TextSetting } from './Setting'
import type { SectionProps } from './use-settings'

export function GeneralSection({ report: { values, path }, save }: SectionProps): ReactNode {
  const home = useOverview(({ app }) => app.home)
  return (
    <>
      <Group title={t('This window')}>
        <ThemeField />
        <LanguageField />
        <NotificationSwitch />
      </Group>
      <Group title={t('Programs')}>
        <TextSetting
          label={t('Editor command')}
          help={t('The folder is added at the end, or in place of {path}.')}
          placeholder={t('The first one found')}
          value={values.editorCommand ?? ''}
          save={(typed) => save({ editorCommand: typed || null })}
        />
        <TextSetting
          label={t('Terminal command')}
          help={t('It starts in the folder. Write {path} if it needs it as an argument.')}
          placeholder={t('The first one found')}
          value={values.terminalCommand ?? ''}
          save={(typed) => save({ terminalCommand: typed || null })}
        />
      </Group>
      <Group title={t('Settings file')}>
        <div className="settings-line">
          <code className="truncate">{withTilde(path, home)}</code>
          <OpenFolder path={dirName(path)} />
        </div>
      </Group>
    </>
  )
}
