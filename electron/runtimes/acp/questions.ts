// An agent's form as Treeline's questions, and the user's answers as its values.
import type { ElicitationContentValue, ElicitationSchema } from '@agentclientprotocol/sdk/unstable'
import { z } from 'zod'
import type { Question } from '#shared/inbox'
import { foldName } from '#shared/text'

const text = z.string().nullish()
const choices = z.array(z.object({ const: z.string(), title: z.string(), description: text })).nullish()
const values = z.array(z.string()).nullish()
const fieldSchema = z.object({
  type: z.string(),
  title: text,
  description: text,
  oneOf: choices,
  enum: values,
  items: z.object({ anyOf: choices, enum: values }).nullish(),
})

const YES_OR_NO = [
  { const: 'true', title: 'Yes' },
  { const: 'false', title: 'No' },
]

interface Field {
  key: string
  type: string
  question: Question
  /** By label. */
  values: Map<string, string>
  /** The field for an answer in the user's own words, which every question in Treeline has anyway. */
  otherKey: string | undefined
}

export function fieldsOf(message: string, { properties = {} }: ElicitationSchema): Field[] {
  const keys = Object.keys(properties).filter(
    (key) => !key.endsWith('_custom') || !(key.slice(0, -7) in properties),
  )
  if (keys.length === 0) return [fieldOf('', { type: 'boolean' }, message, undefined)]
  const seen = new Set<string>()
  return keys.map((key) => {
    const field = fieldSchema.catch({ type: 'string' }).parse(properties[key])
    const own = field.description ?? field.title ?? key
    const worded = keys.length > 1 ? own : [message, field.description].filter(Boolean).join('\n')
    // Answers come back by question.
    const question = seen.has(worded) ? `${worded} (${key})` : worded
    seen.add(question)
    return fieldOf(key, field, question, `${key}_custom` in properties ? `${key}_custom` : undefined)
  })
}

function fieldOf(
  key: string,
  field: z.infer<typeof fieldSchema>,
  question: string,
  otherKey: string | undefined,
): Field {
  const { type, title, oneOf, items } = field
  const plain = (field.enum ?? items?.enum ?? []).map((value) => ({ const: value, title: value }))
  const listed: NonNullable<typeof oneOf> = oneOf ?? items?.anyOf ?? (type === 'boolean' ? YES_OR_NO : plain)
  const options = listed.map((each) => ({ label: each.title, description: each.description ?? '' }))
  return {
    key,
    type,
    otherKey,
    question: { question, header: title ?? '', options, multiSelect: type === 'array' },
    values: new Map(listed.map((each) => [foldName(each.title), each.const])),
  }
}

/** Undefined if the answer is no to a form that asks only for consent. */
export function contentFor(
  fields: Field[],
  answers: Record<string, string>,
): Record<string, ElicitationContentValue> | undefined {
  const entries = fields.map((field) => entryFor(field, answers[field.question.question] ?? ''))
  if (fields[0]?.key !== '') return Object.fromEntries(entries)
  return entries[0]?.[1] === true ? {} : undefined
}

function entryFor(
  { key, type, values: byLabel, otherKey }: Field,
  answer: string,
): [string, ElicitationContentValue] {
  const labels = type === 'array' && !byLabel.has(foldName(answer)) ? answer.split(', ') : [answer]
  const picked = labels.flatMap((label) => byLabel.get(foldName(label)) ?? [])
  const isListed = picked.length === labels.length
  if (!isListed && otherKey) return [otherKey, answer]
  if (type === 'array') return [key, isListed ? picked : [answer]]
  if (type === 'boolean') return [key, picked[0] === 'true']
  const isNumber =
    (type === 'number' || type === 'integer') && answer.trim() !== '' && Number.isFinite(Number(answer))
  return [key, isNumber ? Number(answer) : (picked[0] ?? answer)]
}
