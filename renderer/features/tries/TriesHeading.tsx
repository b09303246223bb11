import { Split } from 'lucide-react'
import type { ReactNode } from 'react'
import type { Session } from '#shared/sessions'
import { sumUsage } from '#shared/usage'
import { useShallow } from 'zustand/shallow'
import { CostCell } from '../../ui/badges'
import { Button } from '../../ui/Button'
import { chosenModelLabel } from '../../ui/labels'
import { t } from '../../ui/language'
import { baseName } from '../../ui/paths'
import { openSessionDialog } from '../../data/navigation'
import { liveSessions } from '../../data/overview/queries'
import { useOverview } from '../../data/overview/store'

interface Props {
  /** The group's. */
  id: string
  top: number
  height: number
}

/** Hidden from assistive technology, as the tree's other headings are. Each try's menu also has Compare. */
export function TriesHeading({ id, top, height }: Props): ReactNode {
  const tries = useTries(id)
  const [session] = tries
  if (!session) return null
  const compare = (): void => openSessionDialog({ name: 'tries', session })
  return (
    <div
      className="tree-row tries-heading list-row row"
      style={{ top, height }}
      aria-hidden
      onClick={compare}
    >
      <Split size={14} />
      <span className="tree-name truncate" title={session.title}>
        {session.title}
      </span>
      <span className="tree-project truncate">{baseName(session.project)}</span>
      <span className="badge">{t('{{number}} tries', { number: tries.length })}</span>
      <span className="tree-activity" />
      <Button small tabIndex={-1} onClick={compare}>
        {t('Compare')}
      </Button>
      <span className="tree-cost numeric">
        <CostCell usage={sumUsage(tries.map(({ usage }) => usage))} />
      </span>
    </div>
  )
}

/** Those of a group that are in the live view. */
export function useTries(group: string | undefined): Session[] {
  return useOverview(
    useShallow((overview) => liveSessions(overview).filter((session) => session.try?.group === group)),
  )
}

export function tryLabel(session: Session): string {
  return `${t('Try {{number}}', { number: session.try?.number ?? 1 })} · ${chosenModelLabel(session)}`
}

/** The heading above has the title, but a screen reader does not get that. */
export function TryName({ session }: { session: Session }): ReactNode {
  return (
    <>
      <span className="visually-hidden">{session.title}, </span>
      {tryLabel(session)}
    </>
  )
}
