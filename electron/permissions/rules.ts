import { domainToASCII } from 'node:url'
import type { Verdict } from '#shared/permissions'
import { inputTest, isAllowableName, parseRule, type ParsedRule } from '#shared/rules'
import { canonicalToolName, type Call } from '#shared/tool-calls'
import type { PolicyRule } from './policy'
import type { Part, Script } from './shell/script'

export type GateRule = PolicyRule & ParsedRule

/** The well-formed rules of one verdict, in the order they were written. */
export function rulesOf(rules: readonly PolicyRule[], verdict: Verdict): GateRule[] {
  return rules.flatMap((rule) => {
    const parsed = rule.verdict === verdict ? parseRule(compared(rule.text, verdict)) : undefined
    return parsed && (verdict !== 'allow' || isAllowableName(parsed.tool)) ? [{ ...rule, ...parsed }] : []
  })
}

/** A rule that restrains holds for a letter whether it is saved as one character or as several. */
function compared(text: string, verdict: Verdict): string {
  return verdict === 'allow' ? text : text.normalize()
}

const GOVERNING_TOOLS = new Map([
  ['Write', 'Edit'],
  ['Glob', 'Read'],
  ['Grep', 'Read'],
])

/** The tool whose rules also apply to this one: Edit for Write, and Read for Glob and Grep. */
export function governingTool(name: string): string {
  return GOVERNING_TOOLS.get(name) ?? name
}

/** Whether the rule is about every call of the tool. */
export function coversTool({ tool, specifier }: ParsedRule, name: string): boolean {
  if (specifier !== undefined) return false
  const isServer = tool.startsWith('mcp__') && !tool.includes('__', 'mcp__'.length)
  return (
    matchesWildcard(tool, name) ||
    (isServer && matchesWildcard(`${tool}__*`, name)) ||
    tool === governingTool(name)
  )
}

/** Whether the rule matches a call by anything but its paths and commands. */
export function matchesCall(rule: GateRule, { name, input }: Call): boolean {
  const { tool, specifier } = rule
  if (specifier === undefined) return coversTool(rule, name)
  if (tool !== name) return false
  const test = inputTest(tool, specifier)
  if (test) return rule.verdict !== 'allow' && matchesInput(test.value, input[test.key])
  if (name === 'Agent') return matchesAgent(specifier, textOf(input.subagent_type) || 'general-purpose')
  if (name === 'Skill') return matchesSkill(specifier, textOf(input.skill), textOf(input.args))
  return name === 'WebFetch' && matchesDomain(specifier, hostOf(input.url))
}

function textOf(value: unknown): string {
  return typeof value === 'string' ? value.trim() : ''
}

function matchesInput(pattern: string, value: unknown): boolean {
  const isScalar = typeof value === 'string' || typeof value === 'number' || typeof value === 'boolean'
  return isScalar && matchesWildcard(pattern, String(value))
}

function matchesAgent(names: string, agent: string): boolean {
  return names.split(',').some((name) => matchesWildcard(name.trim().toLowerCase(), agent.toLowerCase()))
}

function matchesSkill(specifier: string, skill: string, args: string): boolean {
  const [pattern = '', name = ''] = [specifier, skill].map((text) => text.replace(/^\//, '').toLowerCase())
  return (
    matchesWildcard(pattern, name) ||
    matchesWildcard(pattern.replace(/:\*$/, ' *'), `${name} ${args.toLowerCase()}`)
  )
}

/** The host of an http or https address, in the one spelling that rules are compared with. */
export function hostOf(address: unknown): string | undefined {
  const url = URL.parse(textOf(address))
  return url && /^https?:$/.test(url.protocol) ? url.hostname.replace(/\.$/, '') : undefined
}

/** A leading `*.` is any subdomain. Elsewhere `*` stops at a dot, or `a.*` would match `a.evil.org`. */
function matchesDomain(specifier: string, host: string | undefined): boolean {
  const domain = /^domain:(.+)$/is.exec(specifier)?.[1]?.trim().replace(/\.$/, '')
  if (domain === undefined || host === undefined) return false
  const patterns = (domainToASCII(domain) || domain).split('.').reverse()
  const labels = host.split('.').reverse()
  const fits = patterns.at(-1) === '*' ? labels.length >= patterns.length : labels.length === patterns.length
  return fits && patterns.every((pattern, index) => matchesWildcard(pattern, labels[index] ?? ''))
}

/** Whether a deny rule refuses every call of the tool, so that the model should not be offered it. */
export function isToolHidden(name: string, rules: readonly PolicyRule[]): boolean {
  return rulesOf(rules, 'deny').some((rule) => coversTool(rule, canonicalToolName(name)))
}

/** Whether a deny or an ask rule is about every call of the tool. */
export function isToolRestricted(name: string, rules: readonly PolicyRule[]): boolean {
  return isToolHidden(name, rules) || rulesOf(rules, 'ask').some((rule) => coversTool(rule, name))
}

/** Whether a deny rule refuses to start this agent, so that the model should not be offered it. */
export function isAgentHidden(agent: string, rules: readonly PolicyRule[]): boolean {
  const call = { name: 'Agent', input: { subagent_type: agent } }
  return rulesOf(rules, 'deny').some((rule) => matchesCall(rule, call))
}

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
function fits({ pieces, verdict }: CommandRule, written: string): boolean {
  const text = compared(written, verdict)
  const isOpenEnded = pieces.at(-1) === '' && (verdict !== 'allow' || pieces.length === 2)
  return matchesPieces(pieces, text) || (isOpenEnded && matchesPieces(pieces, `${text} `))
}

/** Whether the rule is for exactly this text, with no wildcard. */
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
  if (isExactly(rule, script.source.normalize())) return script.source
  // Only a rule that spans commands is tried on a chain, or `git * main` would match `git log && echo main`.
  if (!OPERATOR.test(rule.specifier)) return undefined
  const pieces = piecesOf(`* ${spaced(rule.specifier.replace(/:\*$/, '*'))} *`)
  return script.chains.find((chain) => matchesPieces(pieces, ` ${spaced(chain.normalize())} `))
}

const OPERATOR = /(&&|\|\|?|;)/

function spaced(text: string): string {
  return text.split(OPERATOR).join(' ').replace(/\s+/g, ' ').trim()
}

/** A part that the rule would match if its unknown argument had the right value. */
export function partInDoubt({ pieces: [start = ''] }: CommandRule, script: Script): Part | undefined {
  return script.parts.find(({ knownStarts }) =>
    knownStarts.some((known) => `${start} `.startsWith(known.normalize())),
  )
}

/** The literal pieces between a pattern's stars. `\*`, `\(`, `\)` and `\\` stand for the character. */
function piecesOf(pattern: string): string[] {
  const pieces: string[] = []
  let piece = ''
  for (const [token, escaped] of pattern.matchAll(/\\([*()\\])|[^*\\]+|./gs)) {
    if (token === '*') pieces.push(piece)
    piece = token === '*' ? '' : piece + (escaped ?? token)
  }
  return [...pieces, piece]
}

/** Matches each piece at its first occurrence, so unlike a RegExp it never backtracks. */
function matchesPieces([first = '', ...rest]: readonly string[], text: string): boolean {
  const last = rest.pop()
  if (last === undefined) return text === first
  if (!text.startsWith(first) || !text.endsWith(last)) return false
  let position = first.length
  for (const piece of rest) {
    const found = text.indexOf(piece, position)
    if (found === -1) return false
    position = found + piece.length
  }
  return position <= text.length - last.length
}

/** Whether the text fits a pattern in which `*` is any text. */
function matchesWildcard(pattern: string, text: string): boolean {
  return matchesPieces(piecesOf(pattern.normalize()), text.normalize())
}
