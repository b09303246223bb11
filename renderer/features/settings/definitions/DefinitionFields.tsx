import type { ReactNode } from 'react'
import type { DefinitionForm, DefinitionPreview, FormKey } from '#shared/customising'
import { EFFORTS, MODEL_ALIASES } from '#shared/models'
import { Checkbox, Field, TextArea, TextField } from '../../../ui/Field'
import { MODE_CHOICES, modelChoices } from '../../../ui/labels'
import { rich, say, t } from '../../../ui/language'
import { plainChoices, SelectField, type Choice } from '../../../ui/Select'
import { useOverview } from '../../../data/overview/store'

const INHERIT = t('Inherit')
const MEMORY_CHOICES = [
  { value: 'user', label: t('Across projects') },
  { value: 'project', label: t('In the project') },
  { value: 'local', label: t('In the project, not shared') },
]

interface Props {
  form: DefinitionForm
  problems: DefinitionPreview['problems']
  otherKeys: string[]
  isReadOnly: boolean
  isNew: boolean
  onChange: (key: FormKey, value: string) => void
}

export function DefinitionFields({
  form,
  problems,
  otherKeys,
  isReadOnly,
  isNew,
  onChange,
}: Props): ReactNode {
  const models = useOverview(({ app }) => app.models)
  const faultOf = (key: FormKey): string | undefined =>
    problems.filter((each) => each.key === key).map(({ coded }) => say(coded))[0]
  const setter = (key: FormKey) => (value: string) => onChange(key, value)

  const line = (key: FormKey, label: string, placeholder?: string): ReactNode => (
    <TextField
      label={label}
      error={faultOf(key)}
      autoFocus={isNew && key === 'name'}
      readOnly={isReadOnly}
      placeholder={placeholder}
      value={form[key]}
      onChange={setter(key)}
    />
  )
  const prose = (key: FormKey, label: string, placeholder: string): ReactNode => (
    <Field label={label} error={faultOf(key)}>
      {(control) => (
        <TextArea
          {...control}
          className={`input definition-${key}`}
          readOnly={isReadOnly}
          placeholder={placeholder}
          value={form[key]}
          onChange={setter(key)}
        />
      )}
    </Field>
  )
  const choice = (key: FormKey, label: string, unset: string, known: Choice<string>[]): ReactNode => {
    const choices = [{ value: '', label: unset }, ...known]
    // A value that the list lacks is shown as it is written.
    const own = choices.some(({ value }) => value === form[key]) ? [] : plainChoices([form[key]])
    return (
      <SelectField
        label={label}
        error={faultOf(key)}
        disabled={isReadOnly}
        value={form[key]}
        choices={[...choices, ...own]}
        onChange={setter(key)}
      />
    )
  }
  const toggle = (key: FormKey, label: string, on = 'true'): ReactNode => (
    <Checkbox
      disabled={isReadOnly}
      checked={form[key].toLowerCase() === on}
      onChange={(checked) => onChange(key, checked ? on : '')}
    >
      {label}
    </Checkbox>
  )
  const modes = MODE_CHOICES.filter(({ value }) => value !== 'bypassPermissions')

  return (
    <div className="definition-fields stack">
      {line('name', t('Name'), 'code-reviewer')}
      {prose('description', t('Description'), t('When the lead should delegate to this agent'))}
      {prose('prompt', t('System prompt'), t('Who the agent is, and how it should work'))}
      <div className="definition-columns">
        {line('tools', t('Tools'), t('All. Or list some, or write none'))}
        {line('disallowedTools', t('Tools to leave out'))}
      </div>
      <div className="definition-columns">
        {choice('model', t('Model'), INHERIT, [...plainChoices(MODEL_ALIASES), ...modelChoices(models)])}
        {choice('effort', t('Effort'), INHERIT, plainChoices(EFFORTS))}
        {choice('permissionMode', t('Permission mode'), INHERIT, modes)}
        {line('maxTurns', t('Most turns'), t('No limit'))}
      </div>
      <div className="definition-columns">
        {line('skills', t('Skills to preload'))}
        {choice('memory', t('Memory'), t('No memory'), MEMORY_CHOICES)}
        {line('color', t('Colour'))}
      </div>
      {prose('initialPrompt', t('First message'), t('Sent when a session runs as this agent'))}
      <div className="definition-toggles">
        {toggle('background', t('Run in the background'))}
        {toggle('isolation', t('Work in its own worktree'), 'worktree')}
        {toggle('omitClaudeMd', t('Start without CLAUDE.md'))}
      </div>
      <p className="caption">
        {otherKeys.length > 0
          ? rich('Kept as written, and edited in the source: {{keys}}', {
              keys: <code>{otherKeys.join(', ')}</code>,
            })
          : t('Hooks, MCP servers, handoffs and agent tools are edited in the source.')}
      </p>
    </div>
  )
}
