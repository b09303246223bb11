import { invalid, TreelineError } from './errors'
import { promptTokens, type Tokens } from './usage'

export const EFFORTS = ['low', 'medium', 'high', 'xhigh', 'max'] as const
export type Effort = (typeof EFFORTS)[number]

export const MODEL_ALIASES = ['sonnet', 'opus', 'haiku', 'fable'] as const
export type ModelAlias = (typeof MODEL_ALIASES)[number]
export const DEFAULT_MODEL: ModelAlias = 'sonnet'
/** The model of a session that leaves the choice to its outside agent. */
export const AGENTS_CHOICE = 'default'

/** US dollars per million tokens. */
export interface Price {
  input: number
  output: number
  /** For five minutes, the only kind that Treeline itself writes. */
  cacheWrite: number
  /** For an hour. Twice `input` unless given. */
  cacheWrite1h?: number
  cacheRead: number
}

export interface Model {
  alias?: ModelAlias
  /** The one that `defaultModel` in Treeline's settings names. */
  isDefault?: boolean
  /** The API no longer serves it. It is listed for the transcripts that hold it, and not offered. */
  isRetired?: boolean
  price?: Price
  /** Once the prompt passes `above` tokens, every rate is multiplied by `factor`, or output by its own. */
  longPrompt?: { above: number; factor: number; outputFactor?: number }
  /** What fast mode multiplies every rate by. */
  fastFactor?: number
  contextTokens: number
  maxOutputTokens: number
  /** Whether it takes adaptive thinking. */
  adaptive: boolean
  /** How many tokens it may think for, if it takes the older kind of thinking. */
  thinkingBudget?: number
  /** The effort levels that it takes. Unless given, all if it is adaptive and otherwise none. */
  efforts?: readonly Effort[]
}

export type ModelTable = Record<string, Model>

/** Every model's cache writes cost 1.25 times its input. */
function priced(input: number, output: number, cacheRead: number): { price: Price } {
  return { price: { input, output, cacheWrite: input * 1.25, cacheRead } }
}

const CURRENT = { contextTokens: 1_000_000, maxOutputTokens: 128_000, adaptive: true }
const VERSION_4_6 = { ...CURRENT, efforts: ['low', 'medium', 'high', 'max'] } as const
const VERSION_4 = { contextTokens: 200_000, maxOutputTokens: 64_000, adaptive: false, thinkingBudget: 16_000 }
const VERSION_3 = { contextTokens: 200_000, maxOutputTokens: 4096, adaptive: false, isRetired: true }
const OPUS_4 = { ...VERSION_4, ...priced(15, 75, 1.5), maxOutputTokens: 32_000, isRetired: true }
const SONNET_4 = {
  ...VERSION_4,
  ...priced(3, 15, 0.3),
  longPrompt: { above: 200_000, factor: 2, outputFactor: 1.5 },
  isRetired: true,
}

/** By the id without its date. docs/settings.md says where the figures come from. */
export const BUILT_IN_MODELS: ModelTable = {
  'claude-sonnet-5-6': { ...CURRENT, ...priced(2, 10, 0.1), alias: 'sonnet' },
  'claude-opus-5-6': { ...CURRENT, ...priced(4, 20, 0.2), alias: 'opus' },
  'claude-haiku-5-5': {
    ...CURRENT,
    ...priced(0.1, 0.5, 0.01),
    alias: 'haiku',
    longPrompt: { above: 100_000, factor: 5 },
  },
  'claude-fable-5-2': { ...CURRENT, ...priced(8, 40, 0.2), alias: 'fable', fastFactor: 2 },
  'claude-sonnet-5-5': { ...CURRENT, ...priced(2, 10, 0.1) },
  'claude-sonnet-5': { ...CURRENT, ...priced(2, 10, 0.2) },
  'claude-sonnet-4-6': { ...VERSION_4_6, ...priced(3, 15, 0.3) },
  'claude-opus-5-5': { ...CURRENT, ...priced(4, 20, 0.2), fastFactor: 2 },
  'claude-opus-5': { ...CURRENT, ...priced(5, 25, 0.5), fastFactor: 2 },
  'claude-opus-4-8': { ...CURRENT, ...priced(5, 25, 0.5), fastFactor: 2 },
  'claude-opus-4-7': { ...CURRENT, ...priced(5, 25, 0.5), fastFactor: 6 },
  'claude-opus-4-6': { ...VERSION_4_6, ...priced(5, 25, 0.5), fastFactor: 6 },
  'claude-opus-4-5': { ...VERSION_4, ...priced(5, 25, 0.5), efforts: ['low', 'medium', 'high'] },
  'claude-haiku-4-5': { ...VERSION_4, ...priced(1, 5, 0.1) },
  'claude-fable-5-1': { ...CURRENT, ...priced(10, 50, 0.25) },
  'claude-fable-5': { ...CURRENT, ...priced(10, 50, 1) },
  'claude-mythos-5-2': { ...CURRENT, ...priced(8, 40, 0.2), fastFactor: 2 },
  'claude-mythos-5-1': { ...CURRENT, ...priced(10, 50, 0.25) },
  'claude-mythos-5': { ...CURRENT, ...priced(10, 50, 1) },
  'claude-sonnet-4-5': SONNET_4,
  'claude-sonnet-4': SONNET_4,
  'claude-opus-4-1': OPUS_4,
  'claude-opus-4': OPUS_4,
  'claude-3-7-sonnet': { ...VERSION_4, ...priced(3, 15, 0.3), isRetired: true },
  'claude-3-5-sonnet': { ...VERSION_3, ...priced(3, 15, 0.3), maxOutputTokens: 8192 },
  'claude-3-5-haiku': { ...VERSION_3, ...priced(0.8, 4, 0.08), maxOutputTokens: 8192 },
  'claude-3-opus': { ...VERSION_3, ...priced(15, 75, 1.5) },
  'claude-3-haiku': { ...VERSION_3, price: { input: 0.25, output: 1.25, cacheWrite: 0.3, cacheRead: 0.03 } },
}

/** What is safe to assume of a model that the table does not list. */
const UNLISTED_MODEL: Model = { contextTokens: 200_000, maxOutputTokens: 32_000, adaptive: false }

/** The table's entry for an id, which may have a date or be spelt as a cloud or a gateway does. */
export function findModel(id: string, models: ModelTable): Model | undefined {
  if (Object.hasOwn(models, id)) return models[id]
  const base = baseIdOf(id)
  const model = Object.hasOwn(models, base) ? models[base] : undefined
  // An alias and the default each name one id.
  return model && { ...model, alias: undefined, isDefault: undefined }
}

/** `us.anthropic.claude-opus-4-5-20251101-v1:0` and `anthropic/claude-opus-4.5` are `claude-opus-4-5`. */
function baseIdOf(id: string): string {
  return withoutWindow(id)
    .toLowerCase()
    .replace(/^.*[./](?=claude-)/, '')
    .replaceAll('.', '-')
    .replace(/(-0|-latest|-v\d+|:\d+|[-@]\d{8})+$/, '')
}

export function describeModel(id: string, models: ModelTable): Model {
  return findModel(id, models) ?? UNLISTED_MODEL
}

/** The highest level that the model takes, up to the one that was asked for. */
export function effortFor(
  { adaptive, efforts = adaptive ? EFFORTS : [] }: Model,
  asked: Effort | null,
): Effort | undefined {
  if (!asked) return undefined
  return EFFORTS.slice(0, EFFORTS.indexOf(asked) + 1).findLast((level) => efforts.includes(level))
}

/**
 * The id for an alias or id, or undefined if it is neither. An unlisted id that names Claude is accepted, since
 * new models and gateways have such ids. The API rejects a wrong one.
 */
export function resolveModel(
  name: string,
  models: ModelTable,
  env: Readonly<Record<string, string | undefined>> = {},
): string | undefined {
  const wanted = withoutWindow(name)
  const alias = MODEL_ALIASES.find((candidate) => candidate === wanted.toLowerCase())
  if (alias) {
    const override = env[`ANTHROPIC_DEFAULT_${alias.toUpperCase()}_MODEL`]
    return override?.trim()
      ? withoutWindow(override)
      : Object.keys(models).findLast((id) => models[id]?.alias === alias)
  }
  return Object.hasOwn(models, wanted) || /^\S*claude-\S+$/.test(wanted) ? wanted : undefined
}

/** Claude Code asks for the large context window with a suffix, which the API does not know. */
function withoutWindow(name: string): string {
  return name.trim().replace(/\[1m\]$/i, '')
}

export function unknownModel(name: string): TreelineError {
  return invalid('model.unknown', { name, aliases: MODEL_ALIASES.join(', ') })
}

const WEB_SEARCH_USD = 0.01
const US_ONLY_FACTOR = 1.1

/** What one model was billed for in one request. */
export interface Billed extends Tokens {
  /** How many of `cacheWriteTokens` were written for an hour. */
  cacheWrite1hTokens?: number
  webSearches?: number
  /** `usage.speed` was `fast`. */
  isFast?: boolean
  /** `usage.inference_geo` was `us`. */
  isUsOnly?: boolean
}

/** Null if a rate that applies is not known. */
export function costOf(billed: Billed, { price, longPrompt, fastFactor }: Model): number | null {
  const speedFactor = billed.isFast ? fastFactor : 1
  if (!price || speedFactor === undefined) return null
  const { cacheWrite1hTokens = 0, webSearches = 0 } = billed
  const long = longPrompt && promptTokens(billed) > longPrompt.above ? longPrompt : undefined
  const prompt =
    billed.inputTokens * price.input +
    (billed.cacheWriteTokens - cacheWrite1hTokens) * price.cacheWrite +
    cacheWrite1hTokens * (price.cacheWrite1h ?? price.input * 2) +
    billed.cacheReadTokens * price.cacheRead
  const output = billed.outputTokens * price.output
  const microDollars = prompt * (long?.factor ?? 1) + output * (long?.outputFactor ?? long?.factor ?? 1)
  const factor = speedFactor * (billed.isUsOnly ? US_ONLY_FACTOR : 1)
  return (microDollars * factor) / 1_000_000 + webSearches * WEB_SEARCH_USD
}
