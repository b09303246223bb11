import type { ReactNode } from 'react'
import type { Item } from '#shared/inbox'
import type { Phrase } from '#shared/language/translator'
import type { DenialCause } from '#shared/permissions'
import { language, t } from '../../../ui/language'

const DENIALS: Record<DenialCause, Phrase> = {
  background: 'This agent runs in the background, so it could not ask you.',
  rule: 'A rule forbids this call.',
  hook: 'A hook blocked this call.',
  mode: 'The permission mode does not allow this call.',
  classifier: 'The classifier judged this call too risky to run unasked.',
  user: 'Denied by you',
}

/** Why an item is there. The engine's sentence is English, so another language words the gist above it. */
export function Reason({ item, children }: { item: Item; children?: ReactNode }): ReactNode {
  const isEnglish = language === 'en'
  return (
    <p className="card-reason">
      {isEnglish ? item.reason : t(gistOf(item))} {children}
      {!isEnglish && (
        <span className="caption" lang="en">
          {item.reason}
        </span>
      )}
    </p>
  )
}

function gistOf({ cause, grants }: Item): Phrase {
  if (cause) return DENIALS[cause]
  return grants.length > 0 ? 'No rule allows this call yet.' : 'This call needs your permission each time.'
}
