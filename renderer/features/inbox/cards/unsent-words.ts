import type { Item } from '#shared/inbox'
import { changeDraft, draftOf, setDraft } from '../../../ui/drafts'
import { supervisor } from '../../../data/supervisor'
import type { Response } from './answers'

/** A card can close under the user: by a stop, a change of mode or a rule. What they typed on it goes to the composer. */
export function keepUnsentWords(): void {
  supervisor.whileConnected((client) =>
    client.on('change', ({ items }) => {
      for (const item of items) if (item.status !== 'open' && !item.reply) moveToComposer(item)
    }),
  )
}

function moveToComposer({ id, kind, agentId }: Item): void {
  const draft = draftOf(id)
  if (draft === '') return
  // First, so that another tab does not add the words again.
  setDraft(id, '')
  const words = kind === 'question' ? (JSON.parse(draft) as Response[]).map(({ typed }) => typed) : [draft]
  changeDraft(agentId, (text) => [text, ...words].filter((part) => part.trim()).join('\n\n'))
}
