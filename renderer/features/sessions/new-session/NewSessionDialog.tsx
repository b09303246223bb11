import { useRef, useState, type KeyboardEvent, type ReactNode, type SyntheticEvent } from 'react'
import { flushSync } from 'react-dom'
import { DEFAULT_RUNTIME } from '#shared/capabilities'
import { TreelineError } from '#shared/errors'
import { Button } from '../../../ui/Button'
import { Dialog } from '../../../ui/Dialog'
import { setDraft } from '../../../ui/drafts'
import { Checkbox, ErrorText, Field, TextInput } from '../../../ui/Field'
import { useAction } from '../../../ui/hooks'
import { isSendKey, MODIFIER } from '../../../ui/keys'
import { sayError, t } from '../../../ui/language'
import { MachineContext, useMachine } from '../../../ui/machine'
import { typedPath, withTilde } from '../../../ui/paths'
import { useConfigReport } from '../../../data/config'
import { focusComposer } from '../../../data/focus'
import { useHome } from '../../../data/machines'
import { useRecentProjects } from '../../../data/projects'
import { closeDialog, openAgent } from '../../../data/navigation'
import { untilKnown, useOverview } from '../../../data/overview/store'
import { untilKeyChoiceSaved, useRuntimes } from '../../../data/runtimes'
import { supervisor } from '../../../data/supervisor'
import { useQuery } from '../../../data/use-query'
import { AgentTrust } from '../../common/AgentTrust'
import { AttachButton, AttachmentList, DropZone } from '../../common/attachments/Attachments'
import { useAttachments } from '../../common/attachments/use-attachments'
import { CommandError } from '../../common/CommandError'
import { CompletingTextArea } from '../../common/completion/CompletingTextArea'
import { completionsFor } from '../../common/completion/completions'
import { ConfigNotices } from '../../common/ConfigNotices'
import { FolderField } from '../../common/FolderField'
import { RuntimeField } from '../../common/runtimes'
import { MachineField } from '../../machines/MachineField'
import { setFilter } from '../tree/store'
import { OptionFields, RosterFields } from './fields'
import {
  budgetFault,
  EMPTY_FORM,
  folderFault,
  promptFault,
  rosterFaults,
  runtimeOf,
  shownFor,
  takes,
  toNewSession,
  turnsFault,
  withTries,
} from './form'
import { MoreOptions } from './MoreOptions'
import { chooseMachine, chooseRuntime, edit, useForm } from './store'
import { TryFields } from './TryFields'
import { SandboxField } from './SandboxField'

export function NewSessionDialog(): ReactNode {
  return (
    <MachineContext value={useForm(({ machine }) => machine)}>
      <NewSessionForm />
    </MachineContext>
  )
}

function NewSessionForm(): ReactNode {
  const stored = useForm()
  const machine = useMachine()
  const runtimes = useRuntimes()
  const isDemo = useOverview(({ app }) => app.demo)
  const runtime = isDemo ? DEFAULT_RUNTIME : runtimeOf(stored, runtimes)
  const isNative = runtime === DEFAULT_RUNTIME
  const info = runtimes?.find(({ name }) => name === runtime)
  const form = { ...shownFor(info, stored), runtime }
  const attachments = useAttachments('new-session')
  const home = useHome()
  const recent = useRecentProjects()
  const [tried, setTried] = useState<string>()
  const wasSubmitted = tried !== undefined
  const formRef = useRef<HTMLFormElement>(null)
  const { run, pending, error } = useAction()

  const folder = form.folder ?? withTilde(recent[0] ?? '', home)
  const cwd = typedPath(folder, home)
  const faults = {
    prompt: promptFault(form.prompt),
    folder: folderFault(cwd),
    budget: budgetFault(form.budget),
    turns: turnsFault(form.maxTurns),
  }
  const nameFaults = rosterFaults(form.roster)
  const isTeam = form.roster.length > 0
  const { report, fault: inspectionFault } = useConfigReport(faults.folder ? undefined : cwd)
  const busy = useQuery('folders.busy', faults.folder ? null : { path: cwd })
  const isBusy = busy.asked?.path === cwd && busy.result === true
  const asTries = form.tries.length > 0
  const worktree = asTries || (form.worktree ?? isBusy)

  const refusal = error instanceof TreelineError ? error.coded.code : undefined
  const isMended =
    refusal === 'agent.untrusted' ? report?.trusted : refusal === 'agent.noAdapter' && info?.available
  const attempt = JSON.stringify([machine, cwd, runtime])

  const submit = (event: SyntheticEvent): void => {
    event.preventDefault()
    flushSync(() => setTried(attempt))
    if ([...Object.values(faults), ...nameFaults].some(Boolean)) {
      const faulty = formRef.current?.querySelector<HTMLElement>('[aria-invalid=true]')
      faulty?.focus()
      faulty?.scrollIntoView({ block: 'nearest' })
      return
    }
    if (attachments.reading > 0) return
    // What is typed while the session starts gathers after the prompt, and becomes the next message.
    const promptField = formRef.current?.querySelector('textarea')
    promptField?.focus()
    promptField?.setSelectionRange(form.prompt.length, form.prompt.length)
    run(async () => {
      await untilKeyChoiceSaved()
      // A hurried user is here before the answer that would have ticked the box.
      const isUnanswered = !asTries && form.worktree === null && busy.asked?.path !== cwd
      const isApart = isUnanswered ? await supervisor.call('folders.busy', { path: cwd, machine }) : worktree
      const first = {
        ...toNewSession({ ...form, worktree: isApart }, cwd, home),
        attachments: attachments.toSend,
      }
      const [session] = await supervisor.call('sessions.create', {
        sessions: withTries(first, form.tries),
        asTries,
        machine,
      })
      if (!session) return
      await untilKnown(session.leadId)
      setDraft(session.leadId, useForm.getState().prompt.slice(form.prompt.length))
      flushSync(() => {
        edit({ ...EMPTY_FORM, machine, runtime: stored.runtime, sandbox: stored.sandbox || null })
        attachments.clearSent()
        closeDialog()
        setFilter('')
        openAgent(session.leadId)
      })
      focusComposer()
    })
  }
  const handleKey = (event: KeyboardEvent): void => {
    if (isSendKey(event) && (event.ctrlKey || event.metaKey)) submit(event)
  }

  return (
    <Dialog title={t('New session')} wide onClose={closeDialog}>
      <form ref={formRef} className="new-session stack" noValidate onSubmit={submit} onKeyDown={handleKey}>
        <DropZone attachments={attachments}>
          <Field label={t(isTeam ? 'Goal' : 'Prompt')} error={wasSubmitted ? faults.prompt : undefined}>
            {(control) => (
              <CompletingTextArea
                {...control}
                completions={completionsFor(isNative ? report : undefined)}
                folder={report && cwd}
                opens="down"
                className="input new-session-prompt"
                data-autofocus
                rows={4}
                placeholder={t(isTeam ? 'What should the team achieve?' : 'What should the agent do?')}
                value={form.prompt}
                onChange={(prompt) => edit({ prompt })}
              />
            )}
          </Field>
          <AttachButton attachments={attachments} />
          <AttachmentList attachments={attachments} />
        </DropZone>
        <MachineField onChange={chooseMachine} />
        <FolderField
          key={machine}
          value={folder}
          recent={recent}
          error={(wasSubmitted ? faults.folder : undefined) ?? inspectionFault}
          onChange={(typed) => edit({ folder: typed })}
        />
        {!isDemo && <RuntimeField value={runtime} runtimes={runtimes ?? []} onChange={chooseRuntime} />}
        {isNative && report && <ConfigNotices cwd={cwd} report={report} unfolded />}
        {!isNative && report && <AgentTrust runtime={runtime} cwd={cwd} />}
        <OptionFields
          form={form}
          runtime={info}
          definitions={report?.agents ?? []}
          budgetFault={wasSubmitted ? faults.budget : undefined}
        />
        <MoreOptions form={form} runtime={info} turnsFault={wasSubmitted ? faults.turns : undefined} />
        <SandboxField checked={form.sandbox ?? report?.sandbox ?? false} runtime={info} />
        {takes(info, 'team') && (
          <RosterFields definitions={report?.agents ?? []} faults={wasSubmitted ? nameFaults : []} />
        )}
        <TryFields form={form} runtimes={isDemo ? [] : (runtimes ?? [])} />
        <footer className="actions">
          {isBusy && (
            <p className="muted small" role="status">
              {t(
                'Another session is working in this repository. A worktree keeps them apart, and starts without your uncommitted changes.',
              )}
            </p>
          )}
          {tried === attempt &&
            sayError(error) !== inspectionFault &&
            !isMended &&
            // The form has the way to trust already.
            (refusal === 'agent.untrusted' ? (
              <ErrorText>{sayError(error)}</ErrorText>
            ) : (
              <CommandError error={error} />
            ))}
          <Checkbox checked={worktree} disabled={asTries} onChange={(checked) => edit({ worktree: checked })}>
            {t('Work in a new git worktree')}
          </Checkbox>
          {worktree && (
            <TextInput
              className="input new-session-base"
              aria-label={t('Start the worktree from')}
              title={t('The branch, tag or commit to start from')}
              placeholder={t('From the default branch')}
              value={form.base}
              onChange={(base) => edit({ base })}
            />
          )}
          <Button variant="quiet" onClick={closeDialog}>
            {t('Cancel')}
          </Button>
          <Button type="submit" variant="primary" hint={`${MODIFIER.label} ↵`} pending={pending}>
            {asTries
              ? t('Start {{number}} tries', { number: form.tries.length + 1 })
              : t(isTeam ? 'Start team' : 'Start session')}
          </Button>
        </footer>
      </form>
    </Dialog>
  )
}
