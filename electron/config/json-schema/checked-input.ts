import { Ajv2020 } from 'ajv/dist/2020.js'
import { z } from 'zod'
import type { ToolSpec } from '#shared/transcript'
import { schemaForModel, standardSchema, type Schema } from './dialects'

export interface CheckedInput {
  input: z.ZodType<Record<string, unknown>>
  inputSchema: ToolSpec['input_schema']
}

/** A validator is costly to make, so one serves all the schemas that are read together. */
export function createValidator({ patterns }: { patterns: boolean }): Ajv2020 {
  const ajv = new Ajv2020({
    strict: false,
    allErrors: true,
    validateFormats: false,
    unicodeRegExp: false,
    logger: false,
  })
  if (!patterns) ajv.removeKeyword('pattern')
  return ajv
}

/** A tool's input from a JSON Schema that someone else wrote. It throws what is wrong with the schema. */
export function checkedInput(written: Schema, ajv = createValidator({ patterns: true })): CheckedInput {
  const schema = standardSchema(written)
  if (!ajv.validateSchema(schema))
    throw new Error(ajv.errorsText(ajv.errors?.slice(0, 1), { dataVar: 'inputSchema' }))
  if (![schema.type ?? 'object'].flat().includes('object')) throw new Error('its type must be "object"')
  const validate = ajv.compile(schema)
  const input = z.record(z.string(), z.unknown()).superRefine((given, context) => {
    if (validate(given)) return
    for (const { instancePath, message = 'is not valid', params } of validate.errors ?? []) {
      const detail: unknown = params.allowedValues ?? params.additionalProperty
      context.addIssue({
        code: 'custom',
        path: instancePath.split('/').slice(1),
        message: detail === undefined ? message : `${message}: ${JSON.stringify(detail)}`,
      })
    }
  })
  return { input, inputSchema: schemaForModel(schema) }
}
