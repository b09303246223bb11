import { ArrowDownToLine, ArrowUp, GitFork, Pause, Square } from 'lucide-react'
import { useState, type KeyboardEvent, type ReactNode } from 'react'
import type { AgentId } from '#shared/ids'
import { hasEnded, isDelegate, type Agent, type Session } from '#shared/sessions'
import { AttachButton, AttachmentList, DropZone } from '../attachments/Attaching'
import { useAttachments } from '../attachments/use-attachments'
import { CompletingTextArea } from '../completion/CompletingTextArea'
import { completionsFor, opensDefinitions } from '../completion/completions'
import { supervisor } from '../connection/supervisor'
import { useConfigFolder, useConfigReport } from '../folder-config/use-config-report'
import { retryInForeground } from '../items/commands'
import { rich, t } from '../language'
import { AgentLink } from '../navigation/AgentLink'
import { useMenuCommand, useShortcut } from '../navigation/shortcuts'
import { showView } from '../navigation/store'
import { subtree } from '../overview/queries'
import { useOverview } from '../overview/store'
import { haltAgent } from '../session-actions/undoable'
import { CommandError } from '../setup/CommandError'
import { Button } from '../ui/Button'
import { useDraft } from '../ui/drafts'
import { isSendKey } from '../ui/keys'
import { useAction } from '../ui/use-action'
import { COMPOSER_ID, leaveOnKey } from './focus'
import { SessionSettings } from './SessionSettings'
import './composer.css'

export function Composer({ agent, session }: { agent: Agent; session: Session }): ReactNode {
  const { id } = agent
  const draft = useDraft(id)
  const attachments = useAttachments(id)
  const { report } = useConfigReport(useConfigFolder(session))
  const sending = useAction()
  // Apart from sending, so that a message on its way never keeps the user from stopping the agent.
  const control = useAction()

  const [forkId, setForkId] = useState<AgentId>()

  const isRunning = !hasEnded(agent.state)
  const isSubagent = isDelegate(agent)
  const canGoToBackground = isRunning && isSubagent && !agent.background
  const canStop = useOverview((overview) =>
    subtree(overview, id).some(({ state, backgroundCommands }) => !hasEnded(state) || backgroundCommands > 0),
  )

  const canSend = (draft.text.trim() !== '' || attachments.files.length > 0) && attachments.reading === 0
  const send = (): void => {
    if (!canSend) return
    if (opensDefinitions(draft.text)) {
      draft.clearSent()
      showView('definitions')
      return
    }
    sending.run(async () => {
      const addressee = await supervisor.call('agents.send', {
        id,
        text: draft.text,
        attachments: attachments.toSend,
      })
      draft.clearSent()
      attachments.clearSent()
      setForkId(addressee.id === id ? undefined : addressee.id)
    })
  }
  const interrupt = (): void => {
    if (isRunning) control.run(() => haltAgent('interrupt', id))
  }
  const sendToBackground = (): void => {
    if (canGoToBackground) control.run(() => supervisor.call('agents.background', { id }))
  }
  const handleKey = (event: KeyboardEvent<HTMLTextAreaElement>): void => {
    leaveOnKey(event, isRunning ? interrupt : undefined)
    if (!isSendKey(event)) return
    event.preventDefault()
    send()
  }

  useShortcut('ctrl+b', sendToBackground)
  useMenuCommand('send-to-background', sendToBackground)
  useShortcut('alt+r', () => {
    if (isSubagent && agent.openDenials > 0) control.run(() => retryInForeground(id))
  })

  return (
    <>
      {forkId && (
        <p className="composer-note muted" role="status">
          <GitFork size={13} /> {rich('Fork started: {{agent}}', { agent: <AgentLink id={forkId} /> })}
        </p>
      )}
      <CommandError error={sending.error} />
      <CommandError error={control.error} />
      <DropZone attachments={attachments}>
        <div className="composer input">
          <AttachmentList attachments={attachments} />
          <CompletingTextArea
            completions={completionsFor(report, agent)}
            opens="up"
            id={COMPOSER_ID}
            aria-label={t('Message')}
            placeholder={placeholderFor(agent)}
            value={draft.text}
            onChange={draft.setText}
            onKeyDown={handleKey}
          />
          <div className="composer-bar">
            <AttachButton attachments={attachments} />
            <SessionSettings agent={agent} session={session} run={control.run} />
            <div className="composer-buttons push">
              {canGoToBackground && (
                <Button
                  variant="quiet"
                  small
                  icon={ArrowDownToLine}
                  label={t('Send to background')}
                  title={t('Let its parent go on without it (Ctrl+B)')}
                  onClick={sendToBackground}
                >
                  {t('Background')}
                </Button>
              )}
              {isRunning && (
                <Button
                  variant="quiet"
                  small
                  icon={Pause}
                  title={t('End the current turn (Esc)')}
                  onClick={interrupt}
                >
                  {t('Interrupt')}
                </Button>
              )}
              {canStop && (
                <Button
                  variant="quiet"
                  small
                  icon={Square}
                  title={t('End this agent, those below it and their commands')}
                  onClick={() => {
                    control.run(() => haltAgent('stop', id))
                  }}
                >
                  {t('Stop')}
                </Button>
              )}
              <Button
                variant="primary"
                small
                icon={ArrowUp}
                label={t('Send')}
                disabled={!canSend}
                pending={sending.pending}
                onClick={send}
              />
            </div>
          </div>
        </div>
      </DropZone>
    </>
  )
}

function placeholderFor({ parentId, name, type, state }: Agent): string {
  if (!parentId) return t(hasEnded(state) ? 'Message the lead to resume it' : 'Message the lead')
  return t(hasEnded(state) ? 'Message {{name}} to resume it' : 'Message {{name}}', { name: name ?? type })
}
