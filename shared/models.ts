import { promptTokens, type Tokens } from './usage'

export const EFFORTS = ['low', 'medium', 'high', 'xhigh', 'max'] as const
export type Effort = (typeof EFFORTS)[number]

export const MODEL_ALIASES = ['sonnet', 'opus', 'haiku', 'fable'] as const
export type ModelAlias = (typeof MODEL_ALIASES)[number]
export const DEFAULT_MODEL: ModelAlias = 'sonnet'

/** US dollars per million tokens. Cache writes are the five-minute kind, the only one Treeline makes. */
export interface Price {
  input: number
  output: number
  cacheWrite: number
  cacheRead: number
}

export interface Model {
  alias?: ModelAlias
  /** The one that `defaultModel` in Treeline's settings names. */
  isDefault?: boolean
  price?: Price
  /** Every rate is multiplied by `factor` once the prompt passes `above` tokens. */
  longPrompt?: { above: number; factor: number }
  contextTokens: number
  maxOutputTokens: number
  /** Whether it takes adaptive thinking and an effort level. */
  adaptive: boolean
}

export type ModelTable = Record<string, Model>

const CURRENT = { contextTokens: 1_000_000, maxOutputTokens: 128_000, adaptive: true }
const OPUS_PRICE: Price = { input: 4, output: 20, cacheWrite: 5, cacheRead: 0.2 }
const SONNET_PRICE: Price = { input: 2, output: 10, cacheWrite: 2.5, cacheRead: 0.1 }

export const BUILT_IN_MODELS: ModelTable = {
  'claude-sonnet-5-6': { ...CURRENT, alias: 'sonnet', price: SONNET_PRICE },
  'claude-opus-5-6': { ...CURRENT, alias: 'opus', price: OPUS_PRICE },
  'claude-haiku-5-5': {
    ...CURRENT,
    alias: 'haiku',
    price: { input: 0.1, output: 0.5, cacheWrite: 0.125, cacheRead: 0.01 },
    longPrompt: { above: 100_000, factor: 5 },
  },
  'claude-fable-5-2': {
    ...CURRENT,
    alias: 'fable',
    price: { input: 8, output: 40, cacheWrite: 10, cacheRead: 0.2 },
  },
  'claude-sonnet-5-5': { ...CURRENT, price: SONNET_PRICE },
  'claude-opus-5-5': { ...CURRENT, price: OPUS_PRICE },
}

/** What is safe to assume of a model that the table does not list. */
const UNLISTED_MODEL: Model = { contextTokens: 200_000, maxOutputTokens: 32_000, adaptive: false }

export function describeModel(id: string, models: ModelTable): Model {
  return (Object.hasOwn(models, id) ? models[id] : undefined) ?? UNLISTED_MODEL
}

/**
 * The id that an alias or id stands for, or undefined if it is neither. An unlisted id passes when it
 * names Claude, as new models' and gateways' ids do; the API has the last word on it.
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

export function unknownModelMessage(name: string): string {
  return `Unknown model "${name}". Use ${MODEL_ALIASES.join(', ')} or a full id such as claude-sonnet-5-6, or add it to "models" in Treeline's settings.json.`
}

export const WEB_SEARCH_USD = 0.01

export function costOf(tokens: Tokens, { price, longPrompt }: Model): number | null {
  if (!price) return null
  const factor = longPrompt && promptTokens(tokens) > longPrompt.above ? longPrompt.factor : 1
  const microDollars =
    tokens.inputTokens * price.input +
    tokens.outputTokens * price.output +
    tokens.cacheWriteTokens * price.cacheWrite +
    tokens.cacheReadTokens * price.cacheRead
  return (microDollars * factor) / 1_000_000
}
