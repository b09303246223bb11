import { Ban, Check, CircleHelp, X, type LucideIcon } from 'lucide-react'
import { useId, useState, type ReactNode, type SubmitEvent } from 'react'
import type { RuleFile } from '#shared/customising'
import type { PermissionMode, Verdict } from '#shared/permissions'
import { Banner } from '../../ui/Banner'
import { ActionButton, Button } from '../../ui/Button'
import { ErrorText, TextInput } from '../../ui/Field'
import { useAction } from '../../ui/hooks'
import { MODE_CHOICES, type Tone } from '../../ui/labels'
import { say, sayError, t } from '../../ui/language'
import { shortPath } from '../../ui/paths'
import { plainChoices, Select } from '../../ui/Select'
import { configChanged, useConfigRevision } from '../../data/config'
import { useHome } from '../../data/machines'
import { supervisor } from '../../data/supervisor'
import { useQuery } from '../../data/use-query'
import { ProblemList } from '../common/ConfigNotices'
import { ProjectPicker, useProject } from './ProjectPicker'
import { Group } from './Setting'

const VERDICTS: Record<Verdict, { label: string; outcome: string; icon: LucideIcon; tone: Tone }> = {
  allow: { label: t('Allow'), outcome: t('It would run.'), icon: Check, tone: 'success' },
  ask: { label: t('Ask'), outcome: t('You would be asked.'), icon: CircleHelp, tone: 'warning' },
  deny: { label: t('Deny'), outcome: t('It would be denied.'), icon: Ban, tone: 'danger' },
}

function VerdictMark({ verdict }: { verdict: Verdict }): ReactNode {
  const { label, icon: Icon, tone } = VERDICTS[verdict]
  return (
    <span className="verdict toned row" data-tone={tone}>
      <Icon size={13} />
      {label}
    </span>
  )
}

export function PermissionsSection(): ReactNode {
  const cwd = useProject()
  const answer = useQuery('permissions.listRules', { cwd }, useConfigRevision())
  const { result: files, fault } = answer.asked?.cwd === cwd ? answer : {}
  return (
    <>
      <p className="muted">
        {t(
          'Deny wins over ask, and ask over allow. These files are shared with Claude Code, and a change holds from the next call on.',
        )}
      </p>
      <ProjectPicker project={cwd} />
      <ErrorText>{fault}</ErrorText>
      <RuleTester cwd={cwd} />
      {files?.map((file) => (
        <RuleFileCard key={file.path} cwd={cwd} file={file} />
      ))}
    </>
  )
}

const VERDICT_CHOICES = (['allow', 'ask', 'deny'] as const).map((value) => ({
  value,
  label: VERDICTS[value].label,
}))

function titleOf({ scope, path }: RuleFile): string {
  if (scope === 'managed') return t('Managed, read-only')
  if (scope === 'user') return t('Yours, in every project')
  return path.endsWith('.local.json') ? t('Yours, in this project') : t('The project’s, shared')
}

function RuleFileCard({ cwd, file }: { cwd: string; file: RuleFile }): ReactNode {
  const home = useHome()
  const { path, scope, rules, problems } = file
  return (
    <section className="settings-group" aria-label={titleOf(file)}>
      <h2 className="caption">
        {titleOf(file)}
        <code className="truncate">{shortPath(path, cwd === home ? '' : cwd, home)}</code>
      </h2>
      <div className="settings-card panel">
        <ProblemList problems={problems} />
        {rules.map(({ verdict, text, why, awaitsTrust }, index) => (
          <div key={`${index} ${text}`} className="rule-row">
            <VerdictMark verdict={verdict} />
            <div>
              <code className="verbatim">{text}</code>
              <ErrorText>{why && say(why)}</ErrorText>
            </div>
            {awaitsTrust && <span className="badge">{t('Ignored until the folder is trusted')}</span>}
            {scope !== 'managed' && (
              <ActionButton
                variant="quiet"
                small
                icon={X}
                label={t('Remove {{rule}}', { rule: text })}
                action={() =>
                  supervisor
                    .call('permissions.removeRule', { cwd, path, verdict, rule: text })
                    .then(configChanged)
                }
              />
            )}
          </div>
        ))}
        {scope !== 'managed' && <RuleForm cwd={cwd} path={path} />}
      </div>
    </section>
  )
}

function RuleForm({ cwd, path }: { cwd: string; path: string }): ReactNode {
  const [verdict, setVerdict] = useState<Verdict>('allow')
  const [rule, setRule] = useState('')
  const { run, pending, error } = useAction()
  const errorId = useId()

  const submit = (event: SubmitEvent): void => {
    event.preventDefault()
    run(async () => {
      await supervisor.call('permissions.addRule', { cwd, path, verdict, rule })
      setRule((latest) => (latest === rule ? '' : latest))
      configChanged()
    })
  }

  return (
    <form className="rule-form" onSubmit={submit}>
      <Select
        aria-label={t('Kind of rule')}
        value={verdict}
        choices={VERDICT_CHOICES}
        onChange={setVerdict}
      />
      <TextInput
        className="input mono"
        aria-label={t('New rule')}
        aria-invalid={error !== null}
        aria-describedby={error ? errorId : undefined}
        placeholder="Bash(npm test *)"
        value={rule}
        onChange={setRule}
      />
      <Button type="submit" disabled={rule.trim() === ''} pending={pending}>
        {t('Add rule')}
      </Button>
      <ErrorText id={errorId}>{sayError(error)}</ErrorText>
    </form>
  )
}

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

const TOOL_CHOICES = plainChoices(Object.keys(TOOLS) as Tool[])

/** Shows what the permission rules would decide for a call, without running it. */
function RuleTester({ cwd }: { cwd: string }): ReactNode {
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
            {say(result.why)}
          </Banner>
        ) : (
          <p className="muted small">
            {t('Type a call to see what a lead would be told. Nothing runs, not even a hook.')}
          </p>
        )}
      </div>
    </Group>
  )
}
