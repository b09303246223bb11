import type { z } from 'zod'
import { coded, verbatim, word, type Code, type Coded, type ValuesOf } from './language/coded'

/** The second argument of zod's `refine`, for a check that a person can fail in the window. */
export function because<C extends Code>(
  code: C,
  ...values: ValuesOf<C>
): { error: string; params: { why: Coded } } {
  const why = coded(code, ...values)
  return { error: word(why), params: { why } }
}

export function atMost(length: number): (value: { length: number }) => boolean {
  return (value) => value.length <= length
}

/** Treeline's own messages are whole sentences. Zod's need the name of the field. */
export function describeIssue(issue: z.core.$ZodIssue): Coded {
  if (issue.code === 'custom' && issue.params?.why) return issue.params.why as Coded
  const { path, message } = issue
  return verbatim(message.endsWith('.') ? message : `${path.join('.') || 'params'}: ${message}.`)
}

/** A field of another program's output. One of the wrong type counts as absent, and the rest still parses. */
export function lenient<T extends z.ZodType>(schema: T): z.ZodCatch<z.ZodOptional<T>> {
  return schema.optional().catch(undefined)
}
