import { Ban, CircleAlert } from 'lucide-react'
import type { ReactNode } from 'react'
import { useShallow } from 'zustand/shallow'
import type { AgentId } from '#shared/ids'
import { headline } from '../../inbox/cards/wording'
import { rich, t } from '../../../ui/language'
import { AgentLink } from '../../sessions/links/AgentLink'
import { openAgent } from '../../../data/navigation'
import { folderOf, lineage, pressingItems } from '../../../data/overview/queries'
import { useOverview } from '../../../data/overview/store'
import { Banner } from '../../../ui/Banner'
import { Button } from '../../../ui/Button'

/** An agent that seems only to wait may be waiting for a descendant that waits for the user. */
export function NeedsYouBelow({ agentId }: { agentId: AgentId }): ReactNode {
  const [first, ...others] = useOverview(
    useShallow((overview) =>
      pressingItems(overview, (item) =>
        lineage(overview, item.agentId).some(({ parentId }) => parentId === agentId),
      ),
    ),
  )
  const text = useOverview((overview) => first && headline(first, folderOf(overview, first.agentId)))
  if (!first) return null

  const isDenial = first.kind === 'denial'
  return (
    <Banner
      tone={isDenial ? 'danger' : 'warning'}
      icon={isDenial ? Ban : CircleAlert}
      title={rich('{{agent}} needs you.', { agent: <AgentLink id={first.agentId} /> })}
      action={
        <Button
          onClick={() => {
            openAgent(first.agentId)
          }}
        >
          {t('Show')}
        </Button>
      }
    >
      {text}
      {others.length > 0 && (
        <span className="muted"> {t('and {{count}} more', { count: others.length })}</span>
      )}
    </Banner>
  )
}
