import type { NewSession } from '#shared/session-options'
import type { Command } from './command'
import { refusal, warn } from './output'

const VARIED = ['model', 'runtime'] as const

/** Every value of the options that may differ between tries. Commander itself keeps only the last. */
export type Variations = Record<(typeof VARIED)[number], string[]>

export function collectVariations(command: Command): Variations {
  const variations: Variations = { model: [], runtime: [] }
  for (const name of VARIED) command.on(`option:${name}`, (value: string) => variations[name].push(value))
  return variations
}

/** One value holds for every try. An empty one leaves the choice to that try's runtime or the settings. */
export function triesOf(session: NewSession, count: number, variations: Variations): NewSession[] {
  const valueOf = (name: keyof Variations, index: number): string | undefined => {
    const values = variations[name]
    if (values.length > 1 && values.length !== count)
      throw refusal(
        'invalid',
        `There are ${count} tries, and --${name} is given ${values.length} times. Give it once, or once for each.`,
      )
    const value = values[values.length > 1 ? index : 0]
    return value === '' ? undefined : value
  }
  return Array.from({ length: count }, (_, index) => ({
    ...session,
    model: valueOf('model', index),
    runtime: valueOf('runtime', index),
  }))
}

export function warnOfUnusedVariations(variations: Variations): void {
  for (const name of VARIED.filter((each) => new Set(variations[each]).size > 1))
    warn(`Only the last --${name} is used. Add --tries to run the task with each.`)
}
