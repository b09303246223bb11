import {
  Check,
  CircleDashed,
  GitMerge,
  GitPullRequest,
  GitPullRequestClosed,
  GitPullRequestDraft,
  MessageSquareWarning,
  ThumbsUp,
  X,
} from 'lucide-react'
import type { ReactNode } from 'react'
import { describePull, type PullRequest } from '#shared/pulls'
import { say, t } from '../../ui/language'

const STATES = {
  open: { Icon: GitPullRequest, tone: 'success' },
  draft: { Icon: GitPullRequestDraft, tone: 'neutral' },
  merged: { Icon: GitMerge, tone: 'info' },
  closed: { Icon: GitPullRequestClosed, tone: 'neutral' },
}
const CHECKS = {
  passing: { Icon: Check, tone: 'success' },
  pending: { Icon: CircleDashed, tone: 'warning' },
  failing: { Icon: X, tone: 'danger' },
}
const REVIEWS = {
  approved: { Icon: ThumbsUp, tone: 'success' },
  'changes-requested': { Icon: MessageSquareWarning, tone: 'danger' },
  required: undefined,
}

export function statesOf(pull: PullRequest): string {
  return describePull(pull).map(say).join(' · ')
}

/** A link to the pull request, with its checks and review at a glance. */
export function PullBadge({ pull, tabIndex }: { pull: PullRequest; tabIndex?: number }): ReactNode {
  const { number, url, state, isDraft, checks, review } = pull
  const { Icon, tone } = STATES[state === 'open' && isDraft ? 'draft' : state]
  const marks = state === 'open' ? [checks && CHECKS[checks], review && REVIEWS[review]] : []
  const label = t('Pull request #{{number}}: {{states}}', { number, states: statesOf(pull) })
  return (
    <a
      className="badge icon-badge pull-badge numeric"
      // It may come from another machine's supervisor.
      href={/^https?:/i.test(url) ? url : undefined}
      target="_blank"
      rel="noreferrer"
      tabIndex={tabIndex}
      aria-label={label}
      title={label}
      onClick={(event) => event.stopPropagation()}
    >
      <Icon size={11} className="toned" data-tone={tone} />#{number}
      {marks.map(
        (mark, index) =>
          mark && (
            <mark.Icon key={index} size={11} strokeWidth={2.6} className="toned" data-tone={mark.tone} />
          ),
      )}
    </a>
  )
}
