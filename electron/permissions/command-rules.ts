import { inputTest } from '#shared/rules'
import type { Part, Script } from './shell/script'
import type { GateRule } from './tool-rules'
import { matchesPieces, piecesOf } from './wildcard'

/** A `Bash(…)` rule, ready to match. */
export interface CommandRule extends GateRule {
  specifier: string
  pieces: string[]
}

export function commandRules(rules: readonly GateRule[]): CommandRule[] {
  return rules.flatMap(({ specifier, ...rule }) =>
    rule.tool === 'Bash' && specifier !== undefined && !inputTest(rule.tool, specifier)
      ? { ...rule, specifier, pieces: piecesOf(specifier.replace(/ ?:\*$/, ' *')) }
      : [],
  )
}

/** `ls *` also matches `ls`. An allow rule with more stars does not, or `git * log *` would allow `git tag log`. */
function fits({ pieces, verdict }: CommandRule, text: string): boolean {
  const isOpenEnded = pieces.at(-1) === '' && (verdict !== 'allow' || pieces.length === 2)
  return matchesPieces(pieces, text) || (isOpenEnded && matchesPieces(pieces, `${text} `))
}

/** Whether the rule spells out this very text. */
export function isExactly({ specifier, pieces }: CommandRule, text: string): boolean {
  return specifier === text.trim() || (pieces.length === 1 && pieces[0] === text.trim())
}

export function allowsPart(rule: CommandRule, part: Part): boolean {
  if (isExactly(rule, part.source)) return true
  return part.allowable.some((text) => (part.exactOnly ? isExactly(rule, text) : fits(rule, text)))
}

/** The piece of a script that a deny or ask rule matches, if any. */
export function matchedText(rule: CommandRule, script: Script): string | undefined {
  const part = script.parts.find(({ source, deniable }) =>
    [source, ...deniable].some((text) => fits(rule, text)),
  )
  if (part) return part.source
  if (isExactly(rule, script.source)) return script.source
  // Only a rule that spans commands is tried on a chain, or `git * main` would match `git log && echo main`.
  if (!OPERATOR.test(rule.specifier)) return undefined
  const pieces = piecesOf(`* ${spaced(rule.specifier.replace(/:\*$/, '*'))} *`)
  return script.chains.find((chain) => matchesPieces(pieces, ` ${spaced(chain)} `))
}

const OPERATOR = /(&&|\|\|?|;)/

function spaced(text: string): string {
  return text.split(OPERATOR).join(' ').replace(/\s+/g, ' ').trim()
}

/** A part that the rule would match if its unknown argument had the right value. */
export function partInDoubt({ pieces: [start = ''] }: CommandRule, script: Script): Part | undefined {
  return script.parts.find(({ knownStarts }) => knownStarts.some((known) => `${start} `.startsWith(known)))
}
