import { useReducer, useState, type ReactNode } from 'react'
import { firstFew, type Coded } from '#shared/language/coded'
import type { PullPlan } from '#shared/pulls'
import type { Agent } from '#shared/sessions'
import { Button, ToolbarButton } from '../../ui/Button'
import { Exact } from '../../ui/Code'
import { Dialog, FormDialog } from '../../ui/Dialog'
import { useDraft } from '../../ui/drafts'
import { Loading } from '../../ui/EmptyState'
import { Checkbox, ErrorText, Field, TextArea, TextField } from '../../ui/Field'
import { useAction } from '../../ui/hooks'
import { say, sayError, t } from '../../ui/language'
import { supervisor } from '../../data/supervisor'
import { useQuery } from '../../data/use-query'

interface Props {
  agent: Agent
  onClose: () => void
}

/** Shows what would be pushed and where. Nothing leaves the machine until it is confirmed. */
export function PullDialog({ agent, onClose }: Props): ReactNode {
  const [revision, reload] = useReducer((count: number) => count + 1, 0)
  const { result: plan, fault } = useQuery('pulls.plan', { id: agent.id }, revision)
  const [missing, setMissing] = useState<Coded>()
  if (plan && !missing)
    return <PullForm agent={agent} plan={plan} onStale={reload} onOnlyPushed={setMissing} onClose={onClose} />
  return (
    <Dialog title={t('Pull request')} wide onClose={onClose}>
      <div className="dialog-form verbatim">
        {missing ? (
          <p role="status">{say(missing)}</p>
        ) : fault ? (
          <ErrorText>{fault}</ErrorText>
        ) : (
          <Loading>{t('Asking git and GitHub…')}</Loading>
        )}
        <footer className="actions">
          <Button data-autofocus onClick={onClose}>
            {t(missing ? 'Close' : 'Cancel')}
          </Button>
        </footer>
      </div>
    </Dialog>
  )
}

interface FormProps extends Props {
  plan: PullPlan
  onStale: () => void
  onOnlyPushed: (why: Coded) => void
}

type Edits = Partial<Record<'title' | 'body' | 'base', string>> & { draft?: boolean }

function PullForm({ agent, plan, onStale, onOnlyPushed, onClose }: FormProps): ReactNode {
  const { destination, pull, missing } = plan
  const stored = useDraft(`pull ${agent.id}`)
  const edits = JSON.parse(stored.text || '{}') as Edits
  const edit = (change: Edits): void => stored.setText(JSON.stringify({ ...edits, ...change }))
  const { title = plan.title, body = plan.body, base = destination?.base ?? '', draft = false } = edits
  const { run, pending, error } = useAction()
  const opens = destination !== null && !pull
  const commits = Boolean(plan.uncommitted?.length)

  const submit = async (): Promise<void> => {
    const choices = opens ? { title, body, base, draft } : commits ? { title } : {}
    try {
      const result = await supervisor.call('pulls.open', { id: agent.id, shown: plan.digest, ...choices })
      if (result.url === null) {
        onOnlyPushed(result.coded)
        return
      }
      stored.setText('')
      onClose()
    } catch (failure) {
      // It may have committed or pushed before it failed.
      onStale()
      throw failure
    }
  }

  return (
    <FormDialog
      wide
      title={pull ? t('Push to pull request #{{number}}', { number: pull.number }) : t('Pull request')}
      submitLabel={t(opens ? 'Push and open' : 'Push')}
      disabled={pull !== null && !commits && plan.commits.length === 0}
      pending={pending}
      onSubmit={() => run(submit)}
      onClose={onClose}
    >
      <Summary plan={plan} />
      {missing && (
        <p className="verbatim">
          <strong>{t('The branch can only be pushed.')}</strong> {say(missing)}
        </p>
      )}
      {(opens || commits) && (
        <TextField
          data-autofocus
          label={t(opens ? 'Title' : 'Commit message')}
          value={title}
          onChange={(text) => edit({ title: text })}
        />
      )}
      {opens && (
        <>
          <Field label={t('Description')}>
            {(control) => (
              <TextArea
                {...control}
                className="input pull-body"
                value={body}
                onChange={(text) => edit({ body: text })}
              />
            )}
          </Field>
          <div className="pull-options">
            <TextField label={t('Base branch')} value={base} onChange={(text) => edit({ base: text })} />
            <Checkbox checked={draft} onChange={(isChecked) => edit({ draft: isChecked })}>
              {t('Open as a draft')}
            </Checkbox>
            {agent.result && !body.includes(agent.result) && (
              <ToolbarButton onClick={() => edit({ body: `${agent.result}\n\n${body}`.trimEnd() })}>
                {t('Add the agent’s report')}
              </ToolbarButton>
            )}
          </div>
        </>
      )}
      <ErrorText>{sayError(error)}</ErrorText>
    </FormDialog>
  )
}

function Summary({ plan }: { plan: PullPlan }): ReactNode {
  const { remote, remoteUrl, branch, destination, pull, commits, uncommitted } = plan
  const rows = [
    [t('Remote'), `${remote} · ${remoteUrl}`],
    [t('Branch'), branch],
    [
      t('Opens in'),
      destination && (pull ? `${destination.repository} · ${pull.base}` : destination.repository),
    ],
    [
      t('New commits'),
      commits.length > 0 ? say(firstFew(commits.map((subject) => `“${subject}”`))) : t('None'),
    ],
    [
      t('Uncommitted'),
      uncommitted === null
        ? t('Stays here, since only commits are pushed')
        : uncommitted.length > 0 &&
          t('Committed first: {{paths}}', { paths: say(firstFew(uncommitted, 20)) }),
    ],
  ] as const
  return (
    <dl className="pull-summary well">
      {rows.map(
        ([name, value]) =>
          value && (
            <div key={name}>
              <dt className="muted">{name}</dt>
              <dd>
                <Exact>{value}</Exact>
              </dd>
            </div>
          ),
      )}
    </dl>
  )
}
