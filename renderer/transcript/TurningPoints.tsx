import { ArrowRightLeft, FoldVertical, GitFork, type LucideIcon } from 'lucide-react'
import type { ReactNode } from 'react'
import type { CompactionEntry, HandoffEntry, InheritedEntry } from '#shared/transcript'
import { AgentLink } from '../navigation/AgentLink'
import { OutputBlock } from '../ui/Code'
import { Fold } from '../ui/Fold'
import { formatTokens } from '../ui/format'
import { Markdown } from '../ui/Markdown'

/** The places where what the model sees changes. The reader still sees everything. */

export function Compaction({ entry }: { entry: CompactionEntry }): ReactNode {
  return (
    <div className="compaction">
      <Marker icon={FoldVertical}>
        Compacted {entry.trigger === 'manual' ? 'at your request' : 'automatically'}, from{' '}
        {formatTokens(entry.tokensBefore)} tokens
      </Marker>
      <Fold
        summary={
          <>
            <span className="step-name">Summary</span>
            <span className="step-subject truncate">What the agent knows of the conversation above</span>
          </>
        }
      >
        <Markdown>{entry.summary}</Markdown>
        {entry.restated && <OutputBlock>{entry.restated}</OutputBlock>}
      </Fold>
    </div>
  )
}

export function Handoff({ entry }: { entry: HandoffEntry }): ReactNode {
  return (
    <Marker icon={ArrowRightLeft}>
      <strong>{entry.from}</strong> handed the conversation to <strong>{entry.to}</strong>
      {entry.history && ', with an edited history'}
    </Marker>
  )
}

export function Inheritance({ entry }: { entry: InheritedEntry }): ReactNode {
  return (
    <Marker icon={GitFork}>
      Forked from <AgentLink id={entry.from} /> with its whole conversation
    </Marker>
  )
}

function Marker({ icon: Icon, children }: { icon: LucideIcon; children: ReactNode }): ReactNode {
  return (
    <p className="marker" role="note">
      <Icon size={14} />
      <span>{children}</span>
    </p>
  )
}
