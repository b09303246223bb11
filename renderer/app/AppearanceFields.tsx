import type { ReactNode } from 'react'
import { t } from '../ui/language'
import { usePreferences } from '../ui/preferences'
import { Field } from '../ui/Field'
import { Select } from '../ui/Select'
import { LANGUAGE_CHOICES, setLanguage, setTheme, THEME_CHOICES } from './appearance'

export function ThemeField(): ReactNode {
  const theme = usePreferences((preferences) => preferences.theme)
  return (
    <Field label={t('Theme')}>
      {(control) => <Select {...control} value={theme} choices={THEME_CHOICES} onChange={setTheme} />}
    </Field>
  )
}

export function LanguageField(): ReactNode {
  const language = usePreferences((preferences) => preferences.language)
  return (
    <Field label={t('Language')}>
      {(control) => (
        <Select {...control} value={language} choices={LANGUAGE_CHOICES} onChange={setLanguage} />
      )}
    </Field>
  )
}
