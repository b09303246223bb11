import { ArrowDownToLine, ArrowUp, Pause, Square } from 'lucide-react'
import type { KeyboardEvent, ReactNode } from 'react'
import { runtimeTitle } from '#shared/runtimes'
import { capabilitiesOf, hasEnded, isDelegate, type Agent, type Session } from '#shared/sessions'
import { Button, ToolbarButton } from '../../../ui/Button'
import { useAction } from '../../../ui/hooks'
import { t } from '../../../ui/language'
import { useMenuCommand, useShortcut } from '../../../ui/shortcuts'
import { haltAgent } from '../../../data/actions'
import { COMPOSER_ID, focusComposer, leaveOnKey } from '../../../data/focus'
import { openAgent } from '../../../data/navigation'
import { folderOf, isSubtreeBusy } from '../../../data/overview/queries'
import { useOverview } from '../../../data/overview/store'
import { supervisor } from '../../../data/supervisor'
import { AttachButton, AttachmentList, DropZone } from '../../common/attachments/Attachments'
import { CommandError } from '../../common/CommandError'
import { CompletingTextArea } from '../../common/completion/CompletingTextArea'
import { SendNotices } from './SendNotices'
import { SessionSettings } from './SessionSettings'
import { useMessage } from './use-message'
import { useRecall } from './use-recall'

export function Composer(props: { agent: Agent; session: Session }): ReactNode {
  const { agent, session } = props
  return capabilitiesOf(agent, session.capabilities).message ? (
    <MessageBox {...props} />
  ) : (
    <SubagentBar {...props} />
  )
}

/** An outside agent's subagent takes no messages. */
function SubagentBar({ agent, session }: { agent: Agent; session: Session }): ReactNode {
  const { id } = agent
  const { run, error } = useAction()
  const isBusy = useOverview((overview) => isSubtreeBusy(overview, id))
  const writeToLead = (): void => {
    openAgent(session.leadId)
    focusComposer()
  }
  return (
    <>
      <CommandError error={error} />
      <div className="row">
        <p className="caption fill">
          {t('{{title}} directs this subagent.', { title: runtimeTitle(session.runtime) })}
        </p>
        {isBusy && session.capabilities.stopChild && (
          <Button small icon={Square} onClick={() => run(() => haltAgent('stop', id))}>
            {t('Stop')}
          </Button>
        )}
        <Button small onClick={writeToLead}>
          {t('Message the lead')}
        </Button>
      </div>
    </>
  )
}

function MessageBox({ agent, session }: { agent: Agent; session: Session }): ReactNode {
  const { id } = agent
  const message = useMessage(agent, session)
  const { draft, attachments, canSend, send } = message
  const recall = useRecall(id, draft.setText)
  const folder = useOverview((overview) => folderOf(overview, id))
  // Separate from sending, so that a message in flight never blocks Stop or Interrupt.
  const control = useAction()

  const isRunning = !hasEnded(agent.state)
  const canGoToBackground =
    isRunning && isDelegate(agent) && !agent.background && session.capabilities.delegation
  const canStop = useOverview((overview) => isSubtreeBusy(overview, id))

  const interrupt = (): void => {
    if (isRunning) control.run(() => haltAgent('interrupt', id))
  }
  const sendToBackground = (): void => {
    if (canGoToBackground) control.run(() => supervisor.call('agents.background', { id }))
  }
  const handleKey = (event: KeyboardEvent<HTMLTextAreaElement>): void => {
    leaveOnKey(event, isRunning ? interrupt : undefined)
    recall(event)
  }

  // On macOS a text field has its own use for the key.
  useShortcut(canGoToBackground ? 'ctrl+b' : undefined, sendToBackground)
  useMenuCommand('send-to-background', sendToBackground)

  return (
    <>
      <SendNotices message={message} />
      <CommandError error={control.error} />
      <DropZone attachments={attachments}>
        <div className="composer input">
          <AttachmentList attachments={attachments} />
          <CompletingTextArea
            completions={message.completions}
            folder={folder}
            opens="up"
            id={COMPOSER_ID}
            aria-label={t('Message')}
            placeholder={placeholderFor(agent)}
            value={draft.text}
            onChange={draft.setText}
            onKeyDown={handleKey}
            onSend={send}
          />
          <div className="composer-bar row">
            <AttachButton attachments={attachments} />
            <SessionSettings agent={agent} session={session} offer={message.offer} run={control.run} />
            <div className="composer-buttons push">
              {canGoToBackground && (
                <ToolbarButton
                  icon={ArrowDownToLine}
                  label={t('Send to background')}
                  title={t('Let its parent go on without it (Ctrl+B)')}
                  onClick={sendToBackground}
                >
                  {t('Background')}
                </ToolbarButton>
              )}
              {isRunning && (
                <ToolbarButton icon={Pause} title={t('End the current turn (Esc)')} onClick={interrupt}>
                  {t('Interrupt')}
                </ToolbarButton>
              )}
              {canStop && (
                <ToolbarButton
                  icon={Square}
                  title={t('End this agent, those below it and their commands')}
                  onClick={() => control.run(() => haltAgent('stop', id))}
                >
                  {t('Stop')}
                </ToolbarButton>
              )}
              <Button
                variant="primary"
                small
                icon={ArrowUp}
                label={t('Send')}
                disabled={!canSend}
                pending={message.pending}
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
