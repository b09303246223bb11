import { Download } from 'lucide-react'
import type { ReactNode } from 'react'
import { coded } from '#shared/language/coded'
import { runtimeTitle, type RuntimeInfo } from '#shared/runtimes'
import { Button } from '../../ui/Button'
import { Checkbox, ErrorText, Field } from '../../ui/Field'
import { useAction, type Action } from '../../ui/hooks'
import { rich, say, sayError, t } from '../../ui/language'
import { useMachine } from '../../ui/machine'
import { withTilde } from '../../ui/paths'
import { Select, type Choice } from '../../ui/Select'
import { useHome } from '../../data/machines'
import { installAdapter, passShellKey, useIsInstalling, useListing } from '../../data/runtimes'

const LACKS: Record<NonNullable<RuntimeInfo['lacks']>, string> = {
  key: t('needs an API key'),
  program: t('not available'),
  adapter: t('needs its adapter'),
}

export function runtimeChoices(runtimes: readonly RuntimeInfo[]): Choice<string>[] {
  return runtimes.map(({ name, title, lacks }) => ({
    value: name,
    label: lacks ? `${title} (${LACKS[lacks]})` : title,
  }))
}

interface FieldProps {
  value: string
  runtimes: readonly RuntimeInfo[]
  onChange: (runtime: RuntimeInfo) => void
}

/** The choice of a runtime, with what the chosen one lacks and who pays for it. */
export function RuntimeField({ value, runtimes, onChange }: FieldProps): ReactNode {
  const chosen = runtimes.find(({ name }) => name === value)
  const choose = (name: string): void => {
    const runtime = runtimes.find((each) => each.name === name)
    if (runtime) onChange(runtime)
  }
  return (
    <div className="stack">
      <Field label={t('Runtime')}>
        {(control) => (
          <Select
            {...control}
            value={value}
            choices={chosen ? runtimeChoices(runtimes) : [{ value, label: runtimeTitle(value) }]}
            onChange={choose}
          />
        )}
      </Field>
      {chosen && <RuntimeNotes key={value} runtime={chosen} />}
    </div>
  )
}

function RuntimeNotes({ runtime }: { runtime: RuntimeInfo }): ReactNode {
  const { available, choices, title, shellKey, options } = runtime
  if (!available) return <RuntimeState runtime={runtime} />
  if (!choices) return null
  return (
    <>
      {shellKey && <ShellKeyChoice runtime={runtime} />}
      <p className="muted small">
        {shellKey?.isPassed
          ? t('A key saved in Treeline is never passed on.')
          : t('{{title}} signs in as it does in your terminal. A key saved in Treeline is never passed on.', {
              title,
            })}{' '}
        {!options.includes('maxBudgetUsd') && t('It reports no cost, so no budget can stop it.')}
      </p>
    </>
  )
}

export function ShellKeyChoice({ runtime }: { runtime: RuntimeInfo }): ReactNode {
  const { title, shellKey } = runtime
  const machine = useMachine()
  const { run, error } = useAction()
  if (!shellKey) return null
  return (
    <>
      <Checkbox
        checked={shellKey.isPassed}
        onChange={(isPassed) => run(() => passShellKey(machine, runtime, isPassed))}
      >
        <span>
          {rich(
            'Give {{title}} the {{variable}} from your shell. It then bills that key, not your subscription.',
            {
              title,
              variable: <code>{shellKey.variables.join(', ')}</code>,
            },
          )}
        </span>
      </Checkbox>
      <ErrorText>{sayError(error)}</ErrorText>
    </>
  )
}

interface StateProps {
  runtime: RuntimeInfo
  heading?: ReactNode
  /** What to offer once it is available. */
  children?: ReactNode
}

/** What a runtime runs or lacks, and the button that installs its adapter. */
export function RuntimeState({ runtime, heading, children }: StateProps): ReactNode {
  const { available, lacks, installs, why } = runtime
  const home = useHome()
  const machine = useMachine()
  const { run, error } = useAction()
  return (
    <div className="stack">
      <div className="row">
        <div className="fill runtime-state">
          {heading}
          <p className="muted small">
            {lacks === 'adapter'
              ? rich('It needs an adapter from npm: {{package}}', {
                  package: <code>{installs}</code>,
                })
              : withTilde(
                  say(lacks === 'key' && machine !== null ? coded('machine.noKey', { name: machine }) : why),
                  home,
                )}
          </p>
        </div>
        {installs && <InstallButton runtime={runtime} run={run} />}
        {available && children}
      </div>
      <ErrorText>{sayError(error)}</ErrorText>
    </div>
  )
}

export function InstallButton({ runtime, run }: { runtime: RuntimeInfo; run: Action['run'] }): ReactNode {
  const { name, title } = runtime
  const machine = useMachine()
  const isInstalling = useIsInstalling(name)
  return (
    <Button
      icon={Download}
      label={t('Install the adapter for {{title}}', { title })}
      pending={isInstalling}
      onClick={() => run(() => installAdapter(machine, name))}
    >
      {isInstalling ? t('Installing…') : t('Install')}
    </Button>
  )
}

interface ListProps {
  runtimes: readonly RuntimeInfo[]
  action?: (runtime: RuntimeInfo) => ReactNode
  footer?: (runtime: RuntimeInfo) => ReactNode
}

/** Versions follow a moment later, since each program has to be asked. */
export function RuntimeList({ runtimes, action, footer }: ListProps): ReactNode {
  const { result: versions } = useListing({ versions: true })
  return (
    <ul className="runtime-list panel">
      {runtimes.map((runtime) => (
        <li key={runtime.name} className="stack">
          <RuntimeState
            runtime={runtime}
            heading={
              <p>
                <strong>{runtime.title}</strong>{' '}
                <span className="muted small">
                  {versions?.find(({ name }) => name === runtime.name)?.version}
                </span>
              </p>
            }
          >
            {action?.(runtime)}
          </RuntimeState>
          {footer?.(runtime)}
        </li>
      ))}
    </ul>
  )
}
