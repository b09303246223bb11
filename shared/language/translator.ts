import { fillGaps } from '../text'
import { KOREAN } from './korean'

export type Language = 'en' | 'ko'

/** The English text is its own key, so a phrase that has no Korean does not compile. */
export type Phrase = keyof typeof KOREAN

/** What goes into a phrase's `{{name}}` gaps. `one` is the English for a `count` of 1. */
export type Values = Record<string, string | number> & { one?: string }

export type Translate = (phrase: Phrase, values?: Values) => string

/** The first of the user's languages that Treeline speaks. */
export function chooseLanguage(preferred: readonly string[]): Language {
  const codes = preferred.map((tag) => tag.toLowerCase().split(/[-_]/)[0])
  return codes.find((code) => code === 'en' || code === 'ko') ?? 'en'
}

export function translator(language: Language): Translate {
  return (phrase, { one = phrase, ...values } = {}) => {
    const template = language === 'ko' ? KOREAN[phrase] : values.count === 1 ? one : phrase
    // Only a count is grouped. Asking for that with an option would build a formatter for each call.
    return fillGaps(template, (name) =>
      name === 'count' ? values[name]?.toLocaleString(language) : values[name]?.toString(),
    )
  }
}
