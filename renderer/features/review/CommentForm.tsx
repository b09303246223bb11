import { useState, type KeyboardEvent, type ReactNode } from 'react'
import type { AgentId } from '#shared/ids'
import { oneLine } from '#shared/text'
import { supervisor } from '../../data/supervisor'
import { t } from '../../ui/language'
import { CommandError } from '../settings/setup/CommandError'
import { Button } from '../../ui/Button'
import type { DiffLine } from '../../ui/diff-lines'
import { useDraft } from '../../ui/drafts'
import { isSendKey } from '../../ui/keys'
import { TextArea } from '../../ui/TextArea'
import { useAction } from '../../ui/use-action'

const QUOTED_CHARACTERS = 300

interface Props {
  agentId: AgentId
  path: string
  line: DiffLine
  onClose: (wasSent: boolean) => void
}

export function placeOf({ kind, number = 0 }: DiffLine): string {
  return t(kind === 'removed' ? 'removed line {{number}}' : 'line {{number}}', { number })
}

/** In a message, "@name" attaches a file or calls an agent. A file's own text must do neither, so it gets a wide @. */
function quoted(text: string): string {
  return text.replace(/(?<![\p{L}\p{N}/])@/gu, '＠')
}

export function CommentForm({ agentId, path, line, onClose }: Props): ReactNode {
  const place = placeOf(line)
  const draft = useDraft(`comment ${agentId} ${place} ${path}`)
  const { run, pending, error } = useAction()
  const [opener] = useState(document.activeElement)

  const close = (wasSent: boolean): void => {
    if (opener instanceof HTMLElement) opener.focus()
    onClose(wasSent)
  }
  const send = (): void => {
    if (!draft.text.trim()) return
    const subject = quoted(
      `${t('About {{place}} of {{path}}:', { place, path })}\n> ${oneLine(line.text, QUOTED_CHARACTERS)}`,
    )
    run(async () => {
      await supervisor.call('agents.send', { id: agentId, text: `${subject}\n\n${draft.text}` })
      draft.clearSent()
      close(true)
    })
  }
  const handleKey = (event: KeyboardEvent): void => {
    const isEscape = event.key === 'Escape' && !event.nativeEvent.isComposing
    const isSend = isSendKey(event) && event.target instanceof HTMLTextAreaElement
    // Escape would otherwise also close the drawer or the dialog.
    if (isEscape || isSend) event.preventDefault()
    if (isEscape) close(false)
    if (isSend) send()
  }

  return (
    <div className="changes-comment" onKeyDown={handleKey}>
      <TextArea
        className="input"
        autoFocus
        aria-label={t('Comment on {{place}}', { place })}
        placeholder={t('Tell the agent what to change')}
        value={draft.text}
        onChange={draft.setText}
      />
      <CommandError error={error} />
      <div className="actions">
        <Button
          variant="quiet"
          small
          onClick={() => {
            close(false)
          }}
        >
          {t('Cancel')}
        </Button>
        <Button variant="primary" small disabled={!draft.text.trim()} pending={pending} onClick={send}>
          {t('Send to agent')}
        </Button>
      </div>
    </div>
  )
}
