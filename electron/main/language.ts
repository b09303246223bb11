import { app } from 'electron'
import { codedOf } from '#shared/errors'
import { word } from '#shared/language/coded'
import { KOREAN_CODES } from '#shared/language/codes/index'
import { chooseLanguage, translator, type Language, type Translate } from '#shared/language/translator'

let chosen: Language | undefined

/** The system's, which is known only once the app is ready, until the page names its own. */
function language(): Language {
  return (chosen ??= chooseLanguage([app.getLocale(), ...app.getPreferredSystemLanguages()]))
}

export const t: Translate = (phrase, values) => translator(language())(phrase, values)

export function sayError(error: unknown): string {
  return word(codedOf(error), language() === 'ko' ? { locale: 'ko', templates: KOREAN_CODES } : undefined)
}

export function setLanguage(named: Language): void {
  chosen = named
}
