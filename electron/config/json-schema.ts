import { Ajv, type ValidateFunction } from 'ajv'
import { Ajv2019 } from 'ajv/dist/2019.js'
import { Ajv2020 } from 'ajv/dist/2020.js'
import { z } from 'zod'
import { invalid, messageOf } from '#shared/errors'
import { wordList } from '#shared/text'
import type { ToolSpec } from '#shared/transcript'
import { isRecord } from '#shared/validation'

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
  return { input: inputCheckedBy(ajv.compile(schema)), inputSchema: schemaForModel(schema) }
}

/**
 * The input that gives a session's result. A script relies on this schema, so it holds as written, and a misspelled
 * keyword is refused where a tool's would be dropped.
 */
export function checkedOutput(written: Schema): CheckedInput {
  const { $schema, ...schema } = written
  const options = { strict: false, strictSchema: true, allErrors: true, validateFormats: false } as const
  const draft = /draft[-/](0\d|2019)/.exec(String($schema))?.[1]
  const Validator = draft === '2019' ? Ajv2019 : draft || Array.isArray(schema.items) ? Ajv : Ajv2020
  try {
    const validate = new Validator(options).compile(schema)
    if (![schema.type ?? 'object'].flat().includes('object')) throw new Error('its type must be "object"')
    return { input: inputCheckedBy(validate), inputSchema: schemaForModel(standardSchema(schema)) }
  } catch (error) {
    throw invalid('schema.bad', { fault: messageOf(error) })
  }
}

function inputCheckedBy(validate: ValidateFunction): CheckedInput['input'] {
  return z.record(z.string(), z.unknown()).superRefine((given, context) => {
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
}

export type Schema = Record<string, unknown>

// The keywords of JSON Schema 2020-12, by what their values are. The API rejects most others.
const PLAIN =
  wordList(`type enum const title description default examples deprecated readOnly writeOnly format
  pattern minLength maxLength minimum maximum exclusiveMinimum exclusiveMaximum multipleOf minItems maxItems
  uniqueItems minContains maxContains minProperties maxProperties required dependentRequired contentEncoding
  contentMediaType`)
const ONE_SCHEMA = wordList(`items contains additionalProperties propertyNames unevaluatedItems
  unevaluatedProperties not if then else`)
const SCHEMA_LIST = wordList('allOf anyOf oneOf prefixItems')
const SCHEMA_MAP = wordList('properties patternProperties dependentSchemas $defs')

const PROPERTY_NAME = /^[\w.-]{1,64}$/

/** The schema in standard 2020-12 keywords, from whichever draft or OpenAPI dialect a server wrote. */
function standardSchema(schema: Schema): Schema {
  const convert = (value: unknown): unknown => (isRecord(value) ? standardSchema(value) : value)
  const entries = Object.entries(modernised(schema)).flatMap(([keyword, value]): [string, unknown][] => {
    if (value === undefined || (value === null && keyword !== 'const' && keyword !== 'default')) return []
    if (keyword === '$ref' && typeof value === 'string') {
      return [[keyword, value.replaceAll('/definitions/', '/$$defs/')]]
    }
    if (PLAIN.includes(keyword)) return [[keyword, value]]
    if (ONE_SCHEMA.includes(keyword)) return [[keyword, convert(value)]]
    if (SCHEMA_LIST.includes(keyword) && Array.isArray(value)) return [[keyword, value.map(convert)]]
    if (SCHEMA_MAP.includes(keyword) && isRecord(value)) {
      return [[keyword, Object.fromEntries(Object.entries(value).map(([key, each]) => [key, convert(each)]))]]
    }
    return []
  })
  return Object.fromEntries(entries)
}

function modernised(original: Schema): Schema {
  const schema = { ...original }
  if (isRecord(schema.definitions)) schema.$defs = { ...schema.definitions, ...asSchema(schema.$defs) }
  if (Array.isArray(schema.items)) [schema.prefixItems, schema.items] = [schema.items, schema.additionalItems]
  if (schema.nullable === true && typeof schema.type === 'string') schema.type = [schema.type, 'null']
  if (!Array.isArray(schema.required)) schema.required = undefined
  if (!Array.isArray(schema.examples)) schema.examples = undefined
  for (const [exclusive, bound] of [
    ['exclusiveMinimum', 'minimum'],
    ['exclusiveMaximum', 'maximum'],
  ] as const) {
    if (typeof schema[exclusive] === 'boolean')
      schema[exclusive] = schema[exclusive] ? schema[bound] : undefined
  }
  return schema
}

/**
 * At the top level the API takes no allOf, anyOf or oneOf, and only plain property names. Those parts move
 * into the description, where the model still reads them. Arguments are checked against the whole schema.
 */
function schemaForModel(standard: Schema): ToolSpec['input_schema'] {
  const { allOf, anyOf, oneOf, ...rest } = standard
  const branches = [allOf, anyOf, oneOf].flat().filter(isRecord)
  const properties = [...branches, rest].flatMap((branch) => Object.entries(asSchema(branch.properties)))
  const odd = properties.filter(([name]) => !PROPERTY_NAME.test(name))
  const schema = {
    ...rest,
    type: 'object' as const,
    properties: Object.fromEntries(properties.filter(([name]) => PROPERTY_NAME.test(name))),
  }
  if (branches.length === 0 && odd.length === 0) return schema

  const moved = { allOf, anyOf, oneOf, properties: odd.length > 0 ? Object.fromEntries(odd) : undefined }
  const note = `The input must also satisfy this schema: ${JSON.stringify(moved)}`
  const description = typeof rest.description === 'string' ? `${rest.description}\n\n${note}` : note
  return { ...schema, description, additionalProperties: true }
}

function asSchema(value: unknown): Schema {
  return isRecord(value) ? value : {}
}
