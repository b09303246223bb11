import type { z } from 'zod'
import { coded, joined, verbatim, word, type Code, type Coded, type ValuesOf } from './language/coded'

/** The second argument of zod's `refine`, for a check that a person can fail in the window. */
export function because<C extends Code>(
  code: C,
  ...values: ValuesOf<C>
): { error: () => string; params: { why: Coded } } {
  const why = coded(code, ...values)
  return { error: () => word(why), params: { why } }
}

export function atMost(length: number): (value: { length: number }) => boolean {
  return (value) => value.length <= length
}

/** Treeline's own messages are whole sentences. Zod's need the name of the field. */
export function describeIssue(issue: z.core.$ZodIssue): Coded {
  if (issue.code === 'custom' && issue.params?.why) return issue.params.why as Coded
  if (issue.message.endsWith('.')) return verbatim(issue.message)
  const key = issue.path.join('.') || 'params'
  return joined([coded('named-fault', { name: key, fault: describeValue(issue) }), verbatim('.')], '')
}

/** What zod found wrong with a value, such as "It must be a number". */
export function describeValue(issue: z.core.$ZodIssue): Coded {
  if (issue.code === 'invalid_type') {
    const kind = issue.expected === 'record' ? 'object' : issue.expected
    const plain = (['number', 'int', 'string'] as const).find((each) => each === kind)
    return plain ? coded(`must.${plain}`) : coded('must.kind', { kind })
  }
  if (issue.code === 'invalid_value') return coded('must.oneOf', { values: issue.values.join(', ') })
  if (issue.code === 'invalid_format' && issue.format === 'url') return coded('must.url')
  if (issue.code === 'too_big' && issue.origin !== 'array')
    return coded(issue.origin === 'string' ? 'must.long' : 'must.atMost', { limit: Number(issue.maximum) })
  if (issue.code === 'too_small' && issue.origin === 'number')
    return coded(issue.inclusive ? 'must.atLeast' : 'must.above', { limit: Number(issue.minimum) })
  return issue.code === 'too_small' && issue.minimum === 1 ? coded('must.empty') : verbatim(issue.message)
}

/** A field of another program's output. One of the wrong type counts as absent, and the rest still parses. */
export function lenient<T extends z.ZodType>(schema: T): z.ZodCatch<z.ZodOptional<T>> {
  return schema.optional().catch(undefined)
}

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value)
}
