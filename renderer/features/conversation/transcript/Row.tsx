import { memo, type ReactNode } from 'react'
import type { AgentId } from '#shared/ids'
import { textBlock, type Draft, type Entry } from '#shared/transcript'
import { EntryView } from './EntryView'
import { useTranscript } from './store'

interface Props {
  agentId: AgentId
  seq: number
  /** Left out for the row after the last, where a reply streams. */
  entry?: Entry
}

/** A reply streams into the row that will hold it, so storing it parses nothing again and keeps a selection. */
export const Row = memo(function Row({ agentId, seq, entry }: Props): ReactNode {
  const draft = useTranscript(agentId, (transcript) => (entry ? null : transcript.draft))
  const shown = entry ?? (draft && asReply(draft, seq))
  return (
    shown && (
      <div data-seq={entry?.seq}>
        <EntryView agentId={agentId} entry={shown} streaming={!entry} />
      </div>
    )
  )
})

function asReply({ thinking, text }: Draft, seq: number): Entry {
  const thoughts = { type: 'thinking' as const, thinking, signature: '' }
  return { kind: 'reply', seq, at: 0, content: [thoughts, textBlock(text)], model: null, stopReason: null }
}
