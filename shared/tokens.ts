import type { Tokens } from './usage'

function combine(a: Tokens, b: Tokens, each: (a: number, b: number) => number): Tokens {
  return {
    inputTokens: each(a.inputTokens, b.inputTokens),
    outputTokens: each(a.outputTokens, b.outputTokens),
    cacheReadTokens: each(a.cacheReadTokens, b.cacheReadTokens),
    cacheWriteTokens: each(a.cacheWriteTokens, b.cacheWriteTokens),
  }
}

export function sum(a: Tokens, b: Tokens): Tokens {
  return combine(a, b, (first, second) => first + second)
}

export function largest(a: Tokens, b: Tokens): Tokens {
  return combine(a, b, Math.max)
}

/** No count goes below zero. */
export function less(a: Tokens, b: Tokens): Tokens {
  return combine(a, b, (total, part) => Math.max(0, total - part))
}

export function isNothing(tokens: Tokens): boolean {
  return tokens.inputTokens + tokens.outputTokens + tokens.cacheReadTokens + tokens.cacheWriteTokens === 0
}
