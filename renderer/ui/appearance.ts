import { t } from './language'
import { usePreferences, type Preferences } from './preferences'
import type { Choice } from './Select'

export const THEME_CHOICES: Choice<Preferences['theme']>[] = [
  { value: 'system', label: t('Follow the system') },
  { value: 'light', label: t('Light') },
  { value: 'dark', label: t('Dark') },
]

/** Each language is named in itself, for a user who cannot read the current one. */
export const LANGUAGE_CHOICES: Choice<Preferences['language']>[] = [
  { value: 'system', label: t('Follow the system') },
  { value: 'en', label: 'English' },
  { value: 'ko', label: '한국어' },
]

export function setTheme(theme: Preferences['theme']): void {
  usePreferences.setState({ theme })
}

/** Reloads the page, because many phrases are translated once, when their module loads. */
export function setLanguage(language: Preferences['language']): void {
  usePreferences.setState({ language })
  location.reload()
}

/** Keeps `data-theme` on the root element at `light` or `dark`, so style sheets need no media query. */
export function followTheme(): void {
  const systemIsDark = matchMedia('(prefers-color-scheme: dark)')
  const apply = (): void => {
    const { theme } = usePreferences.getState()
    const systemTheme = systemIsDark.matches ? 'dark' : 'light'
    document.documentElement.dataset.theme = theme === 'system' ? systemTheme : theme
  }
  systemIsDark.addEventListener('change', apply)
  usePreferences.subscribe(apply)
  apply()
}
