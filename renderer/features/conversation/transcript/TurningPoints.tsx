import { ArrowRightLeft, Eraser, FoldVertical, GitFork, type LucideIcon } from 'lucide-react'
import type { ReactNode } from 'react'
import type { CompactionEntry, HandoffEntry, InheritedEntry } from '#shared/transcript'
import { rich, t } from '../../../ui/language'
import { AgentLink } from '../../sessions/links/AgentLink'
import { OutputBlock } from '../../../ui/Code'
import { Fold } from '../../../ui/Fold'
import { formatTokens } from '../../../ui/format'
import { Markdown } from '../../../ui/Markdown'

/** The places where what the model sees changes. The reader still sees everything. */

export function Compaction({ id, entry }: { id: string; entry: CompactionEntry }): ReactNode {
  if (entry.cleared)
    return <Marker icon={Eraser}>{t('Cleared: the agent knows nothing of the above')}</Marker>
  const tokens = formatTokens(entry.tokensBefore)
  return (
    <div className="compaction">
      <Marker icon={FoldVertical}>
        {entry.trigger === 'manual'
          ? t('Compacted at your request, from {{tokens}} tokens', { tokens })
          : t('Compacted automatically, from {{tokens}} tokens', { tokens })}
      </Marker>
      <Fold
        id={id}
        summary={
          <>
            <span className="step-name">{t('Summary')}</span>
            <span className="step-subject truncate">
              {t('What the agent knows of the conversation above')}
            </span>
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
      {rich(
        entry.history
          ? '{{from}} handed the conversation to {{to}}, with an edited history'
          : '{{from}} handed the conversation to {{to}}',
        { from: <strong>{entry.from}</strong>, to: <strong>{entry.to}</strong> },
      )}
    </Marker>
  )
}

export function Inheritance({ entry }: { entry: InheritedEntry }): ReactNode {
  return (
    <Marker icon={GitFork}>
      {rich('Forked from {{agent}} with its whole conversation', { agent: <AgentLink id={entry.from} /> })}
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
