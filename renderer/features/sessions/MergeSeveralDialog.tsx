import { ArrowDown, ArrowUp } from 'lucide-react'
import { useState, type ReactNode } from 'react'
import type { AgentId } from '#shared/ids'
import { pathOn } from '#shared/machines'
import { ToolbarButton } from '../../ui/Button'
import { FormDialog } from '../../ui/Dialog'
import { ErrorText } from '../../ui/Field'
import { useAction } from '../../ui/hooks'
import { sayError, t } from '../../ui/language'
import { perMachine } from '../../data/machines'
import { useMergeQueue } from '../../data/merges'
import { closeSessionDialog, openDialog } from '../../data/navigation'
import { machineOf, sessionOf, subtree } from '../../data/overview/queries'
import type { IndexedOverview } from '../../data/overview/overview'
import { useOverview } from '../../data/overview/store'
import { supervisor } from '../../data/supervisor'
import { useQuery } from '../../data/use-query'
import { clearChecked } from './checked'
import {
  InheritedCommits,
  MergeFields,
  RunningCommands,
  submitLabel,
  useMergeForm,
  type MergeForm,
} from '../merge/MergeForm'
import { WorkName } from '../merge/MergeQueueDialog'

function commandsBelow(overview: IndexedOverview, id: AgentId): number {
  return subtree(overview, id).reduce((sum, { backgroundCommands }) => sum + backgroundCommands, 0)
}

/** Puts several worktrees in order, and queues them. */
export function MergeSeveralDialog({ agentIds }: { agentIds: AgentId[] }): ReactNode {
  const [ids, setIds] = useState(agentIds)
  const isOneProject = useOverview(
    (overview) =>
      new Set(
        agentIds.map((id) => pathOn(machineOf(overview, id), sessionOf(overview, id)?.repository ?? '')),
      ).size === 1,
  )
  const stopCommands = useOverview((overview) => ids.some((id) => commandsBelow(overview, id) > 0))
  const isOneTarget = useOverview(
    ({ agents }) => new Set(agentIds.map((id) => agents.get(id)?.target)).size === 1,
  )
  const form = useMergeForm(isOneProject ? (agentIds[0] ?? null) : null, 0, isOneTarget)
  const merged = useMergeQueue().filter(({ merge }) => merge.state === 'merged')
  const { run, pending, error } = useAction()

  const move = (id: AgentId, to: number): void => {
    if (to >= 0 && to < ids.length) setIds(ids.filter((each) => each !== id).toSpliced(to, 0, id))
  }
  const start = (): void =>
    run(async () => {
      await perMachine(ids, async (own, machine) => {
        const landed = merged.flatMap(({ id }) =>
          machineOf(useOverview.getState(), id) === machine ? id : [],
        )
        await supervisor.call('merges.dismiss', { ids: landed, machine })
        await supervisor.call('merges.start', { ids: own, ...form.choices, stopCommands })
        // If another machine refuses, only its sessions stay listed.
        setIds((listed) => (listed.length > own.length ? listed.filter((id) => !own.includes(id)) : listed))
      })
      clearChecked()
      closeSessionDialog()
      openDialog('merge-queue')
    })

  return (
    <FormDialog
      wide
      title={t('Merge {{count}} sessions', { count: ids.length, one: 'Merge 1 session' })}
      submitLabel={submitLabel(form, stopCommands)}
      pending={pending}
      disabled={isOneProject && (!form.defaults || (isOneTarget && !form.choices.target))}
      onSubmit={start}
      onClose={closeSessionDialog}
    >
      <p>
        {t(
          'Each is tried on top of the last, and one that cannot land is passed over. A merged worktree is removed, and the files that git ignores are set aside.',
        )}
      </p>
      <ol className="merge-list" aria-label={t('Order of merging')}>
        {ids.map((id, index) => (
          <Entry key={id} id={id} number={index + 1} form={form}>
            <ToolbarButton
              repeatable
              icon={ArrowUp}
              label={t('Merge earlier')}
              pending={index === 0}
              onClick={() => move(id, index - 1)}
            />
            <ToolbarButton
              repeatable
              icon={ArrowDown}
              label={t('Merge later')}
              pending={index === ids.length - 1}
              onClick={() => move(id, index + 1)}
            />
          </Entry>
        ))}
      </ol>
      <MergeFields form={form} isSingle={false} />
      {!isOneProject && <p className="muted">{t('Each project’s own branch and check apply.')}</p>}
      <ErrorText>{sayError(error)}</ErrorText>
    </FormDialog>
  )
}

interface EntryProps {
  id: AgentId
  number: number
  form: MergeForm
  children: ReactNode
}

function Entry({ id, number, form: { choices, isOneTarget }, children }: EntryProps): ReactNode {
  const commandCount = useOverview((overview) => commandsBelow(overview, id))
  const { result: defaults } = useQuery('merges.defaults', { id }, commandCount)
  const target = choices.target ?? defaults?.target
  return (
    <li>
      <div className="row merge-order">
        <span className="muted numeric">{number}</span>
        <WorkName id={id} />
        {!isOneTarget && !choices.target && target && (
          <span className="muted truncate">{t('into {{target}}', { target })}</span>
        )}
        {children}
      </div>
      <RunningCommands commands={defaults?.commands ?? []} />
      {target === defaults?.target && <InheritedCommits defaults={defaults} />}
    </li>
  )
}
