import { Pin } from 'lucide-react'
import type { ReactNode } from 'react'
import type { Session } from '#shared/sessions'
import { SourceBadge } from '../../archive/import/SourceBadge'
import { t } from '../../../ui/language'

/** What follows a session's title wherever it is listed. */
export function SessionMarks({ session }: { session: Session }): ReactNode {
  return (
    <>
      {session.pinned && <Pin size={12} className="muted" role="img" aria-label={t('Pinned')} />}
      <SourceBadge session={session} />
    </>
  )
}
