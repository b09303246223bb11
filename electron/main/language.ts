import { app } from 'electron'
import { chooseLanguage, translator, type Language, type Translate } from '#shared/language/translator'

let translate: Translate | undefined

/** In the system's language, which is known only once the app is ready, until the page names its own. */
export const t: Translate = (phrase, values) => {
  translate ??= translator(chooseLanguage([app.getLocale(), ...app.getPreferredSystemLanguages()]))
  return translate(phrase, values)
}

export function setLanguage(language: Language): void {
  translate = translator(language)
}
