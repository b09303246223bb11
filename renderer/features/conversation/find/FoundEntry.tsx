import type { ReactNode } from 'react'
import type { AgentId } from '#shared/ids'
import { findRanges, withoutWrappers } from '#shared/search-text'
import { textOf, type Entry, type ReplyBlock } from '#shared/transcript'
import { EntryView } from '../transcript/EntryView'
import { Unfolded } from '../../../ui/Fold'
import type { Target } from './use-sought'

interface Props {
  agentId: AgentId
  entry: Entry
  target: Target
}

/** The entry that a search led to, with the parts that match unfolded. */
export function FoundEntry({ agentId, entry, target }: Props): ReactNode {
  const unfolded = (part: Entry, key?: number): ReactNode => (
    <div key={key} className="found" data-marked={target.isDone ? undefined : ''}>
      <Unfolded value>
        <EntryView agentId={agentId} entry={part} />
      </Unfolded>
    </div>
  )
  // A match may be in what the model read, which a message's `display` stands in for.
  if (
    entry.kind === 'message' &&
    entry.display &&
    !entry.attachments &&
    target.words.length > 0 &&
    !holds(entry.display, target)
  ) {
    return unfolded({ ...entry, display: withoutWrappers(textOf(entry.content)).trim() })
  }
  if (entry.kind !== 'reply') return unfolded(entry)

  const matching = entry.content.filter((block) => matches(block, target))
  return entry.content.map((block, index) => {
    const part = { ...entry, content: [block] }
    return matching.length === 0 || matching.includes(block) ? (
      unfolded(part, index)
    ) : (
      <EntryView key={index} agentId={agentId} entry={part} />
    )
  })
}

function matches(block: ReplyBlock, target: Target): boolean {
  return target.callId
    ? block.type === 'tool_use' && block.id === target.callId
    : holds(wordsOf(block), target)
}

function holds(text: string, { words }: Target): boolean {
  return words.some((word) => findRanges(text, word, 1).length > 0)
}

function wordsOf(block: ReplyBlock): string {
  if (block.type === 'text') return block.text
  if (block.type === 'thinking') return block.thinking
  return block.type === 'tool_use' ? `${block.name} ${JSON.stringify(Object.values(block.input))}` : ''
}
