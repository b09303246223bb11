import { createElement, Fragment, type ReactNode } from 'react'
import { codedOf } from '#shared/errors'
import { word, type Value } from '#shared/language/coded'
import { KOREAN_CODES } from '#shared/language/codes/index'
import { chooseLanguage, translator, type Phrase } from '#shared/language/translator'
import { usePreferences } from './preferences'

/** Fixed while the page is open, so `t` may be called anywhere, at the top of a module too. */
export const language = chooseLanguage([usePreferences.getState().language, ...navigator.languages])

export const t = translator(language)

/** What the supervisor sent as a code, in the window's language. */
export function say(value: Value): string {
  return word(value, language === 'ko' ? { locale: language, templates: KOREAN_CODES } : undefined)
}

/** What was thrown, in the window's language. Empty where nothing was. */
export function sayError(error: unknown): string {
  return error === undefined || error === null ? '' : say(codedOf(error))
}

/** A phrase with elements in its gaps, in the order that the language wants. */
export function rich(phrase: Phrase, values: Record<string, ReactNode>): ReactNode {
  const pieces = t(phrase).split(/{{(\w+)}}/)
  return createElement(Fragment, null, ...pieces.map((piece, index) => (index % 2 ? values[piece] : piece)))
}
