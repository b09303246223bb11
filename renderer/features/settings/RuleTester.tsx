import { useState, type ReactNode } from 'react'
import type { PermissionMode } from '#shared/permissions'
import { useQuery } from '../../data/use-query'
import { useConfigRevision } from './project/revision'
import { t } from '../../ui/language'
import { Banner } from '../../ui/Banner'
import { ErrorText } from '../../ui/ErrorText'
import { MODE_CHOICES } from '../../ui/labels'
import { Select } from '../../ui/Select'
import { TextInput } from '../../ui/TextInput'
import { Group } from './Setting'
import { VERDICTS } from './Verdict'

/** The input that each tool's rules look at. An MCP tool is known by its name alone. */
const TOOLS = {
  Bash: { key: 'command', example: 'git push origin main' },
  Read: { key: 'file_path', example: '.env' },
  Edit: { key: 'file_path', example: 'src/app.ts' },
  Write: { key: 'file_path', example: 'notes.md' },
  WebFetch: { key: 'url', example: 'https://example.com' },
  WebSearch: { key: 'query', example: 'release notes' },
  Agent: { key: 'subagent_type', example: 'Explore' },
  Skill: { key: 'skill', example: 'deploy' },
  MCP: { key: undefined, example: 'mcp__github__create_issue' },
}
type Tool = keyof typeof TOOLS

const TOOL_CHOICES = (Object.keys(TOOLS) as Tool[]).map((value) => ({ value, label: value }))

/** Asks the gate. Nothing is run. */
export function RuleTester({ cwd }: { cwd: string }): ReactNode {
  const [tool, setTool] = useState<Tool>('Bash')
  const [typed, setTyped] = useState('')
  const [mode, setMode] = useState<PermissionMode | ''>('')
  const { key, example } = TOOLS[tool]
  const subject = typed.trim()
  const call = key ? { tool, input: { [key]: subject } } : { tool: subject, input: {} }
  const params = subject ? { ...call, options: { cwd, permissionMode: mode || undefined } } : null
  const { result, fault } = useQuery('permissions.check', params, useConfigRevision())
  const verdict = result && VERDICTS[result.decision]

  return (
    <Group title={t('What would happen')}>
      <div className="rule-form">
        <Select aria-label={t('Tool')} value={tool} choices={TOOL_CHOICES} onChange={setTool} />
        <TextInput
          className="input mono"
          aria-label={t('Call to test')}
          placeholder={example}
          value={typed}
          onChange={setTyped}
        />
        <Select<PermissionMode | ''>
          aria-label={t('Permission mode')}
          value={mode}
          choices={[{ value: '', label: t('The folder’s mode') }, ...MODE_CHOICES]}
          onChange={setMode}
        />
        <ErrorText>{fault}</ErrorText>
        {verdict ? (
          <Banner tone={verdict.tone} icon={verdict.icon} title={verdict.outcome}>
            {result.reason}
          </Banner>
        ) : (
          <p className="muted">
            {t('Type a call to see what a lead would be told. Nothing runs, not even a hook.')}
          </p>
        )}
      </div>
    </Group>
  )
}
