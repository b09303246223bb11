import { X } from 'lucide-react'
import { useId, useState, type ReactNode, type SubmitEvent } from 'react'
import type { RuleFile } from '#shared/customising'
import type { Verdict } from '#shared/permissions'
import { supervisor } from '../../data/supervisor'
import { ProblemList } from './project/ProblemList'
import { configChanged } from './project/revision'
import { sayError, t } from '../../ui/language'
import { useOverview } from '../../data/overview/store'
import { ActionButton } from '../../ui/ActionButton'
import { Button } from '../../ui/Button'
import { ErrorText } from '../../ui/ErrorText'
import { shortPath } from '../../ui/paths'
import { Select } from '../../ui/Select'
import { TextInput } from '../../ui/TextInput'
import { useAction } from '../../ui/use-action'
import { VerdictMark, VERDICTS } from './Verdict'

const VERDICT_CHOICES = (['allow', 'ask', 'deny'] as const).map((value) => ({
  value,
  label: VERDICTS[value].label,
}))

function titleOf({ scope, path }: RuleFile): string {
  if (scope === 'managed') return t('Managed, read-only')
  if (scope === 'user') return t('Yours, in every project')
  return path.endsWith('.local.json') ? t('Yours, in this project') : t('The project’s, shared')
}

export function RuleFileCard({ cwd, file }: { cwd: string; file: RuleFile }): ReactNode {
  const home = useOverview(({ app }) => app.home)
  const { path, scope, rules, problems } = file
  return (
    <section className="settings-group" aria-label={titleOf(file)}>
      <h2 className="caption">
        {titleOf(file)}
        <code className="truncate">{shortPath(path, cwd === home ? '' : cwd, home)}</code>
      </h2>
      <div className="settings-card">
        <ProblemList problems={problems} />
        {rules.map(({ verdict, text, fault, awaitsTrust }, index) => (
          <div key={`${index} ${text}`} className="rule-row">
            <VerdictMark verdict={verdict} />
            <div>
              <code className="verbatim">{text}</code>
              <ErrorText>{fault}</ErrorText>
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
