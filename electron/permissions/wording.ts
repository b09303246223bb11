import { coded, firstFew, word, type Coded, type Value } from '#shared/language/coded'
import { oneLine } from '#shared/text'
import type { Access } from './access'
import { relativeInside } from './paths/style'
import type { Policy, PolicyRule } from './policy'

const MAX_LISTED = 4

export function quoted(command: string): string {
  return `“${oneLine(command, 100)}”`
}

export function ruleName({ text, source }: PolicyRule): Coded {
  return coded('source.rule', { rule: oneLine(text, 100), source })
}

export function pathName(path: string, { cwd }: Policy): string {
  const rest = relativeInside(cwd, path)
  return oneLine(rest === undefined || rest === '' ? path : rest, 200)
}

/** Such as "reading src/app.ts". */
export function actionOn(action: Access['action'], path: string, policy: Policy): Coded {
  return coded(`act.${action}`, { path: pathName(path, policy) })
}

/** The distinct values, with those past the first few only counted. */
export function shortList(values: readonly Value[]): readonly Value[] {
  const all = [...new Map(values.map((value) => [word(value), value])).values()]
  return all.length > MAX_LISTED ? firstFew(all, MAX_LISTED - 1) : all
}

/** "a, b or c". */
export function anyOf(values: readonly Value[]): Value {
  return shortList(values).reduce((first, second, index, { length }) =>
    index === length - 1
      ? coded('list.or', { first, second })
      : coded('list.pair', { first, separator: ', ', second }),
  )
}
