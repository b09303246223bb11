import { app } from 'electron'
import { chooseLanguage, translator, type Translate } from '#shared/language/translator'

let translate: Translate | undefined

/** In the page's language, which is known only once the app is ready. */
export const t: Translate = (phrase, values) => {
  translate ??= translator(chooseLanguage([app.getLocale(), ...app.getPreferredSystemLanguages()]))
  return translate(phrase, values)
}
