import { z } from 'zod'
import type { ToolSpec } from '#shared/transcript'

/** Making one takes longer than the rest of a short turn, and nearly every agent has the same inputs. */
const JSON_SCHEMAS = new WeakMap<z.ZodType, ToolSpec['input_schema']>()

/** A tool's input as the model is told of it. */
export function jsonSchemaOf(input: z.ZodType): ToolSpec['input_schema'] {
  const known = JSON_SCHEMAS.get(input)
  if (known) return known
  const { $schema, ...keywords } = z.toJSONSchema(input, { io: 'input', override: simplify })
  const schema = { ...keywords, type: 'object' } as const
  JSON_SCHEMAS.set(input, schema)
  return schema
}

/** Some gateways refuse a whole request for a pattern outside their dialect. Every input is checked here anyway. */
function simplify({ jsonSchema }: { jsonSchema: z.core.JSONSchema.BaseSchema }): void {
  delete jsonSchema.pattern
  if (jsonSchema.maximum === Number.MAX_SAFE_INTEGER) delete jsonSchema.maximum
}
