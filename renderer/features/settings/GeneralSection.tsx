import type { ReactNode } from 'react'
import { LANGUAGE_CHOICES, setLanguage, setTheme, THEME_CHOICES } from '../../ui/appearance'
import { t } from '../../ui/language'
import { NotificationSwitch } from '../../ui/NotificationSwitch'
import { dirName, withTilde } from '../../ui/paths'
import { usePreferences } from '../../ui/preferences'
import { SelectField } from '../../ui/Select'
import { useHome } from '../../data/machines'
import { OpenFolder } from '../common/OpenFolder'
import { Group, TextSetting, type SectionProps } from './Setting'

export function GeneralSection({ report: { values, path }, save }: SectionProps): ReactNode {
  const home = useHome()
  const { theme, language } = usePreferences()
  return (
    <>
      <Group title={t('This window')}>
        <SelectField label={t('Theme')} value={theme} choices={THEME_CHOICES} onChange={setTheme} />
        <SelectField
          label={t('Language')}
          value={language}
          choices={LANGUAGE_CHOICES}
          onChange={setLanguage}
        />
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
