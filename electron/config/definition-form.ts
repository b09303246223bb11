import {
  FORM_KEYS,
  type DefinitionFile,
  type DefinitionForm,
  type DefinitionPreview,
  type FormKey,
} from '#shared/customising'
import type { Definition } from '#shared/definitions'
import { invalid } from '#shared/errors'
import type { Context } from './context'
import { DEFINITION_KEYS, readDefinition } from './definitions'
import { Field, fold, readNames, readPhrases } from './reading/field'
import { parseMarkdown } from './reading/frontmatter'
import { withBody, withKey, type Value } from './writing/frontmatter'

// Between a definition's text and the form that edits it.

const NO_TOOLS = 'none'
const FLAGS: readonly FormKey[] = ['background', 'omitClaudeMd']
const LISTS: Partial<Record<FormKey, (field: Field) => string[]>> = {
  tools: readNames,
  disallowedTools: readNames,
  skills: readPhrases,
}

/** What the text would be with the form's changes, and what a session would make of that. */
export function previewDefinition(
  source: string,
  changes: Partial<DefinitionForm>,
  context: Context,
): DefinitionPreview {
  const form = formOf(source)
  if (!form && Object.keys(changes).length > 0) {
    throw invalid('frontmatter.uneditable')
  }
  const changed = FORM_KEYS.filter((key) => key in changes && changes[key] !== form?.[key])
  const text = changed.reduce((edited, key) => withChange(edited, key, changes[key] ?? ''), source)
  return { text, form: formOf(text), ...check(text, context) }
}

/** A built-in definition as a file would say it. */
export function fileOfBuiltIn(definition: Definition): DefinitionFile {
  const written = FORM_KEYS.reduce((text, key) => {
    const value = definition[key]
    if (key === 'tools' && definition.tools?.length === 0) return withChange(text, key, NO_TOOLS)
    return withChange(text, key, Array.isArray(value) ? value.join(', ') : String(value ?? ''))
  }, '')
  return { text: written, form: formOf(written), version: null }
}

function check(text: string, context: Context): Omit<DefinitionPreview, 'text' | 'form'> {
  const problems: DefinitionPreview['problems'] = []
  const file = parseMarkdown(text, '', DEFINITION_KEYS, problems)
  if (!file) return { name: null, otherKeys: [], problems }
  const fields = new Field(file.fields.value, {
    ...file.fields.source,
    onReport: (problem, [written]) =>
      Object.assign(problem, { key: FORM_KEYS.find((key) => fold(key) === fold(String(written))) }),
  })
  const basics = { scope: 'user', name: fields.get('name').text(), path: '', prompt: file.body } as const
  const definition = readDefinition(fields, basics, { ...context, problems })
  const otherKeys = fields.entriesOtherThan(FORM_KEYS).map(({ key }) => key)
  return { name: definition?.name ?? null, otherKeys, problems }
}

export function formOf(text: string): DefinitionForm | null {
  const file = parseMarkdown(text, '', DEFINITION_KEYS, [])
  if (!file) return null
  const { fields, body } = file
  const typed = (key: FormKey): string => {
    const field = fields.get(key)
    if (key === 'prompt') return body.replace(/^\s*\n/, '').trimEnd()
    if (FLAGS.includes(key)) return field.flag() ? 'true' : ''
    const names = LISTS[key]?.(field)
    if (key === 'tools' && field.isSet && names?.length === 0) return NO_TOOLS
    return names?.join(', ') ?? field.text() ?? ''
  }
  return Object.fromEntries(FORM_KEYS.map((key) => [key, typed(key)])) as DefinitionForm
}

function withChange(text: string, key: FormKey, typed: string): string {
  return key === 'prompt'
    ? withBody(text, typed)
    : withKey(text, key, valueOf(key, typed.trim()), DEFINITION_KEYS)
}

function valueOf(key: FormKey, typed: string): Value | undefined {
  if (typed === '') return undefined
  if (FLAGS.includes(key)) return typed === 'true'
  if (key === 'maxTurns' && /^\d{1,15}$/.test(typed)) return Number(typed)
  if (key === 'tools' && fold(typed) === NO_TOOLS) return []
  return LISTS[key]?.(new Field(typed, { path: '', problems: [] })) ?? typed
}
